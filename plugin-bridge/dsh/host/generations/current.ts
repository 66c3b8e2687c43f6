/** DSH from 0.1.5 on: a controller for each part of the web API, and a model's stream beside the log. */
import { randomUUID } from "node:crypto";
import { type Adapter, type Ask, type AskListener, type Generation, questionSubject } from "../adapter.ts";
import {
  type Context,
  type Facts,
  type Projections,
  type RawEvent,
  type Session,
  type SessionHeader,
  service,
  serviceOf,
} from "../dsh.ts";
import { readEntry } from "../entries.ts";
import { Log } from "../log.ts";
import { type ActiveAttempt, Streams } from "./streams.ts";

interface LiveSession extends Session {
  readonly inheritedEventCount: number;
  eventAt(seq: number): RawEvent | undefined;
}

interface Stored {
  readonly header: SessionHeader;
  readonly inheritedEventCount: number;
  readonly events: readonly RawEvent[];
}

interface ReadHandle extends Omit<Stored, "events"> {
  read(from: number): Promise<Pick<Stored, "events">>;
  close(): Promise<void>;
}

interface Services {
  sessionController: {
    create(request: object): Promise<unknown>;
    rename(request: object): Promise<unknown>;
    prompt(request: object, signal: AbortSignal): Promise<unknown>;
    cancel(request: object): unknown;
    follow(
      request: object,
      signal: AbortSignal,
    ): AsyncIterable<{ assistantStream?: { activeAttempt?: ActiveAttempt } }>;
  };
  workspaceController: { create(request: object): Promise<{ workspace: { workspaceId: string } }> };
  sessionPersistence: {
    list(): Promise<{ header: SessionHeader }[]>;
    stat(id: string): Promise<object | undefined>;
    open(id: string, access: "read"): Promise<ReadHandle>;
  };
  sessionProjectionCache: {
    cachedSnapshot(header: SessionHeader): Projections | undefined;
    coldSnapshot(header: SessionHeader, inherited: number, events: readonly RawEvent[]): Projections;
  };
}

declare module "../dsh.ts" {
  interface Events {
    "user-questions/request"(
      request: { agent?: Agent; questions: readonly { question: string }[] },
      next: () => Promise<unknown>,
    ): Promise<unknown>;
  }
}

export const current: Generation = {
  needs: [
    ...["create", "rename", "prompt", "cancel"].map((method) => `sessionController.${method}`),
    "workspaceController.create",
    "sessionPersistence.stat",
    "sessionPersistence.open",
  ],
  connect,
};

