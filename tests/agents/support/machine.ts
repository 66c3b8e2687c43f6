/** A scratch user's machine: the real Claude Code and Codex, the built `sideband`, and a scripted model. */
import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { cargoBinary } from "../../../scripts/bundle.ts";
import { killEnginesIn } from "../../support/engines.ts";
import { ROOT, scratchFolder } from "../../support/install.ts";
import { Model, type Request } from "../../support/model.ts";
import { until } from "../../support/wait.ts";
import { Terminal } from "./terminal.ts";

export type Host = "claude-code" | "codex";
export const HOSTS: Host[] = ["claude-code", "codex"];

/** Holds `claude` and `codex`. `install_agents` in `scripts/toolchain.sh` puts them there. */
export const PROGRAMS = join(ROOT, ".tools/agents/bin");
export const COMMAND = { "claude-code": "claude", codex: "codex" };
const KEY = "made-up-key-for-the-scripted-model";

export interface Ran {
  status: number | null;
  stdout: string;
  stderr: string;
}

export interface Turn extends Ran {
  id: string;
  /** `HOST:ID`, as Sideband takes it. */
  address: string;
  /** The turn's last request to the model, if it made one. */
  request?: Request;
}

interface RunOptions {
  input?: string;
  env?: Record<string, string>;
  cwd?: string;
}

interface TurnOptions extends Omit<RunOptions, "input"> {
  /** The id of the conversation to go on with. */
  resume?: string;
  args?: string[];
}

/** The home, model and project of a DSH that is to share the machine. */
interface Shared {
  folder: string;
  model: Model;
  workspace: string;
}

/** Makes a machine on which both hosts are past their first-run screens. All of it goes when the test ends. */
export async function startMachine(t: Pick<TestContext, "after">, dsh?: Shared): Promise<Machine> {
  const machine = new Machine(scratchFolder(), dsh?.model ?? (await Model.start()), dsh);
  t.after(() => machine.close());
  return machine;
}

export class Machine {
  /** Holds everything else. */
  readonly root: string;
  /** `HOME`. */
  readonly home: string;
  /** The folder that both hosts trust, and in which everything runs. */
  readonly project: string;
  /** Sideband's default store. */
  readonly store: string;
  /** Each host's own folder. */
  readonly folders: Record<Host, string>;
  readonly model: Model;
  /** All that a process inherits. `sideband`, `claude` and `codex` are on its PATH. */
  readonly env: Record<string, string>;
  #children: ChildProcess[] = [];
  #terminals: Terminal[] = [];

  constructor(root: string, model: Model, dsh?: Shared) {
    this.root = root;
    this.model = model;
    this.home = dsh?.folder ?? join(root, "home");
    this.project = dsh?.workspace ?? join(root, "project");
    this.store = join(this.home, ".dsh/sideband");
    this.folders = { "claude-code": join(this.home, ".claude"), codex: join(this.home, ".codex") };
    const [bin, tmp] = [join(root, "bin"), join(root, "tmp")];
    for (const folder of [...Object.values(this.folders), this.project, bin, tmp]) {
      mkdirSync(folder, { recursive: true });
    }
    symlinkSync(process.env.SIDEBAND_TEST_BINARY ?? cargoBinary("debug"), join(bin, "sideband"));
    this.env = {
      PATH: [bin, PROGRAMS, dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
      HOME: this.home,
      // Codex makes none of its helper programs while its home is under TMPDIR.
      TMPDIR: tmp,
      LANG: "C.UTF-8",
      TERM: "xterm-256color",
      SHELL: "/bin/bash",
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: KEY,
      SCRIPTED_KEY: KEY,
      HTTP_PROXY: model.url,
      HTTPS_PROXY: model.url,
      NO_PROXY: "127.0.0.1",
      DISABLE_TELEMETRY: "1",
      DISABLE_AUTOUPDATER: "1",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DSH_TELEMETRY_DISABLED: "1",
    };
    // Codex runs commands in a login shell, which makes its PATH anew.
    writeFileSync(join(this.home, ".profile"), `export PATH='${this.env.PATH}'\n`);
    this.#answerFirstRunScreens();
  }

  /** Starts a program of the machine's PATH, in a process group that ends with the test. */
  start(program: string, args: string[], { input, env, cwd = this.project }: RunOptions = {}): ChildProcess {
    const child = spawn(program, args, { cwd, env: { ...this.env, ...env }, detached: true });
    this.#children.push(child);
    // A program may leave without reading its input.
    child.stdin.on("error", () => {});
    if (input !== undefined) child.stdin.end(input);
    return child;
  }

  /** Runs a program to its end. */
  run(program: string, args: string[], options: RunOptions = {}): Promise<Ran> {
    return ended(this.start(program, args, { input: "", ...options }));
  }

  /** `sideband …` in a terminal. It must succeed; gives what it printed. */
  async sideband(...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await this.run("sideband", args);
    assert.equal(status, 0, `sideband ${args.join(" ")}: ${stdout}${stderr}`);
    return stdout;
  }

  /** Starts one headless turn, for a test that interrupts it. */
  startTurn(host: Host, prompt: string, { resume, args = [], ...options }: TurnOptions = {}): ChildProcess {
    const all =
      host === "codex"
        ? ["exec", "--json", "--skip-git-repo-check", ...args, ...(resume ? ["resume", resume] : []), "-"]
        : ["-p", "--output-format=stream-json", "--verbose", ...args, ...(resume ? ["-r", resume] : [])];
    return this.start(COMMAND[host], all, { ...options, input: prompt });
  }

  /** One headless turn, to its end. */
  async turn(host: Host, prompt: string, options: TurnOptions = {}): Promise<Turn> {
    const earlier = this.model.requests.length;
    const ran = await ended(this.startTurn(host, prompt, options));
    const id = ran.stdout.match(/"(?:session|thread)_id":"([^"]+)"/)?.[1];
    assert.ok(id, `${host} named no conversation: ${ran.stdout}${ran.stderr}`);
    const request = this.model.requests
      .slice(earlier)
      .findLast(({ kind, session }) => kind === "turn" && session === id);
    return { ...ran, id, address: `${host}:${id}`, request };
  }

