import type { ReactNode } from "react";
import { useWords } from "../page.ts";
import { FoldedRow } from "../parts/FoldedRow.tsx";
import { Icon } from "../parts/small.tsx";
import { partyName } from "../words/phrases.ts";
import { Capsule, splitCapsule } from "./Capsule.tsx";
import css from "./sideband-job.module.css";

/** It is made from the message alone, so it shows what the model read, in a fork and after erasure too. */
export function ReceivedRow({ text }: { readonly text: string }): ReactNode {
  const words = useWords();
  const { header, body } = splitCapsule(text) ?? { header: "", body: text };
  const value = (label: string): string | undefined => header.match(new RegExp(`^${label}: (.*)`, "m"))?.[1];
  const source = value("Source Session") ?? "";
  const address = source.includes(":") || source === "terminal" ? source : `session:${source}`;
  const name = partyName(words, { address, title: value("Source title") ?? null });
  const start = body.match(/^(?:- )?([^#\s].{0,200})/m)?.[1] ?? "";
  return (
    <FoldedRow
      icon={<Icon name="share" className={css.incoming} />}
      title={`${words.job.from} ${name}`}
      summary={start}
    >
      <Capsule header={header} body={body} />
    </FoldedRow>
  );
}
