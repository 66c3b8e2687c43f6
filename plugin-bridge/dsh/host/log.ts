/** Reads a Session's log without copying it and without holding up DSH. */
import { setImmediate as breathe } from "node:timers/promises";
import type { Message, Session, SessionEvent } from "./dsh.ts";

/** Events to look at before other work gets its turn: well under a millisecond. */
const SLICE = 2_000;

/** A Session's events, indexed by `seq`. Later ones may be appended, and none ever changes. */
export function eventsOf(session: Session): readonly SessionEvent[] {
  return session.log ?? session.events;
}

/** A walk from the newest event to the oldest. It steps over the stream chunks of finished messages. */
export class Walk {
  readonly #events: readonly SessionEvent[];
  readonly #first: number;
  #next: number;

  /** Covers the events from index `first` up to the present end of `events`. */
  constructor(events: readonly SessionEvent[], first = 0) {
    this.#events = events;
    this.#first = first;
    this.#next = events.length - 1;
  }

  /** Goes on until `visit` returns true. Resolves to false if the events ran out first. */
  async until(visit: (event: SessionEvent) => boolean): Promise<boolean> {
    for (let visited = 1; this.#next >= this.#first; visited++) {
      const event = this.#events[this.#next--] as SessionEvent;
      if (event.type === "assistant/message" && event.surfaceOp === "append") {
        this.#next -= event.seq - (event.sourceEventSeqs?.[0] ?? event.seq);
      }
      if (visit(event)) return true;
      if (visited % SLICE === 0) await breathe();
    }
    return false;
  }
}

/** A message's text blocks, without its reasoning, tool calls and attachments. */
export function textOf(message: Message): string {
  return message.content
    .flatMap((block) => (block.type === "text" && block.text ? [block.text] : []))
    .join("\n");
}

/** A message from this plugin. Later versions of DSH refuse a log whose source has any further key. */
export function pluginMessage(id: string, text: string, summary: string): Message {
  const source = { kind: "plugin", plugin: "sideband", form: "notice", summary };
  return { id, role: "user", content: [{ type: "text", text }], source };
}
