/** Above the composer, and so always in view: the inbox, handoffs that wait for their sender, and stale rows. */
import { type ReactNode, useState } from "react";
import type { JobView } from "../../generated/wire.ts";
import type { InSession } from "../host.ts";
import { useFeed, usePage, useStore, useWords } from "../page.ts";
import { keepFocusNear } from "../parts/focus.ts";
import { Outcome } from "../parts/Outcome.tsx";
import { Age, Hint, Icon, Problem, SmallButton } from "../parts/small.tsx";
import type { Task } from "../requests.ts";
import { jobNote } from "../words/phrases.ts";
import { deservesSign, failureOf } from "./attention.ts";
import { FailureActions } from "./FailureActions.tsx";
import { JobDialog } from "./JobDialog.tsx";
import { JobState } from "./JobState.tsx";
import { type JobProps, useCounterpart, useSteering, useTrouble } from "./job.ts";
import css from "./sideband-dock.module.css";

export function Dock({ session }: InSession): ReactNode {
  const page = usePage();
  const words = useWords();
  const jobs = useFeed(session, (feed) => feed.jobs);
  const trouble = useTrouble(session);
  const inView = useStore(page.cardsInView, (ids) => ids);
  const putAway = useStore(page.putAway.failures, (failures) => failures);
  // Kept here, since a job leaves its list while it is summarized again.
  const [viewedId, view] = useState<string>();
  const viewed = viewedId && jobs?.get(viewedId);

  const oldestFirst = Array.from(jobs?.values() ?? []).sort((one, other) => one.firstSeq - other.firstSeq);
  const incoming = oldestFirst.filter(({ status }) => status.actions.includes("dismiss"));
  const unseen = oldestFirst.filter(
    (job) => deservesSign(job) && !inView.includes(job.status.id) && !putAway.includes(failureOf(job)),
  );
  const list = (Item: typeof Incoming, members: JobView[]): ReactNode => (
    <ul className={css.list}>
      {members.map((job) => (
        <Item key={job.status.id} session={session} job={job} onView={(): void => view(job.status.id)} />
      ))}
    </ul>
  );
  return (
    <>
      {unseen.length > 0 && (
        <section className={css.dock} aria-label={words.attention.name} onFocusCapture={keepFocusNear}>
          <div role="status" className={css.heading}>
            <Icon name="share" className={css.icon} />
            {words.attention.heading(unseen.length)}
          </div>
          {list(Outgoing, unseen.toReversed())}
        </section>
      )}
      {incoming.length > 0 && (
        <section className={css.dock} aria-label={words.inbox.name} onFocusCapture={keepFocusNear}>
          <div role="status" className={css.heading}>
            <Icon name="share" className={css.incoming} />
            {words.inbox.heading(incoming.length)}
            {incoming.length > 1 && <Hint>{words.inbox.order}</Hint>}
          </div>
          {list(Incoming, incoming)}
        </section>
      )}
      {trouble && Boolean(jobs?.size) && (
        <div className={css.dock}>
          <Problem>{words.stale(trouble)}</Problem>
        </div>
      )}
      {viewed && <JobDialog session={session} job={viewed} onClose={(): void => view(undefined)} />}
    </>
  );
}

interface ItemProps extends JobProps {
  onView(): void;
}

function Incoming({ session, job, onView }: ItemProps): ReactNode {
  const words = useWords();
  const steering = useSteering({ session, job });
  return (
    <Item session={session} job={job} task={steering} fact={<Age time={job.status.createdAt} />}>
      <SmallButton onClick={onView}>{words.action.view}</SmallButton>
      <SmallButton onClick={steering.on("dismiss")}>{words.action.dismiss}</SmallButton>
      {job.status.delivery === "wakeup" ? (
        <Hint>{words.inbox.scheduled}</Hint>
      ) : (
        <SmallButton variant="outline" onClick={steering.on("wake")}>
          {words.action.wake}
        </SmallButton>
      )}
    </Item>
  );
}

function Outgoing({ session, job, onView }: ItemProps): ReactNode {
  const words = useWords();
  const steering = useSteering({ session, job });
  return (
    <Item session={session} job={job} task={steering} fact={<JobState state={job.status.state} />}>
      {steering.can("approve") ? (
        <SmallButton variant="primary" onClick={onView}>
          {words.action.review}
        </SmallButton>
      ) : (
        <FailureActions job={job} steering={steering} />
      )}
    </Item>
  );
}

interface LayoutProps extends JobProps {
  readonly task: Task;
  /** Beside the name. */
  readonly fact: ReactNode;
  /** The buttons. */
  readonly children: ReactNode;
}

function Item({ session, job, task, fact, children }: LayoutProps): ReactNode {
  const words = useWords();
  const { direction, name, isPulled } = useCounterpart({ session, job });
  return (
    <li className={css.item} aria-label={`${direction} ${name}`}>
      <div className={css.text}>
        <div className={css.source}>
          <bdi title={name}>{name}</bdi>
          {fact}
        </div>
        <div className={css.start}>{jobNote(words, job, isPulled)}</div>
        <Outcome task={task} />
      </div>
      <div className={css.actions}>{children}</div>
    </li>
  );
}
