/** Follows the Sessions that have a run, through the stream that DSH's page reads. It answers nothing. */
import { randomUUID } from "node:crypto";
import { messageOf } from "../errors.ts";
import type { AskKind } from "../generated/wire.ts";
import { type Context, type Logger, service } from "./dsh.ts";

type Frame = { readonly sessionId: string } & (
  | { readonly type: "approval/requested"; approvalId: string; toolName: string; reason?: string }
  | { readonly type: "approval/resolved"; approvalId: string }
  | { readonly type: "question/requested"; questions: readonly { question: string }[] }
  | { readonly type: "question/resolved"; questionRpcId: string }
  | { readonly type: "session/event"; event: { type: string; data: { outcome?: string } } }
);

interface Streams {
  readonly events: {
    mux(request: object, signal: AbortSignal): AsyncIterable<{ rpcId: string; payload: Frame }>;
  };
}

export class RunWatch {
  readonly #ctx: Context;
  readonly #logger: Logger;
  readonly #onChange: (session: string) => void;
  readonly #watched = new Set<string>();
  /** What is pending in any Session, by its id. A new stream starts by repeating these. */
  readonly #asks = new Map<string, { readonly session: string; readonly ask: [AskKind, string] }>();
  /** Open only while something is watched, since it carries every event of every Session. */
  #stream: AbortController | undefined;

  constructor(ctx: Context, logger: Logger, onChange: (session: string) => void) {
    this.#ctx = ctx;
    this.#logger = logger;
    this.#onChange = onChange;
  }

  watch(session: string): void {
    this.#watched.add(session);
    if (this.#stream) return;
    const stream = new AbortController();
    const { events } = service(this.#ctx, "apiProxy") as unknown as Streams;
    const frames = events.mux({ rpcId: randomUUID(), payload: {} }, stream.signal);
    this.#stream = stream;
    const stopListening = this.#ctx.on("agent/status", ({ agent, status }): void => {
      if (status === "idle" && this.#watched.has(agent.id)) this.#onChange(agent.id);
    });
    stream.signal.addEventListener("abort", () => stopListening());
    const follow = async (): Promise<void> => {
      for await (const { rpcId, payload } of frames) if (!stream.signal.aborted) this.#note(rpcId, payload);
    };
    follow().catch((error: unknown): void => this.#logger.warn("%s", messageOf(error)));
  }

  unwatch(session: string): void {
    this.#watched.delete(session);
    if (this.#watched.size === 0) this.close();
  }

  /** The oldest approval or question that waits for the user. */
  ask(session: string): [AskKind, string] | null {
    return [...this.#asks.values()].find((it) => it.session === session)?.ask ?? null;
  }

  close(): void {
    this.#stream?.abort();
    this.#stream = undefined;
    this.#asks.clear();
  }

  #note(rpcId: string, frame: Frame): void {
    const session = frame.sessionId;
    if (frame.type === "approval/requested") {
      const subject = [frame.toolName, frame.reason].filter(Boolean).join(": ");
      this.#asks.set(frame.approvalId, { session, ask: ["approval", subject] });
    } else if (frame.type === "question/requested") {
      const subject = frame.questions.map(({ question }) => question).join(" ");
      this.#asks.set(rpcId, { session, ask: ["question", subject] });
    } else if (frame.type === "approval/resolved") {
      this.#asks.delete(frame.approvalId);
    } else if (frame.type === "question/resolved") {
      this.#asks.delete(frame.questionRpcId);
    } else if (frame.type !== "session/event" || !mayEndRun(frame.event)) {
      return;
    }
    if (this.#watched.has(session)) this.#onChange(session);
  }
}

function mayEndRun({ type, data }: { type: string; data: { outcome?: string } }): boolean {
  return type === "turn/end" || (type === "agent/inbox/spliced" && data.outcome === "canceled");
}
