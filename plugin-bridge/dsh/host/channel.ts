/** Serves the page's requests, by whichever means this DSH has. */
import { messageOf, Refused } from "../errors.ts";
import { type Context, serviceOf } from "./dsh.ts";

type Authority = "trusted-host" | "loopback";
type Answer = { ok: true; value: unknown } | { ok: false; error: Failure };
interface Failure {
  readonly code: "internal" | "bad-request";
  readonly message: string;
  readonly details: object;
}
type Endpoints = Readonly<Record<string, (params: never, signal: AbortSignal) => Promise<unknown>>>;
type Handler = (endpoint: string, payload: unknown, signal: AbortSignal) => Promise<Answer>;

interface Route {
  readonly path: string;
  readonly methods: readonly string[];
  readonly requestBody: "buffered";
  fetch(request: Request): Promise<Response>;
}

interface Connection {
  /** From 0.1.5 on. DSH has signed the caller in before a route runs. */
  readonly fetch?: { register(route: Route): unknown };
  /** Where there is `fetch`, this ignores the authority. */
  readonly rpc: { handle(channel: string, handler: Handler, options: { authority: Authority }): unknown };
}

const LOOPBACK_HOST = /^(localhost|\[::1\]|127(\.\d{1,3}){3})(:\d+)?$/i;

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
    const answer: Handler = async (name, params, left) => {
      try {
        const endpoint = Object.hasOwn(endpoints, name) && endpoints[name];
        if (!endpoint) throw new Error(`Sideband has no method ${name}; reload the page`);
        const value = await endpoint(params as never, AbortSignal.any([left, unloaded.signal]));
        return { ok: true, value: value ?? null };
      } catch (error) {
        return { ok: false, error: failure(error) };
      }
    };
    const connection = serviceOf<{ connection: Connection }>(ctx)("connection");
    if (!connection.fetch) return void connection.rpc.handle(channel, answer, { authority });
    for (const name of Object.keys(endpoints)) {
      connection.fetch.register({
        path: `/api${channel}/${name}`,
        methods: ["POST"],
        requestBody: "buffered",
        fetch: (request) => respond(request, name, authority, answer),
      });
    }
  });
}

/** DSH 0.1 passes details on only for a bad request, and only as its list of issues. */
function failure(error: unknown): Failure {
  const message = messageOf(error);
  if (error instanceof Refused && error.data) {
    return { code: "bad-request", message, details: { issues: [error.data] } };
  }
  return { code: "internal", message, details: {} };
}

async function respond(
  request: Request,
  name: string,
  authority: Authority,
  answer: Handler,
): Promise<Response> {
  if (authority === "loopback" && !isLocal(request)) return new Response("forbidden", { status: 403 });
  const call = (await request.json().catch(() => null)) as { rpcId?: string; payload?: unknown } | null;
  if (!call?.rpcId) return new Response("the body is not a request", { status: 400 });
  const result = await answer(name, call.payload, request.signal);
  return Response.json({ type: "server-response", rpcId: call.rpcId, result });
}

/** The page was opened at this machine's own address, and no proxy passed the request on. */
function isLocal({ headers }: Request): boolean {
  const proxied = headers.has("forwarded") || headers.has("x-forwarded-for");
  return LOOPBACK_HOST.test(headers.get("host") ?? "") && !proxied;
}
