/** Starts, steers, stops and looks at the runs of MCP clients. */
import { setImmediate as breathe } from "node:timers/promises";
import type { Handlers } from "../engine/peer.ts";
import type { BeginRun, Progress, RunQuery, RunView } from "../generated/wire.ts";
import type { Adapter } from "./adapter.ts";
import { type Agent, type Context, type Logger, service } from "./dsh.ts";
import { type RunLog, readRun } from "./run-log.ts";
import { RunWatch } from "./run-watch.ts";
import type { Sessions } from "./sessions.ts";

declare module "./dsh.ts" {
  interface Services {
    permissionPresets: { set(session: Session, preset: string): void };
    webServer: { readonly port: number };
  }
}

type Methods = Pick<Handlers, "beginRun" | "steerRun" | "lookAtRun" | "stopRun" | "url">;

/**
 * The last call about each Session. It outlives an engine and a reload, so that a new engine's look waits
 * for the old one's prompt.
 */
const lastCalls = new Map<string, Promise<unknown>>();

async function inOrder<T>(session: string, call: () => Promise<T>): Promise<T> {
  const result = (lastCalls.get(session) ?? Promise.resolve()).then(call, call);
  lastCalls.set(session, result);
  try {
    return await result;
  } finally {
    if (lastCalls.get(session) === result) lastCalls.delete(session);
  }
}

export class Runs {
  readonly #ctx: Context;
  readonly #adapter: Adapter;
  readonly #sessions: Sessions;
  readonly #watch: RunWatch;

  constructor(
    ctx: Context,
    adapter: Adapter,
    sessions: Sessions,
    logger: Logger,
    onChange: (session: string) => void,
  ) {
    this.#ctx = ctx;
    this.#adapter = adapter;
    this.#sessions = sessions;
    this.#watch = new RunWatch(adapter, logger, onChange);
  }

  handlers(): Methods {
    return {
      beginRun: (begin) => inOrder(begin.prompt.session, () => this.#begin(begin)),
      steerRun: (prompt) => inOrder(prompt.session, () => this.#adapter.prompt(prompt, "steer")),
      lookAtRun: (query, signal) => inOrder(query.session, () => this.#look(query, signal)),
      stopRun: (query) => inOrder(query.session, () => this.#stop(query)),
      url: () => {
        const port = this.#ctx.get("webServer")?.port;
        return port ? `http://127.0.0.1:${port}` : null;
      },
    };
  }

  close(): void {
    this.#watch.close();
  }

  /** Call it when a turn ends, a queued message is dropped or the Session goes idle. */
  changed(session: string): void {
    this.#watch.changed(session);
  }

  #read({ session, status }: Agent, prompts: readonly string[]): RunLog {
    return readRun(this.#adapter.log(session), status === "idle", prompts);
  }

  async #begin({ prompt, permission, workspace: path, title }: BeginRun): Promise<void> {
    const sessionId = prompt.session;
    if (title !== null) {
      const workspaceId = await this.#adapter.createWorkspace(path);
      await this.#adapter.createSession({ sessionId, workspaceId });
      await this.#adapter.rename(sessionId, title);
    }
    const { session } = await this.#sessions.agent(sessionId);
    service(this.#ctx, "permissionPresets").set(session, permission);
    await this.#adapter.prompt(prompt, "queue");
  }

  /** Loading the Session closes a turn that a crash left open, and starts none. */
  async #look({ session, prompts }: RunQuery, signal: AbortSignal): Promise<RunView> {
    if ((await this.#sessions.list([session])).length === 0) {
      const reached = prompts.map(() => "nothing" as const);
      return { reached, progress: "over", ending: null, detail: null, answer: null, ask: null };
    }
    const agent = await this.#sessions.agent(session);
    signal.throwIfAborted();
    this.#watch.watch(session);
    const maintained = await isMaintained(agent);
    const { reached, queued, inTurn, ending, detail, answer } = this.#read(agent, prompts);
    let progress: Progress = inTurn ? "working" : "over";
    if (!inTurn && queued.length > 0)
      progress = maintained || agent.status === "running" ? "working" : "parked";
    const ask = inTurn ? this.#watch.ask(session) : null;
    if (progress === "over") this.#watch.unwatch(session);
    await service(this.#ctx, "sessions").flush(agent.session);
    return { reached, progress, ending, detail, answer: progress === "working" ? null : answer, ask };
  }

  async #stop({ session, prompts }: RunQuery): Promise<void> {
    const agent = await this.#sessions.agent(session);
    const { queued, inTurn } = this.#read(agent, prompts);
    for (const { id } of queued) agent.inbox.remove(id);
    if (inTurn) await this.#adapter.cancel(session);
  }
}

/** During `/compact` an agent reads as idle, yet it will run what was queued meanwhile. */
async function isMaintained(agent: Agent): Promise<boolean> {
  return agent.status === "idle" && Promise.race([agent.whenIdle().then(() => false), breathe(true)]);
}
