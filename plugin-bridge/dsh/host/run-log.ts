/** Reads from a Session's log what became of a run's prompts. */
import type { Ending, Reached } from "../generated/wire.ts";
import type { Agent, Message, Queue, SessionEvent, TurnEnd } from "./dsh.ts";
import { eventsOf, textOf } from "./log.ts";

export interface RunLog {
  readonly reached: Reached[];
  /** The run's messages that are still in DSH's inbox. */
  queued: Message[];
  /** A turn has taken one of them, and has not ended. */
  inTurn: boolean;
  ending: Ending | null;
  detail: string | null;
  answer: string | null;
}

const ENDINGS: Readonly<Record<string, Ending>> = {
  completed: "completed",
  "max-tokens": "tokenLimit",
  blocked: "blocked",
  interrupted: "interrupted",
  "aborted user": "stopped",
  "aborted hook": "blocked",
  "aborted disposed": "interrupted",
};

/** Synchronous, so that the result still holds when the caller acts on it. */
export function readRun({ session, status }: Agent, prompts: readonly string[]): RunLog {
  const events = eventsOf(session);
  const queuesTask = ({ type, data }: SessionEvent): boolean =>
    type === "agent/inbox/spliced" && data.inserted.some((message) => idOf(message) === prompts[0]);
  const start = events.findLastIndex(queuesTask);
  const log = fold(start < 0 ? [] : events.slice(start), prompts);
  if (status === "idle") closeTurn(log);
  return log;
}

/** DSH logs no end for a turn that is stopped while its model request waits for the first byte. */
function closeTurn(log: RunLog): void {
  if (log.inTurn) Object.assign(log, { inTurn: false, ending: "stopped", detail: null });
}

/** DSH keeps the id of the request that brought a prompt. */
function idOf(message: Message | undefined): string {
  return (message?.source as { rpcId?: string } | undefined)?.rpcId ?? "";
}

function fold(events: readonly SessionEvent[], prompts: readonly string[]): RunLog {
  const reached = prompts.map((): Reached => "nothing");
  const log: RunLog = { reached, queued: [], inTurn: false, ending: null, detail: null, answer: null };
  const isOurs = (message: Message | undefined): message is Message => prompts.includes(idOf(message));
  // What was queued before the task is not known, and stands as gaps.
  const queues: Record<Queue, (Message | undefined)[]> = { "next-turn": [], "next-step": [] };
  for (const { type, data, surfaceOp } of events) {
    if (type === "agent/inbox/spliced") {
      const queue = queues[data.target];
      queue.length = Math.max(queue.length, data.start);
      const removed = queue.splice(data.start, data.removedCount ?? 0, ...data.inserted);
      if (!data.outcome && removed.some(isOurs)) log.inTurn = true;
      for (const message of data.inserted.filter(isOurs)) reached[prompts.indexOf(idOf(message))] = "queue";
    } else if (type === "user/message" && isOurs(data)) {
      reached[prompts.indexOf(idOf(data))] = "model";
    } else if (type === "assistant/message" && log.inTurn && surfaceOp === "append") {
      log.answer = textOf(data.message).trim() || log.answer;
    } else if (type === "turn/start") {
      closeTurn(log);
    } else if (type === "turn/end" && log.inTurn) {
      const { kind, reason, error } = data.reason as TurnEnd & { error?: { message: string } };
      log.ending = ENDINGS[reason ? `${kind} ${reason.kind}` : kind] ?? "error";
      log.detail = error?.message ?? null;
      log.inTurn = false;
    }
  }
  log.queued = Object.values(queues).flat().filter(isOurs);
  return log;
}
