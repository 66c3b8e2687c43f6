/**
 * A capsule, content first, with every character that the target's model reads.
 *
 * DSH's Markdown component fetches remote images and hides link targets, and any renderer that drops marks turns
 * `2**8 + 2**16` into other numbers. So headings, lists and code are styled here, and their marks stay.
 */
import { type ReactNode, useMemo } from "react";
import { useWords } from "../page.ts";
import { Verbatim } from "../parts/small.tsx";
import css from "./sideband-capsule.module.css";

export interface CapsuleText {
  readonly header: string;
  readonly body: string;
}

const FRAME = /^(\[Sideband recalled context\]\n.*?)\n\n<sideband_capsule>\n(.*)\n<\/sideband_capsule>$/s;
const HEADING = /^#{1,6} +/;
const ITEM = /^ *[-*] +/;
const SPAN = /(`[^`]+`|\[(?:redacted|unverified)\])/;
/** Characters that a browser would not show, or that would reorder their neighbours. */
const UNSEEN = /[\u200b\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

/** Nothing if the text is no capsule. */
export function splitCapsule(text: string): CapsuleText | undefined {
  const [, header, body] = text.match(FRAME) ?? [];
  return header === undefined || body === undefined ? undefined : { header, body };
}

export function Capsule({ header, body }: CapsuleText): ReactNode {
  const words = useWords();
  const lines = useMemo(() => drawLines(reveal(body)), [body]);
  return (
    <div className={css.capsule}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <section aria-label={words.capsule.text} tabIndex={0} className={css.body}>
        {lines}
      </section>
      <details className={css.header}>
        <summary>{words.capsule.header}</summary>
        <Verbatim name={words.capsule.header}>{reveal(header)}</Verbatim>
      </details>
    </div>
  );
}

export function reveal(text: string): string {
  return text.replace(UNSEEN, (unseen) => `<U+${unseen.codePointAt(0)?.toString(16).toUpperCase()}>`);
}

function drawLines(body: string): ReactNode[] {
  let fenced = false;
  return Array.from(body.split("\n").entries(), ([key, line]): ReactNode => {
    const fence = line.trimStart().startsWith("```");
    if (fence) fenced = !fenced;
    if (fence || fenced) return <pre key={key}>{line}</pre>;
    const mark = (line.match(HEADING) ?? line.match(ITEM))?.[0];
    if (!mark) return <p key={key}>{drawSpans(line)}</p>;
    const Line = mark.startsWith("#") ? "h3" : "p";
    return (
      <Line key={key} className={css.marked}>
        <span className={css.mark}>{mark}</span>
        <span>{drawSpans(line.slice(mark.length))}</span>
      </Line>
    );
  });
}

function drawSpans(line: string): ReactNode[] {
  return Array.from(line.split(SPAN).entries(), ([key, text]): ReactNode => {
    if (key % 2 === 0) return text;
    return text.startsWith("`") ? <code key={key}>{text}</code> : <mark key={key}>{text}</mark>;
  });
}
