import { Modal } from "@deepseek-ai/dsh-client-ui-primitives";
import { type ReactNode, useEffect, useRef } from "react";
import { useWords } from "../page.ts";
import css from "./sideband-parts.module.css";

interface Props {
  readonly title: string;
  readonly wide?: boolean;
  readonly footer: ReactNode;
  readonly children: ReactNode;
  onClose(): void;
}

const STOPS = "button:enabled, input:enabled, textarea:enabled, summary, [tabindex='0']";

/** DSH's modal, which also takes the focus, keeps Tab inside, and gives the focus back. */
export function Dialog({ title, wide, footer, children, onClose }: Props): ReactNode {
  const words = useWords();
  const body = useRef<HTMLDivElement>(null);
  const opener = useRef(document.activeElement);
  useEffect(() => {
    const dialog = body.current?.closest("[role=dialog]");
    const keepInside = (event: KeyboardEvent): void => {
      if (event.key !== "Tab" || !dialog) return;
      const stops = Array.from(dialog.querySelectorAll<HTMLElement>(STOPS));
      if (event.shiftKey) stops.reverse();
      if (dialog.contains(document.activeElement) && document.activeElement !== stops.at(-1)) return;
      event.preventDefault();
      stops[0]?.focus();
    };
    if (!dialog?.contains(document.activeElement)) body.current?.focus();
    document.addEventListener("keydown", keepInside);
    return (): void => {
      document.removeEventListener("keydown", keepInside);
      if (opener.current instanceof HTMLElement) opener.current.focus();
    };
  }, []);
  return (
    <Modal
      open
      title={title}
      closeLabel={words.close}
      onClose={onClose}
      className={`${css.dialog} ${wide ? css.wide : ""}`}
      contentClassName={css.dialogContent}
      footer={<div className={css.dialogFooter}>{footer}</div>}
    >
      <div ref={body} tabIndex={-1} className={css.dialogBody}>
        {children}
      </div>
    </Modal>
  );
}
