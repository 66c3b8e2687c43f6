import { type ReactNode, useState } from "react";
import type { JobView } from "../../generated/wire.ts";
import { sessionOf, usePage, useSession, useWords } from "../page.ts";
import { keepFocusNear } from "../parts/focus.ts";
import { Outcome } from "../parts/Outcome.tsx";
import { Age, Hint, Icon, SmallButton } from "../parts/small.tsx";
import { fixFor, jobNote, memberOutcome } from "../words/phrases.ts";
import { useCardInView } from "./attention.ts";
import { Capsule } from "./Capsule.tsx";
import { FailureActions } from "./FailureActions.tsx";
import { JobDialog } from "./JobDialog.tsx";
import { JobState } from "./JobState.tsx";
import { type Counterpart, type JobProps, useCapsule, useCounterpart, useSteering } from "./job.ts";
import css from "./sideband-job.module.css";
import { Timeline } from "./Timeline.tsx";

/** A job as it stands, with what can be done to it. `history` adds its age and its timeline. */
export function JobCard({ session, job, history }: JobProps & { readonly history?: boolean }): ReactNode {
  const { action } = useWords();
  const other = useCounterpart({ session, job });
  const steering = useSteering({ session, job });
  const { can, on } = steering;
  const card = useCardInView(job);
  const [viewing, setViewing] = useState(false);
  const [unfolded, setUnfolded] = useState(false);
  const { state, firstLine, createdAt } = job.status;
  const inReview = can("approve");
  const showsAnswer =
    other.isPulled && !history && firstLine !== null && ["delivered", "received"].includes(state);
  return (
    <article
      ref={card}
      onFocusCapture={keepFocusNear}
      className={css.card}
      aria-label={`${other.direction} ${other.name}`}
    >
      <div className={css.line}>
        <div className={css.heading}>
          <Icon name="share" className={job.sent && !other.isPulled ? css.icon : css.incoming} />
          <span className={css.direction}>{other.direction}</span>
          <Name {...other} />
          <JobState state={state} />
          {history && <Age time={createdAt} />}
        </div>
        <div className={css.actions}>
          {can("cancel") && (
            <SmallButton onClick={on("cancel")}>{inReview ? action.discard : action.cancel}</SmallButton>
          )}
          {can("dismiss") && !can("cancel") && (
            <SmallButton onClick={on("dismiss")}>{action.dismiss}</SmallButton>
          )}
          {can("retry") && !inReview && <FailureActions job={job} steering={steering} />}
          {firstLine !== null && (
            <SmallButton variant={inReview ? "primary" : "outline"} onClick={(): void => setViewing(true)}>
              {inReview ? action.review : action.view}
            </SmallButton>
          )}
          {history && (
            <SmallButton aria-expanded={unfolded} onClick={(): void => setUnfolded(!unfolded)}>
              {action.timeline}
            </SmallButton>
          )}
        </div>
      </div>
      <div className={css.under}>
        {showsAnswer ? (
          <Answer session={session} job={job} />
        ) : (
          <Particulars job={job} isPulled={other.isPulled} />
        )}
        <Outcome task={steering} />
        {unfolded && <Timeline session={session} job={job} />}
      </div>
      {viewing && <JobDialog session={session} job={job} onClose={(): void => setViewing(false)} />}
    </article>
  );
}

/** A Session's name opens it. */
function Name({ address, name }: Counterpart): ReactNode {
  const { host } = usePage();
  const words = useWords();
  const id = useSession(address, (session) => session && sessionOf(address));
  if (id === undefined)
    return (
      <bdi className={css.name} title={name}>
        {name}
      </bdi>
    );
  return (
    <button
      type="button"
      className={css.name}
      title={name}
      aria-label={words.job.openSession(name)}
      onClick={(): void => host.openSession(id)}
    >
      <bdi>{name}</bdi>
    </button>
  );
}

/** What a pull brought, in full: the asker waits for it. */
function Answer({ session, job }: JobProps): ReactNode {
  const words = useWords();
  const { capsule, error } = useCapsule({ session, job });
  const { focus, state } = job.status;
  return (
    <div className={css.stack}>
      {focus && <Hint>{words.form.question + words.colon + focus}</Hint>}
      {capsule ? <Capsule {...capsule} /> : <Hint>{error ?? words.loading}</Hint>}
      {state === "delivered" && <Hint>{words.job.waitsHere}</Hint>}
    </div>
  );
}

function Particulars({ job, isPulled }: { readonly job: JobView; readonly isPulled: boolean }): ReactNode {
  const words = useWords();
  const { state, fault, parts, partsDone, actions, focus } = job.status;
  const progress = state === "summarizing" && parts > 1 && words.job.parts(partsDone, parts);
  const fix = fault && actions.includes("retry") && fixFor(words, fault);
  return (
    <>
      {progress && (
        <label className={css.progress}>
          <progress value={partsDone} max={parts} />
          {progress}
        </label>
      )}
      {(!progress || fault) && (
        <p className={css.note} data-fault={fault ? state : undefined}>
          {jobNote(words, job, isPulled)}
        </p>
      )}
      {job.members.length > 0 && (
        <Hint>{job.members.map((member) => memberOutcome(words, member)).join(" · ")}</Hint>
      )}
      {fix && <Hint>{fix}</Hint>}
      {focus && (
        <p className={css.note} title={focus}>
          {words.capsule.focus + words.colon + focus}
        </p>
      )}
    </>
  );
}
