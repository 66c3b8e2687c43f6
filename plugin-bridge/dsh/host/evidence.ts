/** The plain facts that a Session's log gives about a capsule. */
import type { Evidence, RecordQuery } from "../generated/wire.ts";
import type { Queue } from "./dsh.ts";
import type { Entry, Input } from "./entries.ts";
import { type Log, Walk } from "./log.ts";

/** A Session at one moment. */
export interface View {
  readonly log: Log;
  readonly running: boolean;
  readonly queued: readonly Input[];
}

/** What a Session that does not exist gives. */
export const NO_SESSION: Evidence = {
  logged: [],
  queued: [],
  busy: false,
  attemptEnded: true,
  unreadable: null,
};

/** A claim is for one step. DSH logs the step's start, awaits other plugins, and only then logs its messages. */
const PAST_THE_STEP: readonly Entry["type"][] = ["answer", "stepEnd", "turnEnd", "turnStart"];

export async function gather(
  { log, running, queued }: View,
  { sought, jobs }: RecordQuery,
): Promise<Evidence> {
  const claimed = sought.kind === "claimed";
  const carries = sought.kind === "relayed" ? relays : hasId;
  const since = claimed ? sought.position : 0;
  const busy = running && (claimed ? since <= log.length : sought.kind === "relayed" && betweenSteps(log));
  let attemptEnded = false;
  let unreadable = log.knownFormat ? null : `it has format ${log.format}`;
  const missing = new Set(jobs);
  const named = new Set<string>();

  // A missing capsule is sought before its claim too, since an upgrade of DSH numbers the events afresh.
  await new Walk(log).until((entry, seq): boolean => {
    if (sought.kind === "earlier" && log.isOlder(seq, sought.sinceMs)) return true;
    if (entry.type === "unreadable") unreadable = `its ${entry.name} events have an unknown shape`;
    if (claimed && seq >= since && PAST_THE_STEP.includes(entry.type)) attemptEnded = true;
    for (const job of missing) {
      if (entry.type === "input" && carries(entry, job)) missing.delete(job);
      else if (sought.kind !== "earlier" && seq >= since && mayHide(entry) && names(log.json(seq), job))
        named.add(job);
    }
    const stillOpen = busy && !attemptEnded && seq < since;
    return missing.size === 0 || stillOpen;
  });
  const hidden = [...missing].find((job) => named.has(job));
  return {
    logged: jobs.filter((job) => !missing.has(job)),
    queued: jobs.filter((job) => queued.some((input) => carries(input, job))),
    busy,
    attemptEnded,
    unreadable: hidden ? `it names ${hidden} in an unknown way` : unreadable,
  };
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
