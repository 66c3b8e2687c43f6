/**
 * Looks for capsules in a Session's log, and tells the engine when another look is worth its while.
 *
 * The evidence comes from DSH's state alone, so it holds across restarts of the engine and reloads of the plugin.
 */
import type { Evidence, RecordQuery } from "../generated/wire.ts";
import type { Adapter } from "./adapter.ts";
import { type Context, service } from "./dsh.ts";
import { readInput } from "./entries.ts";
import { gather, NO_SESSION, replayInbox, type View } from "./evidence.ts";

export class Records {
  readonly #ctx: Context;
  readonly #adapter: Adapter;
  readonly #onChange: (session: string) => void;
  /** Sessions whose next change the engine must hear of. */
  readonly #watched = new Set<string>();
  /** The looks under way, which a change makes stale. */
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

  async look(query: RecordQuery): Promise<Evidence> {
    const look = { session: query.conversation, stale: false };
    this.#looking.add(look);
    try {
      const evidence = await this.#look(query);
      if (evidence.logged.length === query.jobs.length) return evidence;
      const mayChange = evidence.queued.length > 0 || (evidence.busy && !evidence.attemptEnded);
      if (!mayChange) return evidence;
      if (look.stale) return await this.look(query);
      this.watch(query.conversation);
      return evidence;
    } finally {
      this.#looking.delete(look);
    }
  }

  async #look(query: RecordQuery): Promise<Evidence> {
    const store = service(this.#ctx, "sessions");
    const session = store.get(query.conversation);
    if (session) {
      // All that the answer rests on is fixed before the flush starts, so the flush covers it.
      const agent = service(this.#ctx, "agents").get(session.id);
      const queued = agent ? [...agent.inbox.nextTurn, ...agent.inbox.nextStep].map(readInput) : [];
      const view: View = { log: this.#adapter.log(session), running: agent?.status === "running", queued };
      await store.flush(session);
      return gather(view, query);
    }
    const log = await this.#adapter.storedLog(query.conversation);
    // Loaded meanwhile: a message may have left the queue that was read.
    if (store.get(query.conversation)) return this.#look(query);
    if (!log) return NO_SESSION;
    const queued = query.sought.kind === "relayed" ? replayInbox(log) : [];
    return gather({ log, running: false, queued }, query);
  }
}
