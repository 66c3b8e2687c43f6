/** One run of `sideband serve`. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { within } from "../deadline.ts";
import type { Logger } from "../host/dsh.ts";
import { BINARY, engineEnvironment } from "./installation.ts";
import { type Handlers, Peer } from "./peer.ts";

/** DSH gives all of its plugins five seconds to stop. */
const STOP_MS = 2_000;

export class EngineProcess {
  readonly peer: Peer;
  /** Resolves with the cause, once the process is gone. */
  readonly ended: Promise<string>;
  readonly #child: ChildProcessWithoutNullStreams;
  #cause: string | undefined;

  constructor(store: string, handlers: Handlers, logger: Logger) {
    const child = spawn(BINARY, ["serve", "--store", store], { env: engineEnvironment(), windowsHide: true });
    const { promise, resolve } = Promise.withResolvers<string>();
    let lastWords = "";
    child.on("error", (error: Error): void => {
      this.#cause ??= `its executable cannot be run: ${error.message}`;
    });
    child.on("close", (code: number | null, signal: string | null): void => {
      const cause = this.#cause ?? `its engine ended with ${signal ?? `status ${code}`}${lastWords}`;
      this.peer?.close(cause);
      resolve(cause);
    });
    createInterface({ input: child.stderr }).on("line", (line: string): void => {
      if (line.trim() !== "") lastWords = `: ${line}`;
      logger[/\b(WARN|ERROR|Error)\b/.test(line) ? "warn" : "info"]("%s", line);
    });
    this.#child = child;
    this.ended = promise;
    this.peer = new Peer(child.stdout, child.stdin, handlers, (problem: string): void => {
      void this.stop(`its engine broke the protocol: ${problem}`);
    });
  }

  /** Ends the engine's input, at which it exits; one that does not is killed. Never rejects. */
  async stop(cause: string): Promise<void> {
    this.#cause ??= cause;
    this.peer.close(cause);
    await within(STOP_MS, this.ended).catch((): Promise<string> => {
      this.#child.kill("SIGKILL");
      return this.ended;
    });
  }
}
