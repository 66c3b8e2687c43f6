/**
 * The row of a `/sideband` command. DSH keeps a reply for good, so a reply holds no text of a handoff: it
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
import { Originals } from "./Originals.tsx";
import css from "./sideband-job.module.css";

const QUEUED = /^Sideband queued: (sb-[0-9a-f-]{36})/gm;
const SHOWN = /^Sideband capsule: (sb-[0-9a-f-]{36})/;
const RECALLED = /^Sideband recall: (sb-[0-9a-f-]{36})\n(.*)/;
const LEFT_OUT = /^Left out: .*/m;
const TO_OPEN = /^To open it, run this in (.*):\n +(.*)/m;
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
        <Remarks reply={text} />
      </div>
    );
  }
  const shown = text.match(SHOWN)?.[1];
  if (shown) return <ShownJob session={session} id={shown} />;
  const [, recalled, positions] = text.match(RECALLED) ?? [];
  if (recalled)
    return (
      <RecalledJob session={session} id={recalled} found={positions?.match(/\d+/g)?.map(Number) ?? []} />
    );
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

/** What a reply says after its jobs. */
function Remarks({ reply }: { readonly reply: string }): ReactNode {
  const { leftOut, toOpen } = useWords().job;
  const omitted = reply.match(LEFT_OUT)?.[0] ?? "";
  const [, folder, command] = reply.match(TO_OPEN) ?? [];
  return (
    <>
      {omitted.includes("--all") && <Hint>{leftOut.earlier}</Hint>}
      {omitted.includes("--with received") && <Hint>{leftOut.received}</Hint>}
      {folder && <Hint>{toOpen(folder)}</Hint>}
      {folder && <Verbatim name={toOpen(folder)}>{command}</Verbatim>}
    </>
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
  const { direction, name } = useCounterpart({ session, job });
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
  const { direction, name } = useCounterpart({ session, job });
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

function RecalledJob({ found, ...named }: NamedJob & { readonly found: readonly number[] }): ReactNode {
  const words = useWords();
  const job = useJob(named, words.job.notShown);
  if (typeof job === "string") return <Absent title={NAME} why={job} />;
  return <RecalledCard session={named.session} job={job} found={found} />;
}

function RecalledCard({ session, job, found }: JobProps & { readonly found: readonly number[] }): ReactNode {
  const { title } = useWords().originals;
  const { name } = useCounterpart({ session, job });
  return (
    <article className={`${css.card} ${css.stack}`} aria-label={`${title} ${name}`}>
      <div className={css.line}>
        <div className={css.heading}>
          <Icon name="search" className={css.incoming} />
          <span className={css.direction}>{title}</span>
          <bdi className={css.name}>{name}</bdi>
        </div>
      </div>
      <Originals session={session} job={job} found={found} />
    </article>
  );
}

function FocusLine(named: NamedJob): ReactNode {
  const words = useWords();
  const job = useJob(named, "");
  const focus = typeof job === "string" ? null : job.status.focus;
  return focus && `\n${words.capsule.focus}${words.colon}${focus}`;
}
