/** One connection to the store's engine, which is a process of its own and outlives this DSH. */
import { execFile } from "node:child_process";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { promisify } from "node:util";
import { messageOf } from "../errors.ts";
import { BINARY, systemEnvironment } from "./installation.ts";
import { type Handlers, Peer } from "./peer.ts";

interface StartError {
  readonly code?: number | string | null;
  readonly signal?: string | null;
  readonly stderr?: string;
}

export class Connection {
  readonly peer: Peer;
  /** Resolves with the cause, once the connection has ended. */
  readonly ended: Promise<string>;
  readonly #socket: Socket;
  #cause: string | undefined;

  /** Starts the engine if none runs. Rejects with the cause, as the end of a sentence. */
  static async open(store: string, handlers: Handlers, signal: AbortSignal): Promise<Connection> {
    const socket = connect(await startEngine(store, signal));
    await once(socket, "connect");
    return new Connection(socket, handlers);
  }

  private constructor(socket: Socket, handlers: Handlers) {
    this.#socket = socket;
    this.peer = new Peer(socket, socket, handlers, (problem: string): void => {
      // A read that fails on a dead socket is the engine's end, which `close` reports.
      if (!socket.errored) this.close(`its engine broke the protocol: ${problem}`);
    });
    this.ended = new Promise((resolve): void => {
      socket.on("close", (): void => {
        const cause = this.#cause ?? "its engine has stopped";
        this.peer.close(cause);
        resolve(cause);
      });
    });
  }

  /** Detaches this DSH. The engine goes on with its other work, and leaves when it has none. */
  close(cause: string): void {
    this.#cause ??= cause;
    this.peer.close(cause);
    this.#socket.destroy();
  }
}

/** Gives the address of the engine's socket. How an engine is found, started or replaced is written once, in Rust. */
async function startEngine(store: string, signal: AbortSignal): Promise<string> {
  const options = { env: systemEnvironment(), windowsHide: true, signal };
  const { stdout } = await promisify(execFile)(BINARY, ["start", "--json", "--store", store], options).catch(
    (error: StartError): never => {
      throw new Error(whyNotStarted(error));
    },
  );
  try {
    return JSON.parse(stdout).socket;
  } catch {
    throw new Error("its executable printed something that is not JSON");
  }
}

function whyNotStarted(error: StartError): string {
  if (typeof error.code === "string") return `its executable cannot be run: ${messageOf(error)}`;
  const lastWords = error.stderr?.trim().split("\n").at(-1) ?? "";
  if (lastWords.startsWith("sideband: ")) return lastWords.slice("sideband: ".length);
  return `its executable ended with ${error.signal ?? `status ${error.code}`}${lastWords && `: ${lastWords}`}`;
}
