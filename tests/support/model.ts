/** A scripted model server on loopback: the only stand-in in these tests. */
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { chatCompletions, messagesApi, type Protocol, responsesApi } from "./protocols.ts";
import { until } from "./wait.ts";

export interface Request {
  /** An agent's turn, a Sideband summary, or one of a host's own side calls. */
  kind: "turn" | "summary" | "title" | "compaction";
  /** The conversation that the host says the request belongs to. */
  session?: string;
  messages: { role: string; text: string }[];
  /** Every message's text, joined. */
  text: string;
  /** The newest text that is not DSH's own context: a prompt, a capsule or a tool's result. */
  last: string;
  body: Record<string, unknown>;
  headers: Record<string, string>;
  /** The client hung up before the answer ended. */
  aborted: boolean;
}

export interface Reply {
  reasoning?: string;
  /** An array is streamed piece by piece. */
  text?: string | string[];
  /** Codex has an MCP server's tools in a namespace. */
  tool?: { name: string; arguments: object; namespace?: string };
  /** After `text`, the stream stays open until this resolves, then sends `rest`. */
  hold?: Promise<unknown>;
  rest?: string;
  /** As chat completions name it; `null` sends none. */
  finish?: string | null;
  /** Drops the connection in place of finishing. */
  cut?: boolean;
  /** Answers with this HTTP error in place of a stream. */
  status?: number;
  /** Its message, or the whole `error` object. */
  error?: string | object;
  headers?: Record<string, string>;
}

/** A request's kind, or a test of it. */
export type Match = Request["kind"] | ((request: Request) => boolean);
export type Script = string | Reply | ((request: Request) => string | Reply | Promise<string | Reply>);

/** By the last part of a request's path. */
const PROTOCOLS = { completions: chatCompletions, messages: messagesApi, responses: responsesApi };

const matches = (match: Match, request: Request) =>
  typeof match === "string" ? request.kind === match : match(request);

/** The turns of one Session, and, with `text`, only those that answer a message containing it. */
export const turnOf =
  (session: string, text = "") =>
  (request: Request) =>
    request.kind === "turn" && request.session === session && request.last.includes(text);

/** The Sideband capsules in a request, oldest first. */
export const capsules = (request: Request) =>
  request.messages
    .filter(({ role, text }) => role === "user" && text.startsWith("[Sideband recalled context]"))
    .map(({ text }) => text);

/** The job ids of those capsules. */
export const jobsIn = (request: Request) =>
  capsules(request).map((text) => text.match(/^Sideband job: (\S+)$/m)[1]);

/** A long summary: up to 1,000 lines of 23 characters, with no loop to refuse and no literal to mark. */
export function plainLines(count: number): string {
  const word = (index: number) =>
    String(index)
      .padStart(3, "0")
      .replace(/\d/g, (digit) => "abcdefghij"[digit]);
  return Array.from({ length: count }, (_, index) => `Some plain words, ${word(index)}.\n`).join("");
}

/** Unscripted, a summary lists the words like `fact-x` in its input, so that they can be followed. */
function usualReply({ kind, text }: Request): string {
  if (kind !== "summary") return { turn: "Noted.", title: "A title", compaction: "Compacted." }[kind];
  const facts = new Set(text.match(/\bfact-[a-z]+\b/g) ?? ["Nothing of note."]);
  return `## Overview\n${Array.from(facts, (fact) => `- ${fact}`).join("\n")}`;
}

