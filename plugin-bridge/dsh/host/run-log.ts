/** Reads from a Session's log what became of a run's prompts. */
import type { Ending, Reached } from "../generated/wire.ts";
import type { Queue } from "./dsh.ts";
import type { Entry, Input } from "./entries.ts";
import type { Log } from "./log.ts";

export interface RunLog {
  readonly reached: Reached[];
  /** The run's messages that are still in DSH's inbox. */
  queued: Input[];
  /** A turn has taken one of them, and has not ended. */
  inTurn: boolean;
  ending: Ending | null;
  detail: string | null;
  answer: string | null;
}

/** Synchronous, so that the result still holds when the caller acts on it. */
export function readRun(log: Log, idle: boolean, prompts: readonly string[]): RunLog {
  const start = log.findLast((entry): boolean => {
    // Taking the task for missing would have it sent again.
    if (entry.type === "unreadable") throw new Error(`DSH's ${entry.name} events have an unknown shape`);
    return entry.type === "inbox" && entry.inserted.some(({ request }) => request === prompts[0]);
  });
  const run = fold(start < 0 ? [] : log.from(start), prompts);
  if (idle) closeTurn(run);
  return run;
}

/** Before 0.2, DSH logs no end for a turn that is stopped while its model request waits for the first byte. */
function closeTurn(run: RunLog): void {
  if (run.inTurn) Object.assign(run, { inTurn: false, ending: "stopped", detail: null });
}

function fold(entries: Iterable<Entry>, prompts: readonly string[]): RunLog {
  const reached = prompts.map((): Reached => "nothing");
  const run: RunLog = { reached, queued: [], inTurn: false, ending: null, detail: null, answer: null };
  const indexOf = (input: Input | undefined): number => prompts.indexOf(input?.request ?? "");
  const isOurs = (input: Input | undefined): input is Input => indexOf(input) >= 0;
  // What was queued before the task is not known, and stands as gaps.
  const queues: Record<Queue, (Input | undefined)[]> = { "next-turn": [], "next-step": [] };
  for (const entry of entries) {
    if (entry.type === "inbox") {
      const queue = queues[entry.queue];
      queue.length = Math.max(queue.length, entry.start);
      const removed = queue.splice(entry.start, entry.removed, ...entry.inserted);
      if (!entry.discarded && removed.some(isOurs)) run.inTurn = true;
      for (const input of entry.inserted.filter(isOurs)) reached[indexOf(input)] = "queue";
    } else if (entry.type === "input" && isOurs(entry)) {
      reached[indexOf(entry)] = "model";
    } else if (entry.type === "answer" && run.inTurn) {
      run.answer = entry.text.trim() || run.answer;
    } else if (entry.type === "turnStart") {
      closeTurn(run);
    } else if (entry.type === "turnEnd" && run.inTurn) {
      Object.assign(run, { inTurn: false, ending: entry.ending, detail: entry.detail });
    }
  }
  run.queued = Object.values(queues).flat().filter(isOurs);
  return run;
}
