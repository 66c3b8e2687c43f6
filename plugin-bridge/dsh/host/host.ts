/** Ties DSH to the engine: the methods that the engine calls, and the events that it must hear of. */
import { randomUUID } from "node:crypto";
import type { Engine } from "../engine/engine.ts";
import type { Handlers } from "../engine/peer.ts";
import { messageOf } from "../errors.ts";
import { Conversation } from "./conversation.ts";
import { type Agent, type Context, type Logger, type Session, type SessionEvent, service } from "./dsh.ts";
import { eventsOf } from "./log.ts";
import { Mail } from "./mail.ts";
import { complete, defaultRoute } from "./model.ts";
import { listRooms, roomsQuiet, sendToMember } from "./rooms.ts";
import { Runs } from "./runs.ts";
import { Sessions } from "./sessions.ts";
import { Traces } from "./traces.ts";
import { Wakes } from "./wakes.ts";

/** A frozen conversation, as a request names it to the engine. */
export interface Capture {
  readonly id: string;
  readonly boundary: number;
}

export class Host {
  readonly sessions: Sessions;
  readonly #ctx: Context;
  readonly #logger: Logger;
  readonly #traces: Traces;
  readonly #wakes: Wakes;
  readonly #mail: Mail;
  readonly #runs: Runs;
  readonly #captures = new Map<string, Conversation>();
  readonly #listeners: (() => void)[];
  #closed = false;

  constructor(ctx: Context, engine: Engine, logger: Logger) {
    this.#ctx = ctx;
    this.#logger = logger;
    this.sessions = new Sessions(ctx);
    this.#traces = new Traces(ctx, this.sessions, (session) => engine.notify("settle", { session }));
    this.#wakes = new Wakes(ctx, {
      load: (session) => this.sessions.agent(session),
      onDropped: (session) => engine.notify("wakeDropped", { session }),
      later: (task) => setImmediate(() => this.#closed || this.#contain(task)),
    });
    this.#mail = new Mail(engine, this.#wakes, this.#traces, logger);
    this.#runs = new Runs(ctx, this.sessions, logger, (session) => engine.notify("runChanged", { session }));
    this.#listeners = [
      ctx.on("agent/pre-step", (step, next) => this.#mail.beforeStep(step, next), { prepend: true }),
      ctx.on("agent/created", ({ agent }) => this.#contain(() => this.#wakes.onLoaded(agent))),
      ctx.on("agent/status", ({ agent, status }) => status === "idle" && this.#onIdle(agent)),
      ctx.on("agent/inbox/discarded", ({ agent, message }) => {
        this.#wakes.onDiscarded(agent, message);
        this.#traces.changed(agent.id);
      }),
      ctx.on("session/event", (session, event) => this.#onEvent(session, event)),
      ctx.on("session/disposed", (session) => {
        this.sessions.unloaded(session);
        this.#traces.changed(session.id);
      }),
    ];
  }

  /** The methods for a new engine process, which will say afresh who has mail. */
  handlers(): Handlers {
    const { sessions } = this;
    const ctx = this.#ctx;
    const { waiting } = this.#mail;
    waiting.clear();
    return {
      sessions: ({ ids }) => sessions.list(ids),
      createSession: (session) => sessions.create(session),
      workspaces: () => sessions.workspaces(),
      permission: ({ session }) => sessions.permission(session),
      setMail: (mail) => void (mail.waiting ? waiting.add(mail.session) : waiting.delete(mail.session)),
      setWake: (wake) => this.#wakes.set(wake),
      trace: async (query) => {
        if (query.sought.kind === "relayed") await roomsQuiet();
        return this.#traces.trace(query);
      },
      rooms: ({ leader }) => listRooms(ctx, sessions, leader),
      sendToMember: (message) => sendToMember(ctx, sessions, message),
      readConversation: ({ capture, span }) => this.#conversation(capture).read(span),
      countConversation: ({ capture, span }) => this.#conversation(capture).count(span),
      defaultRoute: () => defaultRoute(ctx),
      complete: ({ model, request }, signal) => complete(ctx, model, request, signal),
      ...this.#runs.handlers(),
    };
  }

  /** Freezes a Session's conversation before it returns. The engine can read it until `use` settles. */
  async freeze<T>(session: Session, use: (capture: Capture) => Promise<T>): Promise<T> {
    const [id, conversation] = [randomUUID(), new Conversation(session)];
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
    this.#contain(() => this.#wakes.close());
  }

  #onEvent({ id }: Session, event: SessionEvent): void {
    if (event.type !== "step/start" && event.type !== "turn/end") return;
    if (event.type === "turn/end") this.#mail.afterTurn(id, event.data.reason);
    this.#traces.changed(id);
  }

  /** DSH logs no end for a turn that the user stops while its model request waits for the first byte. */
  #onIdle(agent: Agent): void {
    if (eventsOf(agent.session).findLast(({ type }) => type.startsWith("turn/"))?.type === "turn/start") {
      this.#mail.afterTurn(agent.id, { kind: "aborted", reason: { kind: "user" } });
      this.#traces.changed(agent.id);
    }
    this.#wakes.onIdle(agent);
  }

  #conversation(capture: string): Conversation {
    const conversation = this.#captures.get(capture);
    if (!conversation) throw new Error("the command that captured this conversation has ended");
    return conversation;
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

export function dshHome(ctx: Context): string {
  return service(ctx, "dshHomePath")();
}

/** Resolves once every row has loaded or failed: the model adapters, the Room plugin and our other row. */
export async function rowsLoaded(ctx: Context): Promise<void> {
  await ctx
    .get("loader")
    ?.await()
    .catch((): void => undefined);
}
