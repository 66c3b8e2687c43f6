/** Ties DSH to the engine: the methods that the engine calls, and the events that it must hear of. */
import { randomUUID } from "node:crypto";
import type { Engine } from "../engine/engine.ts";
import type { Handlers } from "../engine/peer.ts";
import { messageOf } from "../errors.ts";
import type { Ending } from "../generated/wire.ts";
import type { Adapter } from "./adapter.ts";
import { sessionAddress } from "./address.ts";
import type { Breaker } from "./breaker.ts";
import type { Conversation } from "./conversation.ts";
import { type Agent, type Context, type Events, type Logger, type Session, service } from "./dsh.ts";
import { type Entry, type Input, readEntry } from "./entries.ts";
import { Mail } from "./mail.ts";
import { complete, defaultRoute } from "./model.ts";
import { Records } from "./records.ts";
import { listRooms, roomsQuiet, sendToMember } from "./rooms.ts";
import { Runs } from "./runs.ts";
import { Sessions } from "./sessions.ts";
import { isPlaceholderId, Wakes } from "./wakes.ts";

/** A frozen conversation, as a request names it to the engine. */
export interface Capture {
  readonly id: string;
  readonly boundary: number;
}

export class Host {
  readonly sessions: Sessions;
  readonly #ctx: Context;
  readonly #adapter: Adapter;
  readonly #breaker: Breaker;
  readonly #logger: Logger;
  readonly #records: Records;
  readonly #wakes: Wakes;
  readonly #mail: Mail;
  readonly #runs: Runs;
  readonly #captures = new Map<string, Conversation>();
  /** Those that the engine asked for itself. They last until it closes them, or as long as its connection. */
  readonly #opened = new Map<string, Conversation>();
  readonly #listeners: (() => void)[];
  #closed = false;

