/**
 * Tells from a Session's log whether a capsule arrived, may still arrive, or never will.
 *
 * The answers come from DSH's state alone, so they hold across restarts of the engine and reloads of the plugin.
 */
import type { Trace, TraceQuery } from "../generated/wire.ts";
import { type Agent, type Context, type Message, type Queue, type SessionEvent, service } from "./dsh.ts";
import { eventsOf, textOf, Walk } from "./log.ts";
import type { Sessions } from "./sessions.ts";

/** A Session at one moment. */
interface View {
  readonly events: readonly SessionEvent[];
  /** A step has taken messages that it has yet to log or to drop. */
  readonly entering: boolean;
  queued(): readonly Message[];
}

export class Traces {
  readonly #ctx: Context;
  readonly #sessions: Sessions;
  readonly #onChange: (session: string) => void;
  /** Sessions whose next change the engine must hear of. */
  readonly #watched = new Set<string>();
  /** The traces under way, which a change makes stale. */
  readonly #looking = new Set<{ readonly session: string; stale: boolean }>();

  constructor(ctx: Context, sessions: Sessions, onChange: (session: string) => void) {
    this.#ctx = ctx;
    this.#sessions = sessions;
    this.#onChange = onChange;
  }

  watch(session: string): void {
    this.#watched.add(session);
  }

  watches(session: string): boolean {
    return this.#watched.has(session);
  }

  /** Call it when a step starts, a turn ends, a queued message is dropped or the Session is unloaded. */
  changed(session: string): void {
    for (const look of this.#looking) look.stale ||= look.session === session;
    if (this.#watched.delete(session)) this.#onChange(session);
  }

  async trace(query: TraceQuery): Promise<Trace[]> {
    const look = { session: query.session, stale: false };
    this.#looking.add(look);
    try {
      const traces = await this.#look(query);
      if (!traces.includes("pending")) return traces;
      if (look.stale) return await this.trace(query);
      this.watch(query.session);
      return traces;
    } finally {
      this.#looking.delete(look);
    }
  }

  async #look({ session: id, sought, jobs }: TraceQuery): Promise<Trace[]> {
    const store = service(this.#ctx, "sessions");
    const session = store.get(id);
    const view = session
      ? liveView(eventsOf(session), service(this.#ctx, "agents").get(id))
      : await this.#storedView(id);
    // Loaded meanwhile: a message may have left the queue that was read.
    if (store.get(id) !== session) return this.#look({ session: id, sought, jobs });

    // All that the answer rests on is fixed before the flush starts, so the flush covers it.
    const claimed = sought.kind === "claimed";
    const carries = claimed ? hasId : relays;
    const queued = claimed ? [] : view.queued();
    const walk = new Walk(view.events, claimed ? sought.position : 0);
    let open = view.entering && (!claimed || sought.position <= view.events.length);
    if (session) await store.flush(session);

    const missing = new Set(jobs);
    await walk.until((event): boolean => {
      // A claim is for one step: any later start or end is past it.
      if (claimed && (event.type === "step/start" || event.type === "turn/end")) open = false;
      if (event.type !== "user/message") return false;
      for (const job of missing) if (carries(event.data, job)) missing.delete(job);
      return missing.size === 0;
    });
    return jobs.map((job): Trace => {
      if (!missing.has(job)) return "present";
      return open || queued.some((message) => carries(message, job)) ? "pending" : "absent";
    });
  }

  async #storedView(id: string): Promise<View> {
    const { events = [], meta } = (await this.#sessions.stored(id)) ?? {};
    return {
      events,
      entering: false,
      queued: (): Message[] => replayInbox(events.slice(meta?.seedLength ?? 0)),
    };
  }
}

function liveView(events: readonly SessionEvent[], agent: Agent | undefined): View {
  return {
    events,
    entering: agent?.status === "running" && betweenSteps(events),
    queued: (): Message[] => (agent ? [...agent.inbox.nextTurn, ...agent.inbox.nextStep] : []),
  };
}

/** Whether the newest sign of a turn's progress is that it, or its next step, is about to start. */
function betweenSteps(events: readonly SessionEvent[]): boolean {
  const last = events.findLast(({ type }) => /^(turn|step|assistant)\//.test(type));
  return last?.type === "turn/start" || last?.type === "step/end";
}

/** What DSH will find in the inbox when it loads this log. */
function replayInbox(events: readonly SessionEvent[]): Message[] {
  const queues: Record<Queue, Message[]> = { "next-turn": [], "next-step": [] };
  for (const { type, data } of events) {
    if (type === "agent/inbox/spliced")
      queues[data.target].splice(data.start, data.removedCount ?? 0, ...data.inserted);
  }
  return Object.values(queues).flat();
}

function hasId(message: Message, job: string): boolean {
  return message.id === job;
}

function relays(message: Message, job: string): boolean {
  return message.source.kind === "coordinator" && textOf(message).includes(`\nSideband job: ${job}\n`);
}
