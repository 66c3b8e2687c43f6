import type { ReactNode } from "react";
import type { JobView } from "../../generated/wire.ts";
import { useWords } from "../page.ts";
import { JobState } from "./JobState.tsx";
import css from "./sideband-capsule.module.css";

interface Props {
  readonly job: JobView;
  /** The editor then says what becomes of the originals. */
  readonly editing?: boolean;
}

/** The line above a capsule: its job's state, and how it was made. */
export function Facts({ job: { status, redacted, callsAModel }, editing }: Props): ReactNode {
  const { capsule, colon, job, scope } = useWords();
  return (
    <div className={css.facts}>
      <JobState state={status.state} />
      <span>{status.scope === "note" ? scope("note") : capsule.covers(status.messages)}</span>
      <span>{callsAModel ? status.summarizer : capsule.builtIn}</span>
      {redacted > 0 && <span>{capsule.redacted(redacted)}</span>}
      {status.edited && <span>{capsule.edited}</span>}
      {status.author === "model" && <span>{job.byModel}</span>}
      {status.originals && !status.erased && !editing && <strong>{capsule.originals}</strong>}
      {status.focus && <span className={css.focus}>{capsule.focus + colon + status.focus}</span>}
    </div>
  );
}