function connect(ctx: Context): Adapter {
  const get = serviceOf<Services>(ctx);
  const streams = new Streams(ctx);
  const asks = collectAsks(ctx);
  for (const session of service(ctx, "sessions").list()) {
    if (service(ctx, "agents").get(session.id)?.status !== "running") continue;
    activeAttempt(get("sessionController"), session.id)
      .then((attempt) => attempt && streams.catchUp(session, attempt))
      .catch((): void => undefined);
  }

  async function read(id: string): Promise<Stored | undefined> {
    if (!(await get("sessionPersistence").stat(id))) return undefined;
    const handle = await get("sessionPersistence").open(id, "read");
    try {
      const { events } = await handle.read(0);
      return { header: handle.header, inheritedEventCount: handle.inheritedEventCount, events };
    } finally {
      await handle.close();
    }
  }

  return {
    // A listener outside ours adds the time to an empty step, which then costs a model call.
    noStep: { kind: "reject" },
    noRooms: "Rooms need DSH 0.1.0-rc.8: the Agent Team Room plugin does not run on this version of DSH",
    log(session): Log {
      const live = session as LiveSession;
      const { header, seq: length, inheritedEventCount: inherited } = live;
      return new Log({ header, length, inherited, eventAt: (seq) => live.eventAt(seq) });
    },
    unlogged: (session) => streams.deltas(session),
    storedHeaders: async () => (await get("sessionPersistence").list()).map(({ header }) => header),
    async storedLog(id): Promise<Log | undefined> {
      const stored = await read(id);
      if (!stored) return undefined;
      const { header, inheritedEventCount: inherited, events } = stored;
      return new Log({ header, length: events.length, inherited, eventAt: (seq) => events[seq] });
    },
    cachedFacts(header): Facts | undefined {
      try {
        return get("sessionProjectionCache").cachedSnapshot(header)?.values;
      } catch {
        // 0.1.5 wants a count that only the log holds.
        return undefined;
      }
    },
    async storedFacts(id): Promise<Facts> {
      const stored = await read(id);
      if (!stored) throw new Error(`Session ${id} does not exist`);
      const { header, inheritedEventCount, events } = stored;
      return get("sessionProjectionCache").coldSnapshot(header, inheritedEventCount, events).values;
    },
    createWorkspace: async (path) =>
      (await get("workspaceController").create({ path })).workspace.workspaceId,
    /** Asked for a Session that has had a turn, DSH would make another under a random id. */
    async createSession(request): Promise<void> {
      const id = request.sessionId;
      const exists = service(ctx, "sessions").get(id) ?? (await get("sessionPersistence").stat(id));
      if (!exists) await get("sessionController").create(request);
      else if ("workspaceId" in request) await attach(ctx, request.workspaceId, id);
    },
    rename: async (sessionId, title) => void (await get("sessionController").rename({ sessionId, title })),
    async prompt({ session: sessionId, id: requestId, text }, mode): Promise<void> {
      const request = { requestId, sessionId, mode, content: [{ type: "text", text }] };
      await get("sessionController").prompt(request, new AbortController().signal);
    },
    cancel: async (sessionId) => void (await get("sessionController").cancel({ sessionId })),
    followAsks: async (listener, signal) => asks.follow(listener, signal),
    close(): void {
      for (const stop of [streams.stop, ...asks.stops]) stop();
    },
  };
}

/** A crash can come between a Session's creation and its entry in the workspace. */
async function attach(ctx: Context, workspaceId: string, session: string): Promise<void> {
  const workspace = service(ctx, "workspaceRegistry")
    .list()
    .find(({ id }) => id === workspaceId);
  if (workspace && !workspace.sessionIds.includes(session)) await workspace.attachSession(session);
}

/** The first frame that a page would get says what has been streamed so far. */
async function activeAttempt(
  controller: Services["sessionController"],
  sessionId: string,
): Promise<ActiveAttempt | undefined> {
  const request = { address: { kind: "session", sessionId }, assistantStream: true, maxMessages: 1 };
  for await (const first of controller.follow(request, new AbortController().signal)) {
    return first.assistantStream?.activeAttempt;
  }
  return undefined;
}

/** DSH cannot be asked what is pending, so this listens from the start. */
function collectAsks(ctx: Context): {
  follow(listener: AskListener, signal: AbortSignal): void;
  stops: (() => void)[];
} {
  const pending = new Map<string, Ask>();
  const listeners = new Set<AskListener>();
  function asked(ask: Ask): void {
    pending.set(ask.id, ask);
    for (const listener of listeners) listener.asked(ask);
  }
  function answered(id: string): void {
    pending.delete(id);
    for (const listener of listeners) listener.answered(id);
  }
  const approvals = ctx.on("session/event", ({ id: session }, event): void => {
    const entry = readEntry(event);
    if (entry.type === "approvalAsked")
      asked({ id: entry.id, session, kind: "approval", subject: entry.subject });
    if (entry.type === "approvalDecided") answered(entry.id);
  });
  const questions = ctx.on(
    "user-questions/request",
    async ({ agent, questions }, next): Promise<unknown> => {
      if (!agent || !Array.isArray(questions)) return next();
      const id = randomUUID();
      asked({ id, session: agent.id, kind: "question", subject: questionSubject(questions) });
      try {
        return await next();
      } finally {
        answered(id);
      }
    },
    { prepend: true },
  );
  return {
    stops: [approvals, questions],
    follow(listener, signal): void {
      for (const ask of pending.values()) listener.asked(ask);
      listeners.add(listener);
      signal.addEventListener("abort", () => listeners.delete(listener));
    },
  };
}
