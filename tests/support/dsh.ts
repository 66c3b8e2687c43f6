/** A real `dsh web` in a scratch home, with the plugin installed and a scripted model. */
import assert from "node:assert/strict";
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { pathToFileURL } from "node:url";
import { within } from "../../plugin-bridge/dsh/deadline.ts";
import { enginesIn, kill, killEnginesIn } from "./engines.ts";
import {
  BINARY,
  cleanEnvironment,
  DSH,
  dshPlugin,
  GENERATION,
  type Generation,
  installed,
  ROOT,
  scratchFolder,
} from "./install.ts";
import { Model, type Request, turnOf } from "./model.ts";
import { until } from "./wait.ts";
import { WebApi } from "./web-api.ts";

/** Only a DSH that hangs takes this long to start or to stop. */
const BOOT_MS = 90_000;

export interface Rows {
  /** The configuration of row `sideband`; `false` disables the row. */
  settings?: object | false;
  relay?: object | false;
  /** Files of further plugins, each with its configuration. */
  plugins?: Record<string, object>;
}

export interface Options extends Rows {
  generation?: Generation;
  env?: Record<string, string>;
  /** Further bundles to install. */
  tarballs?: string[];
}

export interface Answer {
  kind: "success" | "error";
  text: string;
}

/** The value of `plugins` that loads these files of the folder `plugins`. */
export function testPlugins(...names: string[]): Record<string, object> {
  return Object.fromEntries(names.map((name) => [join(import.meta.dirname, `plugins/${name}.ts`), {}]));
}

/** Prepares a home and starts DSH in it. All of it goes when the test ends. */
export async function startDsh(t: Pick<TestContext, "after">, options: Options = {}): Promise<Dsh> {
  const dsh = await prepareDsh(t, options);
  await dsh.start();
  return dsh;
}

/** The same, but leaves `start` to the test. */
export async function prepareDsh(t: Pick<TestContext, "after">, options: Options = {}): Promise<Dsh> {
  const { home } = await installed(options.generation);
  const dsh = new Dsh(scratchFolder(), await Model.start(), options);
  t.after(async () => {
    try {
      await Promise.all([dsh, ...dsh.others].map((each) => each.stop()));
    } finally {
      // First the executable, so that a client which is still open can start no further engine.
      rmSync(dsh.binary, { force: true });
      await killEnginesIn(dsh.folder);
      dsh.model.close();
      if (t.passed === false || process.env.SIDEBAND_TEST_LOG) console.error(dsh.output.slice(-6000));
      rmSync(dsh.folder, { recursive: true, force: true, maxRetries: 5 });
    }
  });
  cpSync(home, dsh.home, { recursive: true, verbatimSymlinks: true });
  mkdirSync(dsh.workspace);
  for (const tarball of options.tarballs ?? []) await dsh.plugin("add", tarball);
  dsh.configure(options);
  return dsh;
}

export class Dsh {
  /** The scratch user's home folder. */
  readonly folder: string;
  /** `DSH_HOME`. */
  readonly home: string;
  readonly store: string;
  readonly workspace: string;
  /** The installed `sideband`. */
  readonly binary: string;
  readonly model: Model;
  /** The environment of DSH and of the command line. */
  readonly env: Record<string, string>;
  /** Change it while DSH is stopped to upgrade this home. */
  generation: Generation;
  /** Further arguments of `dsh web`. */
  webArguments: string[] = [];
  url = "";
  /** The address that DSH printed, which signs a browser in. */
  pageUrl = "";
  #web: WebApi;
  /** What DSH has printed and logged, over all of its runs. */
  output = "";
  /** Further `dsh web` processes on this home. */
  readonly others: Dsh[] = [];
  #process: ChildProcess | undefined;

  constructor(folder: string, model: Model, { env, generation = GENERATION }: Options) {
    this.generation = generation;
    this.folder = folder;
    this.home = join(folder, ".dsh");
    this.store = join(this.home, "sideband");
    this.workspace = join(folder, "workspace");
    this.binary = join(this.home, BINARY);
    this.model = model;
    const provider = { DEEPSEEK_BASE_URL: model.url, DEEPSEEK_SEARCH_BASE_URL: model.url };
    this.env = { ...cleanEnvironment(folder), ...provider, DEEPSEEK_API_KEY: "made-up", ...env };
  }

  get pid(): number {
    return this.#process.pid;
  }

