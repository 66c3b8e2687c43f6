/**
 * A capsule, content first.
 *
 * DSH's Markdown component fetches remote images and hides link targets. Here only headings, list marks, code
 * spans and bold type are styled, so all else that the target's model reads is there to be read.
 */
import { type ReactNode, useMemo } from "react";
import { useWords } from "../page.ts";
import { Verbatim } from "../parts/small.tsx";
import css from "./sideband-capsule.module.css";

export interface Parts {
  readonly header: string;
  readonly body: string;
}

const FRAME = /^(\[Sideband recalled context\]\n.*?)\n\n<sideband_capsule>\n(.*)\n<\/sideband_capsule>$/s;
const HEADING = /^#{1,6} +/;
const ITEM = /^( *)[-*] +/;
const SPAN = /(`[^`]+`|\*\*[^*]+\*\*|\[(?:redacted|unverified)\])/;

/** Nothing if the text is no capsule. */
export function splitCapsule(text: string): Parts | undefined {
  const [, header, body] = text.match(FRAME) ?? [];
  return header === undefined || body === undefined ? undefined : { header, body };
}

export function Capsule({ header, body }: Parts): ReactNode {
  const words = useWords();
  const lines = useMemo(() => drawLines(body), [body]);
  return (
    <div className={css.capsule}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <section aria-label={words.capsule.text} tabIndex={0} className={css.body}>
        {lines}
      </section>
      <details className={css.header}>
        <summary>{words.capsule.header}</summary>
        <Verbatim name={words.capsule.header}>{header}</Verbatim>
      </details>
    </div>
  );
}

function drawLines(body: string): ReactNode[] {
  let fenced = false;
  return Array.from(body.split("\n").entries(), ([key, line]): ReactNode => {
    const fence = line.trimStart().startsWith("```");
    if (fence) fenced = !fenced;
    if (fence || fenced) return <pre key={key}>{line || " "}</pre>;
    if (HEADING.test(line)) return <h3 key={key}>{drawSpans(line.replace(HEADING, ""))}</h3>;
    const [mark, indent = ""] = line.match(ITEM) ?? [];
    return (
      <p key={key} className={mark && css.item} data-nested={indent.length > 1 || undefined}>
        {drawSpans(line.slice(mark?.length))}
      </p>
    );
  });
}

function drawSpans(line: string): ReactNode[] {
  return Array.from(line.split(SPAN).entries(), ([key, text]): ReactNode => {
    if (key % 2 === 0) return text;
    if (text.startsWith("`")) return <code key={key}>{text.slice(1, -1)}</code>;
    if (text.startsWith("*")) return <strong key={key}>{text.slice(2, -2)}</strong>;
    return <mark key={key}>{text}</mark>;
  });
}