  constructor(ctx: Context, adapter: Adapter, breaker: Breaker, engine: Engine, logger: Logger) {
    this.#ctx = ctx;
    this.#adapter = adapter;
    this.#breaker = breaker;
    this.#logger = logger;
    const sessionsGone = (): void => engine.notify("conversationsChanged", { host: "dsh" });
    this.sessions = new Sessions(ctx, adapter, breaker, sessionsGone);
    this.#records = new Records(ctx, adapter, (session) =>
      engine.notify("recordChanged", { conversation: sessionAddress(session) }),
    );
    this.#wakes = new Wakes(ctx, {
      breaker,
      load: (session) => this.sessions.agent(session),
      onDropped: (session) => engine.notify("wakeDropped", { conversation: sessionAddress(session) }),
      later: (task) => this.#later(task),
    });
    this.#mail = new Mail({ engine, adapter, breaker, wakes: this.#wakes, records: this.#records, logger });
    this.#runs = new Runs(ctx, adapter, this.sessions, logger, (session) =>
      engine.notify("runChanged", { session }),
    );
    this.#listeners = [
      ctx.on("agent/pre-step", (step, next) => this.#mail.beforeStep(step, next), { prepend: true }),
      this.#listen("agent/created", ({ agent }) => this.#wakes.onLoaded(agent)),
      this.#listen("agent/status", ({ agent, status }) => status === "idle" && this.#onIdle(agent)),
      this.#listen("agent/inbox/discarded", ({ agent, message }) => {
        this.#wakes.onDiscarded(agent, message);
        this.#records.changed(agent.id);
        this.#runs.changed(agent.id);
      }),
      this.#listen("session/event", (session, event) => this.#onEntry(session, readEntry(event))),
      // DSH updates its own list of archived Sessions only after this event.
      this.#listen("domain/changed", () => this.#later(() => this.sessions.archiveGrew() && sessionsGone())),
      this.#listen("session/disposed", (session) => {
        this.sessions.unloaded(session);
        this.#records.changed(session.id);
      }),
    ];
    // A page that was left open may have loaded its Session while DSH was still starting.
    for (const { id } of service(ctx, "sessions").list()) {
      const agent = service(ctx, "agents").get(id);
      if (agent) this.#contain(() => this.#wakes.onLoaded(agent));
    }
  }

  /** The methods for a new connection to the engine, which will say afresh who has mail. */
  handlers(): Handlers {
    const { sessions } = this;
    const ctx = this.#ctx;
    const { waiting } = this.#mail;
    waiting.clear();
    this.#opened.clear();
    return {
      conversations: ({ ids }) => sessions.list(ids),
      create: (session) => sessions.create(session),
      workspaces: () => sessions.workspaces(),
      permission: ({ conversation }) => sessions.permission(conversation),
      setMail: (mail) =>
        void (mail.waiting ? waiting.add(mail.conversation) : waiting.delete(mail.conversation)),
      setWake: (wake) => this.#wakes.set(wake),
      trace: ({ line }) => this.#logger[/\b(WARN|ERROR)\b/.test(line) ? "warn" : "info"]("%s", line),
      look: async (query) => {
        if (query.sought.kind === "relayed") await roomsQuiet();
        return this.#records.look(query);
      },
      rooms: ({ leader }) => {
        if (this.#adapter.noRooms) throw new Error(this.#adapter.noRooms);
        return listRooms(ctx, sessions, leader);
      },
      sendToMember: (message) => sendToMember(ctx, sessions, message),
      readConversation: ({ capture, span }) => this.#conversation(capture).read(span),
      countConversation: ({ capture, span }) => this.#conversation(capture).count(span),
      readWork: ({ capture, span }) => this.#conversation(capture).work(span),
      openConversation: async ({ conversation: session }, signal) => {
        this.#breaker.check();
        const { source, conversation } = await sessions.open(session);
        signal.throwIfAborted();
        const capture = randomUUID();
        this.#opened.set(capture, conversation);
        return { source, capture, boundary: conversation.boundary };
      },
      closeConversation: ({ capture }) => void this.#opened.delete(capture),
      defaultModel: () => defaultRoute(ctx),
      complete: ({ model, request }, signal) => complete(ctx, model, request, signal),
      ...this.#runs.handlers(),
    };
  }

  /** Freezes a Session's conversation before it returns. The engine can read it until `use` settles. */
  async freeze<T>(session: Session, use: (capture: Capture) => Promise<T>): Promise<T> {
    const id = randomUUID();
    const conversation = this.sessions.freeze(session);
    this.#captures.set(id, conversation);
    try {
      return await use({ id, boundary: conversation.boundary });
    } finally {
      this.#captures.delete(id);
    }
  }

  close(): void {
    this.#closed = true;
    for (const remove of this.#listeners) remove();
    this.#runs.close();
    this.#adapter.close();
    this.#contain(() => this.#wakes.close());
  }

  #listen<K extends keyof Events>(name: K, listener: Events[K]): () => void {
    const contained = (...args: unknown[]): void =>
      this.#contain(() => Reflect.apply(listener, undefined, args));
    return this.#ctx.on(name, contained as Events[K]);
  }

  #onEntry(session: Session, entry: Entry): void {
    const added = entry.type === "inbox" ? entry.inserted : entry.type === "input" ? [entry] : [];
    // Not from inside DSH's append, whose other listeners have yet to hear of the event.
    if (added.some(isOurs)) queueMicrotask(() => void this.#breaker.afterAdding(session));
    if (entry.type === "turnEnd") this.#afterTurn(session.id, entry.ending);
    else if (entry.type === "turnStart") this.#mail.turnStarted(session.id);
    else if (entry.type === "stepStart") this.#mail.stepStarted(session.id);
    else if (entry.type === "input" || entry.type === "answer") this.#records.changed(session.id);
  }

  #afterTurn(session: string, ending: Ending): void {
    this.#mail.afterTurn(session, ending);
    this.#records.changed(session);
    this.#runs.changed(session);
  }

  /** Before 0.2, DSH logs no end for a turn that the user stops while its model request waits for the first byte. */
  #onIdle(agent: Agent): void {
    const unended = this.#adapter.log(agent.session).latest("turnStart", "turnEnd") === "turnStart";
    if (unended) this.#afterTurn(agent.id, "stopped");
    else this.#runs.changed(agent.id);
    this.#wakes.onIdle(agent);
  }

  #conversation(capture: string): Conversation {
    const conversation = this.#captures.get(capture) ?? this.#opened.get(capture);
    if (!conversation) throw new Error("the command that captured this conversation has ended");
    return conversation;
  }

  /** Runs `task` after DSH's current event, unless the plugin has been unloaded by then. */
  #later(task: () => void): void {
    setImmediate(() => this.#closed || this.#contain(task));
  }

  /** An exception would fail DSH's own work, or, from a timer, end its process. */
  #contain(task: () => void): void {
    try {
      task();
    } catch (error) {
      this.#logger.warn("%s", messageOf(error));
    }
  }
}

/** A capsule has its job's id. */
function isOurs({ id }: Input): boolean {
  return id.startsWith("sb-") || isPlaceholderId(id);
}
