/** The plain facts that a Session's log gives about a capsule. */
import type { TraceQuery } from "../generated/wire.ts";
import type { Queue } from "./dsh.ts";
import type { Entry, Input } from "./entries.ts";
import { type Log, Walk } from "./log.ts";

/** A Session at one moment. */
export interface View {
  readonly log: Log;
  readonly running: boolean;
  readonly queued: readonly Input[];
}

export interface Evidence {
  /** The log holds the capsule as a message for the model. */
  readonly logged: boolean;
  /** It waits in DSH's own inbox. */
  readonly queued: boolean;
  /** A step may have taken messages that it has yet to log. */
  readonly busy: boolean;
  /** The log goes on past the step that claimed it. */
  readonly attemptEnded: boolean;
  /** Why the log might hold the capsule in a form that we cannot see. */
  readonly doubt: string | undefined;
}

/** What a Session that does not exist gives. */
export const NO_SESSION: Evidence = {
  logged: false,
  queued: false,
  busy: false,
  attemptEnded: true,
  doubt: undefined,
};

/** A claim is for one step. DSH logs the step's start, awaits other plugins, and only then logs its messages. */
const PAST_THE_STEP: readonly Entry["type"][] = ["answer", "stepEnd", "turnEnd", "turnStart"];

/** One answer for each of the query's jobs. */
export async function gather(
  { log, running, queued }: View,
  { sought, jobs }: TraceQuery,
): Promise<Evidence[]> {
  const claimed = sought.kind === "claimed";
  const carries = claimed ? hasId : relays;
  const since = claimed ? sought.position : 0;
  const busy = running && (claimed ? since <= log.length : betweenSteps(log));
  let attemptEnded = false;
  let doubt = log.knownFormat ? undefined : `it has format ${log.format}`;
  const missing = new Set(jobs);
  const named = new Set<string>();

  // A missing capsule is sought in the whole log, since an upgrade of DSH numbers the events afresh.
  await new Walk(log).until((entry, seq): boolean => {
    if (entry.type === "unreadable") doubt = `its ${entry.name} events have an unknown shape`;
    if (claimed && seq >= since && PAST_THE_STEP.includes(entry.type)) attemptEnded = true;
    for (const job of missing) {
      if (entry.type === "input" && carries(entry, job)) missing.delete(job);
      else if (seq >= since && mayHide(entry) && names(log.json(seq), job)) named.add(job);
    }
    const stillOpen = busy && !attemptEnded && seq < since;
    return missing.size === 0 || stillOpen;
  });
  return jobs.map((job) => ({
    logged: !missing.has(job),
    queued: queued.some((input) => carries(input, job)),
    busy,
    attemptEnded,
    doubt: named.has(job) ? `it names ${job} in an unknown way` : doubt,
  }));
}

/** What DSH will find in the inbox when it loads this log. */
export function replayInbox(log: Log): Input[] {
  const queues: Record<Queue, Input[]> = { "next-turn": [], "next-step": [] };
  for (const entry of log.from(log.inherited)) {
    if (entry.type === "inbox") queues[entry.queue].splice(entry.start, entry.removed, ...entry.inserted);
  }
  return Object.values(queues).flat();
}

/** Whether the newest sign of a turn's progress is that it, or its next step, is about to start. */
function betweenSteps(log: Log): boolean {
  const last = log.latest("turnStart", "turnEnd", "stepStart", "stepEnd", "answer", "delta");
  return last === "turnStart" || last === "stepEnd";
}

/** A later DSH might rename the event, or give the message an id of its own. */
function mayHide({ type }: Entry): boolean {
  return type === "other" || type === "input";
}

function names(json: string, job: string): boolean {
  return json.includes(`"${job}"`) || json.includes(`Sideband job: ${job}`);
}

function hasId(input: Input, job: string): boolean {
  return input.id === job;
}

function relays(input: Input, job: string): boolean {
  return input.author === "room" && input.text.includes(`\nSideband job: ${job}\n`);
}
