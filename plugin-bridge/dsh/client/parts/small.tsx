/** Pieces of a line or two. */
import { Button, type ButtonProps } from "@deepseek-ai/dsh-client-ui-primitives";
import { type ReactNode, useEffect, useReducer } from "react";
import type { IconName } from "../host.ts";
import { usePage, useWords } from "../page.ts";
import { age } from "../words/phrases.ts";
import css from "./sideband-parts.module.css";

export function SmallButton(props: ButtonProps): ReactNode {
  return <Button size="sm" className={css.small} {...props} />;
}

export function Icon({
  name,
  className,
}: {
  readonly name: IconName;
  readonly className?: string;
}): ReactNode {
  const Drawn = usePage().host.icons[name];
  return Drawn && <Drawn size={14} className={className} />;
}

/** Nothing, without a message. */
export function Problem({ children }: { readonly children: string | undefined }): ReactNode {
  return (
    children && (
      <p role="alert" className={css.problem}>
        {children}
      </p>
    )
  );
}

export function Hint({ id, children }: { readonly id?: string; readonly children: ReactNode }): ReactNode {
  return (
    <p id={id} className={css.hint}>
      {children}
    </p>
  );
}

/** Preformatted text, which the keyboard can scroll. */
export function Verbatim({
  name,
  children,
}: {
  readonly name: string;
  readonly children: ReactNode;
}): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <section aria-label={name} tabIndex={0} className={css.verbatim}>
      {children}
    </section>
  );
}

export function Age({ time }: { readonly time: string }): ReactNode {
  const words = useWords();
  const [, tick] = useReducer((ticks: number): number => ticks + 1, 0);
  useEffect(() => {
    const timer = setInterval(tick, 30_000);
    return (): void => clearInterval(timer);
  }, []);
  return (
    <time className={css.age} dateTime={time} title={new Date(time).toLocaleString(words.locale)}>
      {age(words, Date.parse(time))}
    </time>
  );
}
