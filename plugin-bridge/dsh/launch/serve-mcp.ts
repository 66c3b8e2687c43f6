/** The only row of the `codex` profile: it hands this process's stdio to `sideband mcp`. */
import { spawn } from "node:child_process";
import { constants } from "node:os";
import process from "node:process";

/** Written into the profile by relay setup. */
export interface Config {
  readonly command: string;
  readonly args: readonly string[];
}

export const name: string = "sideband-mcp";

const FORWARDED: readonly NodeJS.Signals[] = ["SIGINT", "SIGTERM", "SIGHUP"];

/**
 * Runs the server and exits with it.
 *
 * The promise never settles. If DSH finished booting, it would end the process over any row of
 * the home-level patch that waits for a service this empty profile lacks.
 */
export function apply(_context: unknown, config: Config): Promise<never> {
  // The signals come first: the server may answer its client before `spawn` returns.
  for (const signal of FORWARDED) {
    // DSH's own handlers would exit without waiting for the server. Ours is added before they go, since Node
    // drops a signal that it has yet to hand out when the last handler is removed.
    const ofDsh: NodeJS.SignalsListener[] = process.listeners(signal);
    process.on(signal, (): void => {
      server.kill(signal);
    });
    for (const listener of ofDsh) process.off(signal, listener);
  }
  // Unset under the launchers that stay in the project.
  const cwd: string | undefined = Reflect.get(globalThis, Symbol.for("sideband.startFolder"));
  const server = spawn(config.command, config.args, { cwd, stdio: "inherit", windowsHide: true });
  server.on("error", (error: Error): void => {
    process.stderr.write(`Error: cannot start Sideband: ${error.message}\n`, (): void => {
      process.exit(1);
    });
  });
  server.on("exit", (code: number | null, signal: NodeJS.Signals | null): void => {
    process.exit(signal === null ? code : 128 + constants.signals[signal]);
  });
  return new Promise<never>((): void => undefined);
}
