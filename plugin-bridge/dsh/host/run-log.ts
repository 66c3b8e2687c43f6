/** Reads from a Session's log what became of a run's prompts. */
import type { Ending, Reached } from "../generated/wire.ts";
import type { Message, Queue, Session, SessionEvent, TurnEnd } from "./dsh.ts";
import { eventsOf, textOf, Walk } from "./log.ts";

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

/** The result holds for the log as it stands when the promise resolves. */
export async function readRun(session: Session, prompts: readonly string[]): Promise<RunLog> {
  const [length, events] = [session.seq, [] as SessionEvent[]];
  await new Walk(eventsOf(session)).until((event): boolean => {
    if (matters(event)) events.push(event);
    return event.type === "agent/inbox/spliced" && event.data.inserted.some((it) => idOf(it) === prompts[0]);
  });
  return fold([...events.reverse(), ...eventsOf(session).slice(length)], prompts);
}

function matters({ type }: SessionEvent): boolean {
  return type === "agent/inbox/spliced" || type === "turn/end" || type.endsWith("/message");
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
