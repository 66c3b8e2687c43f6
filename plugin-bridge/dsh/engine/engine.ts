/** Keeps one engine running, and carries requests to it across restarts. */
import { Overdue, within } from "../deadline.ts";
import { messageOf } from "../errors.ts";
import type { Logger } from "../host/dsh.ts";
import { missingBinary } from "./installation.ts";
import {
  Disconnected,
  type EngineMethod,
  type Handlers,
  type Params,
  type Peer,
  type Result,
} from "./peer.ts";
import { EngineProcess } from "./process.ts";

export interface EngineOptions {
  readonly store: string;
  readonly logger: Logger;
  /** Called once per process, so that each starts from a clean slate. */
  handlers(): Handlers;
  /** Resolves when DSH can serve the engine. */
  hostReady(): Promise<void>;
  /** The first request of each process. */
  greeting(): Params<"initialize">;
}

/** No engine could be reached. The message is a whole sentence for the user. */
export class Unavailable extends Error {}

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 30_000;
/** An engine that ran this long was healthy, and its end starts the back-off afresh. */
const HEALTHY_MS = 5_000;
/** After this many early ends in a row, nobody should count on the next start. */
const FAILING = 5;
/** How long a request waits for a start, and after which a start counts as stalled. */
const START_MS = 5_000;
/** How often one request is sent, in case it is the request that ends the engine. */
const ATTEMPTS = 3;

export class Engine {
  readonly #options: EngineOptions;
  /** Notifications that came while no engine was listening, without repeats. */
  readonly #unsent = new Map<string, (peer: Peer) => void>();
  #process: EngineProcess | undefined;
  /** The connection, from the moment that `initialize` is sent. */
  #peer: Peer | undefined;
  /** The outcome of the start that is under way or done; absent between two processes. */
  #started: Promise<Peer> | undefined;
  /** Resolves once the latest process has ended and the next may start. */
  #life: Promise<void> | undefined;
  #state: "starting" | "up" | "down" | "stopped" = "down";
  #greetedAt: number | undefined;
  #startFailed = false;
  #failures = 0;
  #pause: NodeJS.Timeout | undefined;

  constructor(options: EngineOptions) {
    this.#options = options;
  }

  /** It has answered `initialize`, and so has said which Sessions have mail. */
  get up(): boolean {
    return this.#state === "up";
  }

  /** It is not up, but there is reason to think that it will be in a moment. */
  get imminent(): boolean {
    if (this.#state === "up" || this.#state === "stopped") return false;
    const stalled = this.#greetedAt !== undefined && performance.now() - this.#greetedAt > START_MS;
    return !this.#startFailed && this.#failures < FAILING && !stalled;
  }

  /** Waits until the engine is up, and starts it now if it is between two attempts. */
  async connect(): Promise<Peer> {
    if (this.#state === "stopped") throw new Unavailable("Sideband is not running: it is being unloaded.");
    this.#started ??= this.#start();
    if (this.up) return this.#started;
    try {
      return await within(START_MS, this.#started);
    } catch (error) {
      throw new Unavailable(
        error instanceof Overdue
          ? `Sideband is still starting: another process may be using its store, ${this.#options.store}. Try again shortly.`
          : `Sideband is not running: ${messageOf(error).replace(/\.$/, "")}.`,
      );
    }
  }

  /**
   * Sends a request that is safe to repeat: if the engine dies before it answers, the next one gets it,
   * with `onRepeat` laid over its parameters.
   *
   * Rejects with the engine's refusal, with `Unavailable` if nothing was sent, or with `Disconnected`.
   */
  async call<M extends EngineMethod>(
    method: M,
    params: Params<M>,
    signal?: AbortSignal,
    onRepeat?: Partial<Params<M>>,
  ): Promise<Result<M>> {
    let lost: Disconnected | undefined;
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const connected = this.connect();
      const life = this.#life;
      try {
        const peer = await connected;
        signal?.throwIfAborted();
        return await peer.request(method, lost ? { ...params, ...onRepeat } : params);
      } catch (error) {
        if (!(error instanceof Disconnected)) throw error instanceof Unavailable ? (lost ?? error) : error;
        lost = error;
        await life;
      }
    }
    throw lost;
  }

  /** Sends a request that only waits, once. The engine drops it when the signal aborts. */
  async wait<M extends EngineMethod>(method: M, params: Params<M>, signal: AbortSignal): Promise<Result<M>> {
    const peer = await this.connect();
    signal.throwIfAborted();
    return peer.request(method, params, signal);
  }

  /** Sends a notification now, or to the next engine right after its `initialize`. */
  notify<M extends EngineMethod>(method: M, params: Params<M>): void {
    if (this.#peer) this.#peer.notify(method, params);
    else
      this.#unsent.set(JSON.stringify([method, params]), (peer: Peer): void => peer.notify(method, params));
  }

  /** Hands new settings to an engine that was greeted with older ones. */
  configure(params: Params<"configure">): void {
    this.#peer?.request("configure", params).catch((error: unknown): void => {
      if (!(error instanceof Disconnected)) this.#options.logger.warn("%s", messageOf(error));
    });
  }

  start(): void {
    this.connect().catch((): void => undefined);
  }

  /** Replaces the process, for settings that only `initialize` carries. */
  restart(): void {
    if (this.#peer) void this.#process?.stop("its settings changed");
  }

  async stop(): Promise<void> {
    this.#state = "stopped";
    clearTimeout(this.#pause);
    await this.#process?.stop("it is being unloaded");
  }

  #start(): Promise<Peer> {
    clearTimeout(this.#pause);
    this.#state = "starting";
    const started = Promise.withResolvers<Peer>();
    this.#life = this.#run(started.resolve).then((cause: string): void => {
      this.#ended(cause);
      started.reject(new Error(cause));
    });
    return started.promise;
  }

  /** The life of one process. Resolves with the cause of its end, and never rejects. */
  async #run(onUp: (peer: Peer) => void): Promise<string> {
    const { store, logger, handlers, hostReady, greeting } = this.#options;
    try {
      const missing = missingBinary();
      if (missing) return missing;
      this.#process = new EngineProcess(store, handlers(), logger);
      const { peer, ended } = this.#process;
      await Promise.race([hostReady(), ended]);
      const greeted = peer.request("initialize", greeting());
      [this.#peer, this.#greetedAt] = [peer, performance.now()];
      for (const send of this.#unsent.values()) send(peer);
      await greeted;
      this.#unsent.clear();
      if (this.#state === "starting") this.#state = "up";
      onUp(peer);
      return await ended;
    } catch (error) {
      await this.#process?.stop(messageOf(error));
      return messageOf(error);
    }
  }

  #ended(cause: string): void {
    const lived = performance.now() - (this.#greetedAt ?? Infinity);
    this.#startFailed = !this.up;
    this.#failures = this.up && lived > HEALTHY_MS ? 1 : this.#failures + 1;
    this.#process = this.#peer = this.#started = this.#greetedAt = undefined;
    if (this.#state === "stopped") return;
    this.#state = "down";
    this.#options.logger.warn("Sideband is not running: %s", cause);
    const pause = Math.min(FIRST_PAUSE_MS * 2 ** (this.#failures - 1), LONGEST_PAUSE_MS);
    this.#pause = setTimeout((): void => this.start(), pause).unref();
  }
}
