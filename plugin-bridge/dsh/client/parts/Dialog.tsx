import { Modal } from "@deepseek-ai/dsh-client-ui-primitives";
import { type KeyboardEvent as ReactKeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { useWords } from "../page.ts";
import { focusFirstLeft, keepFocusNear, withAncestors } from "./focus.ts";
import css from "./sideband-parts.module.css";
import { ignoreSecondClick } from "./small.tsx";

interface Props {
  readonly title: string;
  readonly wide?: boolean;
  /** It cannot be closed: that would not stop the action, only hide its outcome. */
  readonly busy: boolean;
  readonly footer: ReactNode;
  readonly children: ReactNode;
  onClose(): void;
}

const STOPS = "button:enabled, input:enabled, textarea:enabled, summary, [tabindex='0']";

/** While an IME composes, Escape and Enter are its keys. */
function leaveToComposition(event: ReactKeyboardEvent): void {
  if (event.nativeEvent.isComposing) event.stopPropagation();
}

/** DSH's modal, which also takes the focus, keeps Tab inside, and gives the focus back. */
export function Dialog({ title, wide, busy, footer, children, onClose }: Props): ReactNode {
  const words = useWords();
  const body = useRef<HTMLDivElement>(null);
  const [opener] = useState(() => withAncestors(document.activeElement));
  useEffect(() => {
    const dialog = body.current?.closest("[role=dialog]");
    const keepInside = (event: KeyboardEvent): void => {
      if (event.key !== "Tab" || event.defaultPrevented || !dialog) return;
      const stops = Array.from(dialog.querySelectorAll<HTMLElement>(STOPS));
      if (event.shiftKey) stops.reverse();
      if (dialog.contains(document.activeElement) && document.activeElement !== stops.at(-1)) return;
      event.preventDefault();
      stops[0]?.focus();
    };
    if (!body.current?.contains(document.activeElement)) body.current?.focus();
    document.addEventListener("keydown", keepInside);
    return (): void => {
      document.removeEventListener("keydown", keepInside);
      focusFirstLeft(opener);
    };
  }, []);
  // The modal is drawn elsewhere in the document, but React brings its events, the backdrop's too, through here.
  return (
    <div
      hidden
      onClickCapture={ignoreSecondClick}
      onKeyDownCapture={leaveToComposition}
      onFocusCapture={keepFocusNear}
    >
      <Modal
        open
        title={title}
        closeLabel={words.close}
        onClose={(): void => {
          if (!busy) onClose();
        }}
        className={`${css.dialog} ${wide ? css.wide : ""}`}
        contentClassName={css.dialogContent}
        footer={<div className={css.dialogFooter}>{footer}</div>}
      >
        <div ref={body} tabIndex={-1} className={css.dialogBody}>
          {children}
        </div>
      </Modal>
    </div>
  );
}