export class Model {
  /** Every request so far, in order of arrival. */
  readonly requests: Request[] = [];
  url = "";
  #rules: { match: Match; script: Script; times: number }[] = [];
  #server = createServer((incoming, response) => {
    this.#serve(incoming, response).catch(() => response.destroy());
  });

  static async start(): Promise<Model> {
    const model = new Model();
    await once(model.#server.listen(0, "127.0.0.1"), "listening");
    model.url = `http://127.0.0.1:${model.#server.address().port}`;
    return model;
  }

  /** Scripts every matching request from now on; a later rule wins. Returns the function that ends the rule. */
  on(match: Match, script: Script): () => void {
    const rule = { match, script, times: Infinity };
    this.#rules.unshift(rule);
    return () => {
      rule.times = 0;
    };
  }

  /** Scripts the next matching requests, one each. */
  next(match: Match, ...scripts: Script[]): void {
    this.#rules.unshift(...scripts.map((script) => ({ match, script, times: 1 })));
  }

  /** Keeps matching requests open until `release`, which also ends the rule. With `text`, they stream it first. */
  hold(match: Match, text?: string, rest?: string) {
    const { promise, resolve } = Promise.withResolvers<void>();
    const held: Request[] = [];
    const end = this.on(match, (request) => {
      held.push(request);
      return text ? { text, hold: promise, rest } : { hold: promise, rest: usualReply(request) };
    });
    return {
      held,
      /** Waits until `count` requests are held, and returns the last of them. */
      reached: (count = 1) => until(`${count} held model request(s)`, () => held[count - 1]),
      release() {
        end();
        resolve();
      },
    };
  }

  all(match: Match): Request[] {
    return this.requests.filter((request) => matches(match, request));
  }

  /** Waits for the `count`th matching request. */
  request(match: Match, count = 1): Promise<Request> {
    return until(`model request ${count} that matches ${match}`, () => this.all(match)[count - 1]);
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #serve(incoming, response): Promise<void> {
    const protocol = PROTOCOLS[incoming.url.split("?")[0].split("/").at(-1)];
    // Claude Code and Codex call their makers at start, and have this server as their proxy.
    if (!protocol || incoming.method !== "POST") return void response.writeHead(404).end();
    const request = describe(protocol, await json(incoming), incoming.headers);
    response.on("close", () => {
      request.aborted = !response.writableEnded;
    });
    this.requests.push(request);
    const rule = this.#rules.find(({ match, times }) => times > 0 && matches(match, request));
    if (rule) rule.times--;
    const script = rule?.script ?? usualReply;
    const reply = typeof script === "function" ? await script(request) : script;
    await answer(protocol, response, request, typeof reply === "string" ? { text: reply } : reply);
  }
}

function describe(protocol: Protocol, body, headers): Request {
  const messages = protocol.messages(body);
  const text = messages.map((message) => message.text).join("\n");
  const hasTools = body.tools?.length || body.input?.some((item) => item.tools?.length);
  let kind: Request["kind"] = hasTools ? "turn" : "title";
  // Claude Code puts a system message after the prompt.
  const prompt = messages.findLast(({ role }) => role !== "system").text;
  if (/<sideband_(transcript|notes)>/.test(prompt) && kind !== "turn") kind = "summary";
  if (headers["x-codex-turn-metadata"]?.includes("thread_title")) kind = "title";
  if (headers["x-deepseek-harness-compact"]) kind = "compaction";
  const last = messages.findLast(
    ({ role, text }) =>
      !["system", "developer"].includes(role) &&
      !/^(Current runtime context|<system-reminder>|Time sampled while)/.test(text),
  ).text;
  const session =
    headers["x-deepseek-harness-session-id"] ?? headers["x-claude-code-session-id"] ?? headers["thread-id"];
  return { kind, session, messages, text, last, body, headers, aborted: false };
}

async function answer(protocol: Protocol, response, request: Request, reply: Reply): Promise<void> {
  if (reply.status) {
    response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
    const { error = "scripted failure" } = reply;
    response.end(JSON.stringify({ error: typeof error === "string" ? { message: error } : error }));
    return;
  }
  response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
  const stream = protocol.stream((frame) => response.write(frame), request.body.model as string);
  if (reply.reasoning) stream.reasoning(reply.reasoning);
  for (const piece of [reply.text ?? []].flat()) stream.text(piece);
  await reply.hold;
  if (reply.rest) stream.text(reply.rest);
  if (reply.tool)
    stream.tool(
      `call-${crypto.randomUUID()}`,
      reply.tool.name,
      JSON.stringify(reply.tool.arguments),
      reply.tool.namespace,
    );
  if (reply.cut) {
    response.socket.destroySoon();
    return;
  }
  const usualFinish = reply.tool ? "tool_calls" : "stop";
  const usage = { input: request.kind === "summary" ? 1000 : 100, cached: 64, output: 50 };
  stream.finish(reply.finish === undefined ? usualFinish : reply.finish, usage);
  response.end();
}
