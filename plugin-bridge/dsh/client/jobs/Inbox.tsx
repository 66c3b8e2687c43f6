import { type ReactNode, useState } from "react";
import type { InSession } from "../host.ts";
import { useFeed, useWords } from "../page.ts";
import { Age, Hint, Icon, Problem, SmallButton } from "../parts/small.tsx";
import { unmarked } from "../words/phrases.ts";
import { JobDialog } from "./JobDialog.tsx";
import { type JobProps, useCounterpart, useSteering, useTrouble } from "./job.ts";
import css from "./sideband-inbox.module.css";

/** The capsules that wait for this Session, oldest first. It is always in view, so it also warns of stale rows. */
export function Inbox({ session }: InSession): ReactNode {
  const words = useWords();
  const jobs = useFeed(session, (feed) => feed.jobs);
  const trouble = useTrouble(session);
  const waiting = Array.from(jobs?.values() ?? [])
    .filter(({ status }) => status.actions.includes("dismiss"))
    .sort((one, other) => one.firstSeq - other.firstSeq);
  const stale = trouble && Boolean(jobs?.size) && <Problem>{words.stale(trouble)}</Problem>;
  if (waiting.length === 0) return stale && <div className={css.dock}>{stale}</div>;
  return (
    <section className={css.dock} aria-label={words.inbox.name}>
      <div role="status" className={css.heading}>
        <Icon name="share" className={css.icon} />
        {words.inbox.heading(waiting.length)}
      </div>
      <ul className={css.list}>
        {waiting.map((job) => (
          <Waiting key={job.status.id} session={session} job={job} />
        ))}
      </ul>
      {stale}
    </section>
  );
}

function Waiting({ session, job }: JobProps): ReactNode {
  const words = useWords();
  const { direction, name } = useCounterpart(job);
  const { on, error } = useSteering({ session, job });
  const [viewing, setViewing] = useState(false);
  const { firstLine, createdAt, delivery } = job.status;
  return (
    <li className={css.item} aria-label={`${direction} ${name}`}>
      <div className={css.text}>
        <div className={css.source}>
          <bdi>{name}</bdi>
          <Age time={createdAt} />
        </div>
        <div className={css.start}>{unmarked(firstLine ?? "")}</div>
        <Problem>{error}</Problem>
      </div>
      <SmallButton onClick={(): void => setViewing(true)}>{words.action.view}</SmallButton>
      <SmallButton onClick={on("dismiss")}>{words.action.dismiss}</SmallButton>
      {delivery === "wakeup" ? (
        <Hint>{words.inbox.scheduled}</Hint>
      ) : (
        <SmallButton variant="outline" onClick={on("wake")}>
          {words.action.wake}
        </SmallButton>
      )}
      {viewing && <JobDialog session={session} job={job} onClose={(): void => setViewing(false)} />}
    </li>
  );
}
