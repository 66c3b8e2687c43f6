/**
 * The row of a `/sideband` command. DSH keeps a reply for good, so a reply holds no capsule and no focus: it
 * names the job, and the row asks the engine for the rest. Once that is erased, the row has no copy.
 */
import { StateDot } from "@deepseek-ai/dsh-client-ui-primitives";
import type { ReactNode } from "react";
import type { JobView } from "../../generated/wire.ts";
import { NAME } from "../../web/api.ts";
import type { CommandProps, InSession } from "../host.ts";
import { useFeed, usePage, useWords } from "../page.ts";
import { FoldedRow } from "../parts/FoldedRow.tsx";
import { Hint, Icon, Verbatim } from "../parts/small.tsx";
import { useLoad } from "../requests.ts";
import { jobNote } from "../words/phrases.ts";
import { usePutAway } from "./attention.ts";
import { Capsule } from "./Capsule.tsx";
import { Facts } from "./Facts.tsx";
import { JobCard } from "./JobCard.tsx";
import { type JobProps, useCapsule, useCounterpart, useTrouble } from "./job.ts";
import css from "./sideband-job.module.css";

const QUEUED = /^Sideband queued: (sb-[0-9a-f-]{36})/gm;
const SHOWN = /^Sideband capsule: (sb-[0-9a-f-]{36})/;
const STATUS = /^(sb-[0-9a-f-]{36}) .*\nFrom: /;

interface NamedJob extends InSession {
  readonly id: string;
}

export function CommandRow({ session, reply, failed }: CommandProps): ReactNode {
  const words = useWords();
  const text = reply ?? words.job.working;
  // Only a reply's start is the engine's for sure: further on it can quote a title, which can say anything.
  if (text.search(QUEUED) === 0) {
    return (
      <div className={css.stack}>
        {Array.from(text.matchAll(QUEUED), ([, id = ""]) => (
          <SentJob key={id} session={session} id={id} />
        ))}
      </div>
    );
  }
  const shown = text.match(SHOWN)?.[1];
  if (shown) return <ShownJob session={session} id={shown} />;
  const reported = text.match(STATUS)?.[1];
  const icon = failed ? <StateDot state="error" /> : <Icon name="command" />;
  return (
    <FoldedRow icon={icon} title={NAME} summary={text.split("\n")[0] ?? ""} failed={failed}>
      {reply && (
        <Verbatim name={NAME}>
          {reply}
          {reported && <FocusLine session={session} id={reported} />}
        </Verbatim>
      )}
    </FoldedRow>
  );
}

/**
 * A job, or the words for its absence. The feed starts with the newest jobs alone, so an older one is looked up;
 * the feed brings its changes.
 */
function useJob({ session, id }: NamedJob, notOurs: string): JobView | string {
  const page = usePage();
  const words = useWords();
  const trouble = useTrouble(session);
  const live = useFeed(session, ({ jobs }) => jobs?.get(id));
  const missing = useFeed(session, ({ jobs, trouble }) => jobs && !trouble && !jobs.has(id));
  const { value, error } = useLoad(missing ? id : null, (signal) =>
    page.jobs("inspect", { session, job: id }, signal),
  );
  return live ?? value?.job ?? (value === null ? notOurs : (trouble ?? error ?? words.loading));
}

function Absent({ title, why }: { readonly title: string; readonly why: string }): ReactNode {
  return (
    <FoldedRow icon={<Icon name="share" />} title={title} summary={why}>
      {null}
    </FoldedRow>
  );
}

function SentJob(named: NamedJob): ReactNode {
  const words = useWords();
  const job = useJob(named, words.job.inherited);
  if (typeof job === "string") return <Absent title={words.form.open} why={job} />;
  // A fork of the sender can be the target too, but the row is still the sender's.
  if (!job.sent) return <Absent title={words.form.open} why={words.job.inherited} />;
  return <SentCard session={named.session} job={job} />;
}

/** A failure that was put away takes one line, which opens to its card. */
function SentCard({ session, job }: JobProps): ReactNode {
  const words = useWords();
  const { direction, name } = useCounterpart(job);
  const card = <JobCard session={session} job={job} />;
  if (!usePutAway(job).isPutAway) return card;
  return (
    <FoldedRow icon={<Icon name="share" />} title={`${direction} ${name}`} summary={words.job.state.failed}>
      {card}
    </FoldedRow>
  );
}

function ShownJob(named: NamedJob): ReactNode {
  const words = useWords();
  const job = useJob(named, words.job.notShown);
  if (typeof job === "string") return <Absent title={NAME} why={job} />;
  return <ShownRow session={named.session} job={job} />;
}

function ShownRow({ session, job }: JobProps): ReactNode {
  const words = useWords();
  const { direction, name } = useCounterpart(job);
  const summary = job.status.firstLine ?? jobNote(words, job) ?? "";
  return (
    <FoldedRow icon={<Icon name="command" />} title={`${direction} ${name}`} summary={summary}>
      <ShownCapsule session={session} job={job} />
    </FoldedRow>
  );
}

/** It is drawn, and so fetched, only while its row is open. */
function ShownCapsule({ session, job }: JobProps): ReactNode {
  const words = useWords();
  const { capsule, isCurrent, error } = useCapsule({ session, job });
  return (
    <div className={css.stack}>
      <Facts job={job} />
      {capsule && <Capsule {...capsule} />}
      {!capsule && !isCurrent && <Hint>{error ?? words.loading}</Hint>}
    </div>
  );
}

function FocusLine(named: NamedJob): ReactNode {
  const words = useWords();
  const job = useJob(named, "");
  const focus = typeof job === "string" ? null : job.status.focus;
  return focus && `\n${words.capsule.focus}${words.colon}${focus}`;
}
