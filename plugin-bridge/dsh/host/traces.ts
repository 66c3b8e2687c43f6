/**
 * Tells from a Session's log whether a capsule arrived, may still arrive, or never will.
 *
 * The answers come from DSH's state alone, so they hold across restarts of the engine and reloads of the plugin.
 */
import type { Trace, TraceQuery } from "../generated/wire.ts";
import type { Adapter } from "./adapter.ts";
import { type Context, service } from "./dsh.ts";
import { readInput } from "./entries.ts";
import { type Evidence, gather, NO_SESSION, replayInbox, type View } from "./evidence.ts";

/** A log that is not understood may hold the capsule, so it never proves that the capsule is absent. */
function conclude({ logged, queued, busy, attemptEnded, doubt }: Evidence): Trace | "unknown" {
  if (logged) return "present";
  if (queued || (busy && !attemptEnded)) return "pending";
  return doubt === undefined ? "absent" : "unknown";
}

export class Traces {
  readonly #ctx: Context;
  readonly #adapter: Adapter;
  readonly #onChange: (session: string) => void;
  /** Sessions whose next change the engine must hear of. */
  readonly #watched = new Set<string>();
  /** The traces under way, which a change makes stale. */
  readonly #looking = new Set<{ readonly session: string; stale: boolean }>();

  constructor(ctx: Context, adapter: Adapter, onChange: (session: string) => void) {
    this.#ctx = ctx;
    this.#adapter = adapter;
    this.#onChange = onChange;
  }

  watch(session: string): void {
    this.#watched.add(session);
  }

  watches(session: string): boolean {
    return this.#watched.has(session);
  }

  /** Call it when a message is logged, a turn ends, a queued message is dropped or the Session is unloaded. */
  changed(session: string): void {
    for (const look of this.#looking) look.stale ||= look.session === session;
    if (this.#watched.delete(session)) this.#onChange(session);
  }

  /** Rejects if the answer is unknown, which keeps a claim open. */
  async trace(query: TraceQuery): Promise<Trace[]> {
    const look = { session: query.session, stale: false };
    this.#looking.add(look);
    try {
      const traces = (await this.#look(query)).map((evidence): Trace => {
        const trace = conclude(evidence);
        if (trace !== "unknown") return trace;
        throw new Error(`the log of Session ${query.session} is not understood: ${evidence.doubt}`);
      });
      if (!traces.includes("pending")) return traces;
      if (look.stale) return await this.trace(query);
      this.watch(query.session);
      return traces;
    } finally {
      this.#looking.delete(look);
    }
  }

  async #look(query: TraceQuery): Promise<Evidence[]> {
    const store = service(this.#ctx, "sessions");
    const session = store.get(query.session);
    if (session) {
      // All that the answer rests on is fixed before the flush starts, so the flush covers it.
      const agent = service(this.#ctx, "agents").get(session.id);
      const queued = agent ? [...agent.inbox.nextTurn, ...agent.inbox.nextStep].map(readInput) : [];
      const view: View = { log: this.#adapter.log(session), running: agent?.status === "running", queued };
      await store.flush(session);
      return gather(view, query);
    }
    const log = await this.#adapter.storedLog(query.session);
    // Loaded meanwhile: a message may have left the queue that was read.
    if (store.get(query.session)) return this.#look(query);
    if (!log) return query.jobs.map(() => NO_SESSION);
    const queued = query.sought.kind === "relayed" ? replayInbox(log) : [];
    return gather({ log, running: false, queued }, query);
  }
}
