import { IconShareOutline16 } from "@deepseek-ai/dsh-client-ui-primitives";
import type { ReactNode } from "react";
import { NAME } from "../../web/api.ts";
import type { Seat, Slots } from "../dsh/context.ts";
import { usePage, useWords } from "../page.ts";
import { FoldedRow } from "../parts/FoldedRow.tsx";
import { partyName, unmarked } from "../words/phrases.ts";
import { Capsule, type Parts, splitCapsule } from "./Capsule.tsx";
import css from "./sideband-job.module.css";

/** Ahead of DSH's own row for injected context, and with its dictionary, so that the props suit both. */
export const CONTEXT_SEAT = { key: "context", priority: -17, locale: "conversation" } as const satisfies Seat;

/** Draws capsules, and leaves all other context to the component that is next in line. */
export function ContextRow(props: Slots["conversation.chat.node"]): ReactNode {
  const { slots } = usePage().ctx;
  const { source, content } = props.node.data;
  const capsule = source?.plugin === NAME && splitCapsule(content[0]?.text ?? "");
  if (capsule) return <ReceivedRow {...capsule} />;
  const Next = slots
    .entries("conversation.chat.node")
    .find(
      ({ options: { key, priority = 0 } }) => key === CONTEXT_SEAT.key && priority > CONTEXT_SEAT.priority,
    )?.component;
  return Next && <Next {...props} />;
}

/** It is made from the message alone, so it shows what the model read, in a fork and after erasure too. */
function ReceivedRow({ header, body }: Parts): ReactNode {
  const words = useWords();
  const value = (label: string): string | undefined => header.match(new RegExp(`^${label}: (.*)`, "m"))?.[1];
  const source = value("Source Session") ?? "";
  const address = source.includes(":") ? source : `session:${source}`;
  const name = partyName(words, { address, title: value("Source title") ?? null });
  const start = body.match(/^(?:- )?([^#\s].{0,200})/m)?.[1] ?? "";
  return (
    <FoldedRow
      icon={<IconShareOutline16 size={14} className={css.incoming} />}
      title={`${words.job.from} ${name}`}
      summary={unmarked(start)}
    >
      <Capsule header={header} body={body} />
    </FoldedRow>
  );
}
