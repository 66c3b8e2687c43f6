/** DSH 0.1.0-rc.8: one `apiProxy` for the web API, and a model's stream in the Session's log. */
import { randomUUID } from "node:crypto";
import { type Adapter, type AskListener, type Generation, questionSubject } from "../adapter.ts";
import {
  type Context,
  type Projections,
  type RawEvent,
  type Session,
  type SessionHeader,
  serviceOf,
} from "../dsh.ts";
import { approvalSubject } from "../entries.ts";
import { Log } from "../log.ts";

type Method<T = unknown> = (request: {
  rpcId: string;
  payload: object;
}) => Promise<{ result: { ok: true; value: T } | { ok: false; error: { message: string } } }>;

type Frame = { readonly sessionId: string } & (
  | { readonly type: "approval/requested"; approvalId: string; toolName: string; reason?: string }
  | { readonly type: "approval/resolved"; approvalId: string }
  | { readonly type: "question/requested"; questions: readonly { question: string }[] }
  | { readonly type: "question/resolved"; questionRpcId: string }
);

interface Header extends SessionHeader {
  readonly seedLength?: number;
}

interface LiveSession extends Session {
  /** A fresh copy of the whole log after each append. */
  readonly events: readonly RawEvent[];
  /** The log itself, which is not public. */
  readonly log?: readonly RawEvent[];
}

interface Services {
  apiProxy: {
    sessions: Record<"create" | "rename" | "prompt" | "cancel", Method>;
    workspace: { create: Method<{ workspace: { workspaceId: string } }> };
    events: { mux(request: object, signal: AbortSignal): AsyncIterable<{ rpcId: string; payload: Frame }> };
  };
  sessionPersistence: {
    list(): Promise<Header[]>;
    readFrom(id: string, seq: number): Promise<{ meta: Header; events: RawEvent[] }>;
  };
  sessionProjectionCache: {
    cachedSnapshot(header: SessionHeader): Projections | undefined;
    coldSnapshot(id: string): Promise<Projections>;
  };
}

export const rc8: Generation = {
  needs: [
    ...["create", "rename", "prompt", "cancel"].map((method) => `apiProxy.sessions.${method}`),
    "apiProxy.workspace.create",
    "apiProxy.events.mux",
    "sessionPersistence.readFrom",
  ],
  connect,
};

function connect(ctx: Context): Adapter {
  const get = serviceOf<Services>(ctx);
  return {
    noStep: { kind: "enter", messages: [] },
    noRooms: undefined,
    log: (session) => logOf(session.header, (session as LiveSession).log ?? (session as LiveSession).events),
    unlogged: () => [],
    storedHeaders: () => get("sessionPersistence").list(),
    async storedLog(id): Promise<Log | undefined> {
      try {
        const { meta, events } = await get("sessionPersistence").readFrom(id, 0);
        return logOf(meta, events);
      } catch (error) {
        if (error instanceof Error && error.message === `session "${id}" not found`) return undefined;
        throw error;
      }
    },
    cachedFacts: (header) => get("sessionProjectionCache").cachedSnapshot(header)?.values,
    storedFacts: async (id) => (await get("sessionProjectionCache").coldSnapshot(id)).values,
    createWorkspace: async (path) =>
      (await call(get("apiProxy").workspace.create, { path })).workspace.workspaceId,
    createSession: async (request) => void (await call(get("apiProxy").sessions.create, request)),
    rename: async (sessionId, title) =>
      void (await call(get("apiProxy").sessions.rename, { sessionId, title })),
    async prompt({ session: sessionId, id, text }, mode): Promise<void> {
      await call(get("apiProxy").sessions.prompt, { sessionId, mode, content: [{ type: "text", text }] }, id);
    },
    cancel: async (sessionId) => void (await call(get("apiProxy").sessions.cancel, { sessionId })),
    /** This is the stream that DSH's page reads. It starts by repeating what is pending. */
    async followAsks(listener, signal): Promise<void> {
      const frames = get("apiProxy").events.mux({ rpcId: randomUUID(), payload: {} }, signal);
      for await (const { rpcId, payload } of frames) {
        if (!signal.aborted) report(rpcId, payload, listener);
      }
    },
    close: () => undefined,
  };
}

function logOf(header: Header, events: readonly RawEvent[]): Log {
  return new Log({
    header,
    length: events.length,
    inherited: header.seedLength ?? 0,
    eventAt: (seq) => events[seq],
  });
}

async function call<T>(method: Method<T>, payload: object, rpcId: string = randomUUID()): Promise<T> {
  const { result } = await method({ rpcId, payload });
  if (!result.ok) throw new Error(result.error.message);
  return result.value;
}

function report(rpcId: string, frame: Frame, listener: AskListener): void {
  const session = frame.sessionId;
  if (frame.type === "approval/requested") {
    const subject = approvalSubject(frame.toolName, frame.reason);
    listener.asked({ id: frame.approvalId, session, kind: "approval", subject });
  } else if (frame.type === "question/requested") {
    listener.asked({ id: rpcId, session, kind: "question", subject: questionSubject(frame.questions) });
  } else if (frame.type === "approval/resolved") {
    listener.answered(frame.approvalId);
  } else if (frame.type === "question/resolved") {
    listener.answered(frame.questionRpcId);
  }
}
