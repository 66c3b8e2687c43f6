/** An MCP client that starts a server as hosts do, and checks that its output is nothing but the protocol. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { DatabaseSync } from "node:sqlite";
import type { Dsh } from "../support/dsh.ts";
import { testPlugins } from "../support/dsh.ts";
import { until } from "../support/wait.ts";

/** The value of `plugins` that adds `/person`, which answers what DSH asks the user. */
export const PERSON = testPlugins("person");

/** JSON lines in both directions, which is also what Codex's app server speaks. */
export class Lines {
  readonly child;
  readonly exited: Promise<unknown[]>;
  /** Every line of the output, parsed. One that is not JSON fails the test. */
  readonly frames = [];
  stderr = "";
  #waiting = new Map();
  #lastId = 0;

  constructor(t, { command, args, env }, cwd: string) {
    this.child = spawn(command, args, { env, cwd });
    this.exited = once(this.child, "close");
    this.child.stdin.on("error", () => undefined);
    this.child.stderr.on("data", (text) => {
      this.stderr += text;
    });
    createInterface({ input: this.child.stdout }).on("line", (line) => {
      const frame = JSON.parse(line);
      this.frames.push(frame);
      if (!frame.method) this.#waiting.get(frame.id)?.(frame);
    });
    t.after(() => this.close());
  }

  /** Sends the line that `line` makes of a fresh id, and returns the answer to that id. */
  raw(line: (id: number) => string) {
    const { promise, resolve } = Promise.withResolvers();
    this.#waiting.set(++this.#lastId, resolve);
    this.child.stdin.write(`${line(this.#lastId)}\n`);
    const ended = this.exited.then(() => assert.fail(`the process ended without answering: ${this.stderr}`));
    return Promise.race([promise, ended]);
  }

  request(method: string, params: object = {}) {
    return this.raw((id) => JSON.stringify({ method, params, jsonrpc: "2.0", id }));
  }

  notify(method: string): void {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", method })}\n`);
  }

  /** Ends its input, and returns its exit status. */
  async close() {
    this.child.stdin.end();
    return (await this.exited)[0];
  }
}

export class Mcp extends Lines {
  async greet(name = "test"): Promise<this> {
    const clientInfo = { name, version: "1" };
    const { result } = await this.request("initialize", {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo,
    });
    assert.equal(result.serverInfo.name, "sideband");
    this.notify("notifications/initialized");
    return this;
  }

  async result(name: string, args: object = {}) {
    const { result, error } = await this.request("tools/call", { name, arguments: args });
    assert.ok(result?.content[0].text, JSON.stringify(error ?? result));
    return result;
  }

  /** Calls a tool that must succeed, and returns its `structuredContent`. */
  async call(name: string, args: object = {}) {
    const { isError, content, structuredContent } = await this.result(name, args);
    assert.ok(!isError, `${name}: ${content[0].text}`);
    return structuredContent;
  }

  /** Calls a tool that must fail, and returns its text. */
  async refused(name: string, args: object = {}): Promise<string> {
    const { isError, content } = await this.result(name, args);
    assert.ok(isError, `${name}: ${content[0].text}`);
    return content[0].text;
  }

  /** Waits until DSH has attached to the engine, which is a moment after it serves. */
  async ready(): Promise<this> {
    await until("DSH to attach", async () => (await this.call("doctor")).dshRunning);
    return this;
  }

  /** Starts a run and waits for it to end. */
  async run(args: object) {
    return this.call("wait_run", { runId: (await this.call("start_run", args)).runId });
  }
}

/** `sideband mcp`, greeted, with `host` as its `SIDEBAND_HOST`, in DSH's workspace. DSH need not run. */
export function server(t, dsh: Dsh, host: string | undefined, clientName?: string): Promise<Mcp> {
  const env = { DSH_HOME: dsh.home, SIDEBAND_HOST: host };
  return new Mcp(t, { command: dsh.binary, args: ["mcp"], env }, dsh.workspace).greet(clientName);
}

/** The same, once it has reached DSH. */
export async function connect(t, dsh: Dsh, host = "codex"): Promise<Mcp> {
  return (await server(t, dsh, host)).ready();
}

/** The store's events, each with its stream, type and data. */
export function logged(dsh: Dsh) {
  const db = new DatabaseSync(join(dsh.store, "sideband.db"), { readOnly: true });
  const records = db
    .prepare("SELECT body FROM events ORDER BY seq")
    .all()
    .map(({ body }) => JSON.parse(body));
  const texts = db
    .prepare("SELECT body FROM texts")
    .all()
    .map(({ body }) => body);
  db.close();
  const events = records.map(({ stream, event }) => ({ stream, ...Object.values(event)[0] }));
  return {
    events,
    texts,
    types: (id) => events.filter(({ stream }) => stream === id).map(({ type }) => type),
  };
}

/** Looks like a GitHub token. */
export const SECRET = ["gh", "p_", "Zq8vN2mK".repeat(4), "x7Lp"].join("");
