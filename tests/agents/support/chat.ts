/** A conversation in a host's terminal UI, as its user works it. The model answers as `setUp` has it. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Request } from "../../support/model.ts";
import { until } from "../../support/wait.ts";
import type { Host, Machine } from "./machine.ts";
import type { Terminal } from "./terminal.ts";

export class Chat {
  readonly terminal: Terminal;
  #machine: Machine;
  #host: Host;

  constructor(machine: Machine, host: Host, terminal: Terminal) {
    this.#machine = machine;
    this.#host = host;
    this.terminal = terminal;
  }

  static async open(machine: Machine, host: Host, options: { resume?: string } = {}): Promise<Chat> {
    return new Chat(machine, host, await machine.open(host, options));
  }

  enter(line: string): Promise<void> {
    return this.terminal.enter(line);
  }

  shows(pattern: RegExp): Promise<RegExpMatchArray> {
    return this.terminal.shows(pattern);
  }

  /** Runs a prompt's turn to its end, and gives its request. */
  async ask(prompt: string): Promise<Request> {
    await this.enter(prompt);
    await this.answered(prompt);
    return this.#machine.model.all("turn").at(-1);
  }

  /** Starts a turn whose answer stops after `start`, until it is released. */
  async startTurn(prompt: string, start?: string) {
    const answer = this.#machine.model.hold(({ kind, last }) => kind === "turn" && last === prompt, start);
    await this.enter(prompt);
    await answer.reached();
    return answer;
  }

  async answered(prompt: string): Promise<void> {
    await this.shows(new RegExp(`Re: ${prompt}`));
    await this.idle();
  }

  /** The screen alone would not do: both hosts hide their sign of a turn at times. */
  async idle(): Promise<void> {
    await until(
      () => `the turn to end:\n${this.terminal.screen()}`,
      () => !this.#isBusy() && !/esc to interrupt/.test(this.terminal.screen()),
    );
  }

  async interrupt(): Promise<void> {
    this.terminal.press("Escape");
    await this.idle();
  }

  /** Waits for the host to return a prompt to the composer, and deletes it there. */
  async discard(prompt: string): Promise<void> {
    const inComposer = new RegExp(`─\\n[❯›]\\s${prompt}`);
    await this.shows(inComposer);
    this.terminal.press("C-e", "C-u");
    await until("an empty composer", () => !inComposer.test(this.terminal.screen()));
  }

  /** Goes back to before the latest prompt. */
  async rewind(prompt: string): Promise<void> {
    if (this.#host === "codex") {
      this.terminal.press("Escape");
      await this.shows(/esc again to edit/i);
      this.terminal.press("Escape");
      await this.shows(/(enter|↵) (to )?(edit|rewind)/i);
    } else {
      await this.enter("/rewind");
      await this.shows(/❯ \(current\)/);
      this.terminal.press("Up");
      await this.shows(new RegExp(`❯ ${prompt}\\s+No code changes`));
      this.terminal.press("Enter");
      await this.shows(/Restore conversation/);
    }
    this.terminal.press("Enter");
    await this.discard(prompt);
  }

  #isBusy(): boolean {
    if (this.#host === "claude-code") {
      const register = join(this.#machine.folders[this.#host], `sessions/${this.terminal.pid}.json`);
      return !readFileSync(register, "utf8").includes('"status":"idle"');
    }
    const rollout = readFileSync(this.#machine.transcripts(this.#host).at(-1), "utf8");
    return rollout
      .match(/"type":"(task_started|task_complete|turn_aborted)"/g)
      ?.at(-1)
      .includes("started");
  }
}
