import { DisclosureRow } from "@deepseek-ai/dsh-client-ui-primitives";
import { type ReactNode, useState } from "react";
import css from "./sideband-parts.module.css";

interface Props {
  readonly icon: ReactNode;
  readonly title: string;
  readonly summary: string;
  readonly failed?: boolean;
  /** Without any, the row does not open. */
  readonly children: ReactNode;
}

/** A conversation that is scrolled to its end stays there as the row grows, which would push its start away. */
function showStart(body: HTMLElement | null): void {
  requestAnimationFrame(() =>
    setTimeout(() => body?.previousElementSibling?.scrollIntoView({ block: "nearest" })),
  );
}

/** One line of the conversation, in the manner of DSH's own commands and context. */
export function FoldedRow({ icon, title, summary, failed, children }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <DisclosureRow
      icon={icon}
      title={title}
      titleClassName={css.title}
      open={open}
      expandable={Boolean(children)}
      expandOnRowClick
      keepContentWhenOpen
      onToggle={(): void => setOpen(!open)}
      collapsedContent={
        <span className={css.summary} data-failed={failed || undefined}>
          {summary}
        </span>
      }
    >
      <div ref={showStart} className={css.unfolded}>
        {children}
      </div>
    </DisclosureRow>
  );
}
