/** Pieces of a line or two. */
import { type ButtonProps, Button as DshButton } from "@deepseek-ai/dsh-client-ui-primitives";
import {
  type InputHTMLAttributes,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useEffect,
  useReducer,
} from "react";
import type { IconName } from "../host.ts";
import { usePage, useWords } from "../page.ts";
import { age } from "../words/phrases.ts";
import css from "./sideband-parts.module.css";

/**
 * A double click counts once. Its first half may have opened a dialog or removed a row, which puts another button
 * under the second.
 */
export function ignoreSecondClick(click: MouseEvent): void {
  if (click.detail < 2 || (click.target as Element).closest("label, textarea, input")) return;
  click.preventDefault();
  click.stopPropagation();
}

export function Button(props: ButtonProps): ReactNode {
  return <DshButton onClickCapture={ignoreSecondClick} {...props} />;
}

export function SmallButton(props: ButtonProps): ReactNode {
  return <Button size="sm" className={css.small} {...props} />;
}

/** A checkbox or a radio button with its label. Enter ticks it, where a browser would submit the form. */
export function Choice({
  className = "",
  children,
  ...input
}: InputHTMLAttributes<HTMLInputElement>): ReactNode {
  function tickOnEnter(event: KeyboardEvent<HTMLInputElement>): void {
    if (event.key !== "Enter") return;
    event.preventDefault();
    if (!event.repeat) event.currentTarget.click();
  }
  return (
    <label className={`${css.choice} ${className}`}>
      <input {...input} onKeyDown={tickOnEnter} />
      {children}
    </label>
  );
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
export function Problem({
  id,
  children,
}: {
  readonly id?: string;
  readonly children: string | undefined;
}): ReactNode {
  return (
    children && (
      <p id={id} role="alert" className={css.problem}>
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
