/** From 0.1.5 on, the output in progress is in no log. This keeps it until DSH has logged it or given it up. */
import type { Chunk, Context, Session } from "../dsh.ts";
import { type Delta, readChunk } from "../entries.ts";

/** `index` counts the chunks of an attempt. */
type Frame = { readonly attemptId: string } & (
  | { readonly type: "start" | "end" }
  | { readonly type: "chunk"; readonly index: number; readonly chunk: Chunk }
);

declare module "../dsh.ts" {
  interface Events {
    "agent/assistant-stream"(event: { agent: Agent; frame: Frame }): void;
  }
}

/** An attempt as DSH would describe it to a page that opens in mid-stream. */
export interface ActiveAttempt {
  readonly attemptId: string;
  readonly nextIndex: number;
  readonly stream: readonly { type: string; index: number; texts: readonly string[] }[];
}

interface Attempt {
  readonly id: string;
  deltas: (Delta & { readonly index: number })[];
}

export class Streams {
  readonly stop: () => void;
  /** Each Session's latest attempt. One that has ended has no id. */
  readonly #attempts = new WeakMap<Session, Attempt>();

  constructor(ctx: Context) {
    this.stop = ctx.on("agent/assistant-stream", ({ agent: { session }, frame }): void => {
      if (frame.type !== "chunk") {
        this.#attempts.set(session, { id: frame.type === "start" ? frame.attemptId : "", deltas: [] });
        return;
      }
      const entry = readChunk(frame.chunk);
      if (entry.type === "delta")
        this.#attempt(session, frame.attemptId).deltas.push({ ...entry, index: frame.index });
    });
  }

  deltas(session: Session): readonly Delta[] {
    return this.#attempts.get(session)?.deltas ?? [];
  }

  /** Supplies the start of an attempt that was under way before the plugin was loaded. */
  catchUp(session: Session, { attemptId, nextIndex, stream }: ActiveAttempt): void {
    const attempt = this.#attempt(session, attemptId);
    if (attempt.id !== attemptId) return;
    const earlier = stream
      .filter(({ type }) => type === "text-chunks")
      .map(({ index: block, texts }) => ({ block, text: texts.join(""), index: 0 }));
    attempt.deltas = [...earlier, ...attempt.deltas.filter(({ index }) => index >= nextIndex)];
  }

  #attempt(session: Session, id: string): Attempt {
    const attempt = this.#attempts.get(session) ?? { id, deltas: [] };
    this.#attempts.set(session, attempt);
    return attempt;
  }
}
