/** DSH's connection to its page, and rows for what was done there. */
import { messageOf } from "../errors.ts";
import { type Agent, type CommandResult, type Context, type Invocation, service } from "./dsh.ts";

type Authority = "trusted-host" | "loopback";
type Answer =
  { ok: true; value: unknown } | { ok: false; error: { code: "internal"; message: string; details: object } };
type Endpoints = Readonly<Record<string, (params: never, signal: AbortSignal) => Promise<unknown>>>;

declare module "./dsh.ts" {
  interface Context {
    /** Runs `setup` for as long as the services are there. */
    inject(services: readonly string[], setup: (ctx: Context) => void): unknown;
  }
  interface Commands {
    execute(agent: Agent, line: string, images: readonly never[], signal: AbortSignal): Promise<unknown>;
  }
  interface Services {
    connection: {
      rpc: {
        handle(
          channel: string,
          handler: (endpoint: string, payload: unknown, signal: AbortSignal) => Promise<Answer>,
          options: { authority: Authority },
        ): unknown;
      };
    };
  }
}

/** A request's signal aborts when the page goes away or the row is unloaded. */
export function serveChannel(
  row: Context,
  channel: string,
  authority: Authority,
  endpoints: Endpoints,
): void {
  row.inject(["connection", "webServer"], (ctx: Context): void => {
    const unloaded = new AbortController();
    ctx.effect(() => () => unloaded.abort());
    async function answer(name: string, params: unknown, left: AbortSignal): Promise<Answer> {
      try {
        const endpoint = Object.hasOwn(endpoints, name) && endpoints[name];
        if (!endpoint) throw new Error(`Sideband has no method ${name}; reload the page`);
        const value = await endpoint(params as never, AbortSignal.any([left, unloaded.signal]));
        return { ok: true, value: value ?? null };
      } catch (error) {
        return { ok: false, error: { code: "internal", message: messageOf(error), details: {} } };
      }
    }
    service(ctx, "connection").rpc.handle(channel, answer, { authority });
  });
}

/** The replies of commands that have been carried out already, by the signal that DSH hands on to the handler. */
const replies = new WeakMap<AbortSignal, string>();

/** Gives something that was done in the page the same lasting row as a typed command. */
export async function logCommand(ctx: Context, agent: Agent, line: string, reply: string): Promise<void> {
  const { signal } = new AbortController();
  replies.set(signal, reply);
  await service(ctx, "commands").execute(agent, line, [], signal);
}

/** A handler asks this first: a command that `logCommand` started must not be carried out again. */
export function loggedReply({ signal }: Invocation): Promise<CommandResult> | undefined {
  const text = replies.get(signal);
  return text === undefined ? undefined : Promise.resolve({ kind: "success", text });
}