  /** Writes the profile's `cordis.patch.yml`. A running DSH reloads the rows that changed. */
  configure({ settings = {}, relay = {}, plugins = {} }: Rows): void {
    const row = (id: string, config: object | false) => (config ? { id, config } : { id, disabled: true });
    const insert = Object.entries({ ...testPlugins("logger"), ...plugins }).map(([file, config], index) => ({
      id: `test-${index}`,
      name: pathToFileURL(file).href,
      config,
    }));
    const draft = join(this.folder, "patch.json");
    // DSH's file watcher drops a change that comes within 50 ms of the last one.
    if (this.#process) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
    writeFileSync(draft, JSON.stringify([row("sideband", settings), row("relay", relay), { insert }]));
    renameSync(draft, join(this.home, "profiles/web/cordis.patch.yml"));
  }

  /** `dsh plugin --profile web …` */
  async plugin(...args: string[]): Promise<void> {
    await dshPlugin(this.generation, this.folder, (await installed(this.generation)).store, ...args);
  }

  /** Rejects with DSH's output if it exits before it serves. */
  async start(): Promise<void> {
    const wheelFix = { NODE_OPTIONS: `--require "${join(ROOT, "tests/dsh-host/wheel-fix.cjs")}"` };
    const env = { ...this.env, ...(this.generation === "current" && wheelFix) };
    const [program, ...entry] = DSH[this.generation];
    const args = [...entry, "web", "--no-open", "--port", "0", ...this.webArguments];
    const child = spawn(program, args, { cwd: this.workspace, env, stdio: ["ignore", "pipe", "pipe"] });
    const from = this.output.length;
    const { promise, resolve, reject } = Promise.withResolvers<string>();
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        this.output += text;
      });
    }
    child.stdout.on("data", () => {
      const url = this.output.slice(from).match(/dsh web: (http:\/\/127\.0\.0\.1:\S+)\s/)?.[1];
      if (url) resolve(url);
    });
    child.on("error", reject);
    child.on("close", () => reject(new Error("it exited")));
    this.#process = child;
    this.pageUrl = await within(BOOT_MS, promise).catch((error) => {
      // At a file's top level, this failure skips the hooks that would stop DSH.
      child.kill("SIGKILL");
      throw new Error(`DSH did not start: ${error.message}\n${this.output.slice(from)}`);
    });
    this.url = new URL(this.pageUrl).origin;
    this.#web = await WebApi.signIn(this.pageUrl, this.generation);
  }

  /** Starts another `dsh web` on this home, with the same model. */
  async startAnother(): Promise<Dsh> {
    const other = new Dsh(this.folder, this.model, { env: this.env, generation: this.generation });
    this.others.push(other);
    await other.start();
    return other;
  }

  /** Signals DSH alone. The engine stays for as long as it has work, and for some seconds more. */
  async stop(signal: "SIGTERM" | "SIGKILL" = "SIGTERM"): Promise<void> {
    const child = this.#process;
    if (!child || child.exitCode !== null || child.signalCode !== null) return;
    child.kill(signal);
    await within(BOOT_MS, once(child, "exit")).finally(() => child.kill("SIGKILL"));
  }

  async restart(signal?: "SIGTERM" | "SIGKILL"): Promise<void> {
    await this.stop(signal);
    await this.start();
  }

  /** The process ids of this home's engines. Clients that race may start several, of which one stays. */
  engines(): number[] {
    return enginesIn(this.folder);
  }

  /** Waits until exactly one engine runs. It starts none. */
  enginePid(): Promise<number> {
    return until("one engine", () => {
      const engines = this.engines();
      return engines.length === 1 && engines[0];
    });
  }

  /** Kills the engine and waits until DSH has started another. */
  async killEngine(): Promise<void> {
    const pid = await this.enginePid();
    kill([pid]);
    await until("a new engine", () => this.engines().some((other) => other !== pid));
  }

  /** `sideband stop`, after which the store's files are free. A running DSH starts the next engine at once. */
  async stopEngine(): Promise<void> {
    const engines = this.engines();
    const { status, stderr } = await this.cli("stop");
    assert.equal(status, 0, stderr);
    await until("the engine to exit", () => !this.engines().some((pid) => engines.includes(pid)));
  }

  /** Runs the installed `sideband` on this home's store. */
  cli(...args: string[]): Promise<{ status: number; stdout: string; stderr: string }> {
    const options = { cwd: this.workspace, env: this.env, maxBuffer: Infinity };
    return new Promise((resolve) => {
      execFile(this.binary, args, options, (error, stdout, stderr) => {
        resolve({ status: error?.code ?? (error ? -1 : 0), stdout, stderr });
      }).stdin.end();
    });
  }

  /** Calls DSH's web API by rc.8's name for the method, and throws its errors. */
  api(method: string, payload: object = {}) {
    return this.#web.call(method, payload);
  }

  /** Makes a request as our page does, and returns `{ok, value}` or `{ok, error}`. */
  callPlugin(channel: "sideband" | "sideband-setup", method: string, payload: object = {}) {
    return this.#web.callPlugin(channel, method, payload);
  }

  /** Waits until the engine has this value for a setting, as it does a moment after `configure`. */
  async settingIs(key: string, value: unknown): Promise<void> {
    await until(`${key} to be ${value}`, async () => {
      // The row serves nothing while it is reloaded.
      const answer = await this.callPlugin("sideband-setup", "settings").catch(() => undefined);
      return answer?.ok && answer.value.settings[key] === value;
    });
  }

  /** The text of the file that a save in the page writes. */
  savedSettings(): string {
    const file = join(this.home, this.generation === "rc8" ? "settings.yaml" : "sideband-settings.yaml");
    return existsSync(file) ? readFileSync(file, "utf8") : "";
  }

  /** Creates a Session, runs a turn for each prompt, and returns its id. */
  async session(title: string, ...prompts: string[]): Promise<string> {
    const id = await this.sessionIn(this.workspace, title);
    for (const text of prompts) await this.prompt(id, text);
    return id;
  }

  async sessionIn(path: string, title: string): Promise<string> {
    mkdirSync(path, { recursive: true });
    const { workspace } = await this.api("workspace.create", { path });
    const { sessionId } = await this.api("session.create", { workspaceId: workspace.workspaceId });
    await this.api("session.rename", { sessionId, title });
    return sessionId;
  }

  /** Sends a prompt and does not wait for its turn. */
  async queue(sessionId: string, text: string): Promise<void> {
    await this.api("session.prompt", { sessionId, mode: "queue", content: [{ type: "text", text }] });
  }

  /** Runs a prompt's turn to its end, and returns the first request that the model got for it. */
  async prompt(session: string, text: string): Promise<Request> {
    const match = turnOf(session, text.toWellFormed() === text ? text : "");
    const earlier = this.model.all(match).length;
    await this.queue(session, text);
    const request = await this.model.request(match, earlier + 1);
    await this.idle(session);
    return request;
  }

  async idle(session: string): Promise<void> {
    await until(`${session} to be idle`, async () => !(await this.summary(session)).running);
  }

  /** The Session's row of `session.list`. */
  async summary(session: string) {
    return (await this.api("session.list")).items.find(({ sessionId }) => sessionId === session);
  }

  /** The Session's whole log. */
  events(session: string) {
    return this.#web.events(session);
  }

  /** Waits until DSH has a piece of streamed output that holds `text`. It needs the test plugin `streams`. */
  async streamed(session: string, text: string): Promise<void> {
    const shows = (line: string) => line.startsWith(`streamed to ${session}: `) && line.includes(text);
    await until(`the partial output ${text}`, () => this.output.split("\n").some(shows));
  }

  /** Runs a slash command; nothing if DSH does not know it. */
  async command(session: string, line: string): Promise<Answer | undefined> {
    return (await this.#web.command(session, line))?.result;
  }

  /** Runs `/sideband LINE`, which must succeed, and returns its text. */
  async sideband(session: string, line: string): Promise<string> {
    const { kind, text } = await this.command(session, `/sideband ${line}`);
    assert.equal(kind, "success", `/sideband ${line}: ${text}`);
    return text;
  }

  /** Runs `/sideband LINE`, which must fail, and returns its text. */
  async refused(session: string, line: string): Promise<string> {
    const { kind, text } = await this.command(session, `/sideband ${line}`);
    assert.equal(kind, "error", `/sideband ${line}: ${text}`);
    return text;
  }

  /** Runs `/sideband send LINE` and returns the ids of its jobs. */
  async sendAll(session: string, line: string): Promise<string[]> {
    const text = await this.sideband(session, `send ${line}`);
    return Array.from(text.matchAll(/^Sideband queued: (sb-[0-9a-f-]{36})/gm), ([, job]) => job);
  }

  /** The same for one target. With `states`, it also waits for the job to be in one of them. */
  async send(session: string, line: string, ...states: string[]): Promise<string> {
    const jobs = await this.sendAll(session, line);
    assert.equal(jobs.length, 1);
    if (states.length > 0) await this.reaches(jobs[0], ...states);
    return jobs[0];
  }

  /** Waits until the command line shows the job in one of `states`, and returns what it printed. */
  async reaches(job: string, ...states: string[]): Promise<string> {
    let shown = "";
    await until(
      () => `${job} to be ${states.join(" or ")}; last seen: ${shown}`,
      async () => {
        const { stdout, stderr } = await this.cli("status", job);
        shown = stdout + stderr;
        return states.some((state) => stdout.startsWith(`${job} ${state}`));
      },
    );
    return shown;
  }
}