  /** Runs any command in a terminal. */
  terminal(command: string[]): Terminal {
    const socket = join(this.root, `tmux-${this.#terminals.length}`);
    this.#terminals.push(new Terminal(socket, command, this.env, this.project));
    return this.#terminals.at(-1);
  }

  /** Opens a host's terminal UI, and waits until it takes a prompt. */
  async open(host: Host, { resume, args = [] }: TurnOptions = {}): Promise<Terminal> {
    const resuming = resume ? [host === "codex" ? "resume" : "--resume", resume] : [];
    const terminal = this.terminal([COMMAND[host], ...resuming, ...args]);
    await terminal.shows(host === "codex" ? /· .*project|· .*workspace/ : /^❯[\s\S]*(shortcuts|mode on)/m);
    return terminal;
  }

  /** Adds a hook to the user's settings, after those that are there. Codex needs `trustCodexHooks` next. */
  addHook(host: Host, event: string, command: string): void {
    const path = join(this.folders[host], host === "codex" ? "hooks.json" : "settings.json");
    const settings = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
    const groups = [...(settings.hooks?.[event] ?? []), { hooks: [{ type: "command", command }] }];
    writeFileSync(path, JSON.stringify({ ...settings, hooks: { ...settings.hooks, [event]: groups } }));
  }

  /** Records what the user's approval of every hook in Codex would. */
  async trustCodexHooks(): Promise<void> {
    const server = this.start("codex", ["app-server"]);
    server.stderr.resume();
    const closed = once(server, "close");
    const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
    const call = async (method: string, params: object) => {
      server.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`);
      for (;;) {
        const { id, result, error } = JSON.parse((await lines.next()).value);
        if (id !== method) continue;
        assert.equal(error, undefined);
        return result;
      }
    };
    await call("initialize", { clientInfo: { name: "test", version: "1" } });
    const [{ hooks }] = (await call("hooks/list", { cwds: [this.project] })).data;
    const value = Object.fromEntries(hooks.map((hook) => [hook.key, { trusted_hash: hook.currentHash }]));
    await call("config/value/write", { keyPath: "hooks.state", value, mergeStrategy: "upsert" });
    server.stdin.end();
    await closed;
  }

  /** The paths of a host's transcripts, or of one conversation's, the newest last. */
  transcripts(host: Host, id = ""): string[] {
    const pattern = host === "codex" ? `sessions/*/*/*/rollout-*${id}*.jsonl` : `projects/*/*${id}.jsonl`;
    return globSync(join(this.folders[host], pattern)).sort();
  }

  async close(): Promise<void> {
    // Hosts first: a hook of theirs could start another engine.
    const groups = [...this.#children, ...this.#terminals].map(({ pid }) => pid);
    for (const pid of groups) signal(-pid, "SIGKILL");
    for (const terminal of this.#terminals) terminal.close();
    await until("the test's programs to end", () => this.#children.every(hasEnded));
    await killEnginesIn(this.root);
    this.model.close();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  #answerFirstRunScreens(): void {
    const claude = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
      projects: { [this.project]: { hasTrustDialogAccepted: true } },
    };
    writeFileSync(join(this.home, ".claude.json"), JSON.stringify(claude));
    const codex = [
      'model_provider = "scripted"',
      `chatgpt_base_url = "${this.model.url}"`,
      "check_for_update_on_startup = false",
      "analytics.enabled = false",
      "[features]",
      // The daemon copies 400 MB into the home, and outlives the terminal.
      "daemon_auto_start = false",
      "daemon_updates = false",
      "[model_providers.scripted]",
      'name = "Scripted"',
      `base_url = "${this.model.url}/v1"`,
      'env_key = "SCRIPTED_KEY"',
      'wire_api = "responses"',
      `[projects.${JSON.stringify(this.project)}]`,
      'trust_level = "trusted"',
    ];
    writeFileSync(join(this.folders.codex, "config.toml"), `${codex.join("\n")}\n`);
  }
}

const hasEnded = (child: ChildProcess) => child.exitCode !== null || child.signalCode !== null;

/** Whether the process, or with a negative id the group, was there to take the signal. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

export async function ended(child: ChildProcess): Promise<Ran> {
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { status, stdout, stderr };
}
