/** A program's terminal UI, in a tmux server of the test's own. */
import { execFileSync } from "node:child_process";
import { until } from "../../support/wait.ts";

export class Terminal {
  /** The program's process. */
  readonly pid: number;
  #tmux: (...args: string[]) => string;

  constructor(socket: string, command: string[], env: Record<string, string>, cwd: string) {
    this.#tmux = (...args) =>
      execFileSync("tmux", ["-f", "/dev/null", "-u", "-S", socket, ...args], { env, cwd, encoding: "utf8" });
    // The pane outlives its program, so that a test can read the last words.
    const options = ["set", "-g", "remain-on-exit", "on", ";", "set", "-s", "escape-time", "0", ";"];
    const session = ["new-session", "-d", "-x", "200", "-y", "100", "-P", "-F", "#{pane_pid}"];
    this.pid = Number(this.#tmux(...options, ...session, "env", ...command));
  }

  screen(): string {
    return this.#tmux("capture-pane", "-p", "-J", "-S", "-200").trimEnd();
  }

  /** Waits for something on the screen, and gives the match. */
  shows(pattern: RegExp): Promise<RegExpMatchArray> {
    return until(
      () => `${pattern} on this screen:\n${this.screen()}`,
      () => this.screen().match(pattern),
    );
  }

  /** Keys by their names in tmux, such as `Escape` or `C-u`. */
  press(...keys: string[]): void {
    this.#tmux("send-keys", ...keys);
  }

  /** Puts a line into the composer, and sends it. */
  async enter(line: string): Promise<void> {
    const ending = line.replace(/^!/, "").slice(-20);
    const count = () => this.screen().split(ending).length;
    const before = count();
    // Enter at the end of a burst of keys is taken for a pasted line break. After a marked paste it is not.
    if (line.startsWith("!")) this.press("!");
    this.#tmux("set-buffer", "--", line.replace(/^!/, ""), ";", "paste-buffer", "-p");
    await until(
      () => `"${line}" in the composer:\n${this.screen()}`,
      () => count() > before,
    );
    this.press("Enter");
  }

  /** Ends the server. The program gets a hangup, as when its window is closed. */
  close(): void {
    this.#tmux("kill-server");
  }
}
