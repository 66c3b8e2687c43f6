import { IconApiOutline14, IconShareOutline16, StateDot } from "@deepseek-ai/dsh-client-ui-primitives";
import type { ReactNode } from "react";
import { NAME } from "../../web/api.ts";
import type { Slots } from "../dsh/context.ts";
import { useFeed, usePage, useWords } from "../page.ts";
import { FoldedRow } from "../parts/FoldedRow.tsx";
import { Verbatim } from "../parts/small.tsx";
import { useLoad } from "../requests.ts";
import { JobCard } from "./JobCard.tsx";
import { useTrouble } from "./job.ts";
import css from "./sideband-job.module.css";

const QUEUED = /^Sideband queued: (sb-[0-9a-f-]{36})/gm;

/** The row of a `/sideband` command: a live card for each job that it queued, or else its reply. */
export function CommandRow({ sessionId, node }: Slots["conversation.chat.commandview"]): ReactNode {
  const words = useWords();
  const text = node.outcome ? (node.outcome.text ?? "") : words.job.working;
  // Other replies can quote a capsule, which can say anything.
  const queued = text.search(QUEUED) === 0 ? Array.from(text.matchAll(QUEUED), ([, id = ""]) => id) : [];
  if (queued.length > 0) {
    return (
      <div className={css.stack}>
        {queued.map((id) => (
          <LiveJob key={id} session={sessionId} id={id} />
        ))}
      </div>
    );
  }
  const failed = node.outcome?.kind === "error";
  const icon = failed ? <StateDot state="error" /> : <IconApiOutline14 size={14} />;
  return (
    <FoldedRow icon={icon} title={NAME} summary={text.split("\n")[0] ?? ""} failed={failed}>
      {node.outcome && <Verbatim name={NAME}>{text}</Verbatim>}
    </FoldedRow>
  );
}

/** The feed starts with the newest jobs alone, so an older one is looked up; the feed brings its changes. */
function LiveJob({ session, id }: { readonly session: string; readonly id: string }): ReactNode {
  const page = usePage();
  const words = useWords();
  const trouble = useTrouble(session);
  const live = useFeed(session, ({ jobs }) => jobs?.get(id));
  const missing = useFeed(session, ({ jobs, trouble }) => jobs && !trouble && !jobs.has(id));
  const { value, error } = useLoad(missing ? id : null, (signal) =>
    page.jobs("inspect", { session, job: id }, signal),
  );
  const job = live ?? value?.job;
  // A fork of the sender can be the target too, but the row is still the sender's.
  if (job?.sent) return <JobCard session={session} job={job} />;
  const summary = job || value === null ? words.job.inherited : (trouble ?? error ?? words.loading);
  return (
    <FoldedRow icon={<IconShareOutline16 size={14} />} title={words.form.open} summary={summary}>
      {null}
    </FoldedRow>
  );
}
