/** Keeps this DSH attached to the engine, and carries requests to it across restarts. */
import process from "node:process";
import { Overdue, within } from "../deadline.ts";
import { messageOf, Refused } from "../errors.ts";
import { VERSION } from "../generated/wire.ts";
import type { Logger } from "../host/dsh.ts";
import { Connection } from "./connection.ts";
import { missingBinary } from "./installation.ts";
import {
  Disconnected,
  type EngineMethod,
  type Handlers,
  type Params,
  type Peer,
  type Result,
} from "./peer.ts";

export interface EngineOptions {
  readonly store: string;
  readonly logger: Logger;
  /** Called once per connection, so that each starts from a clean slate. */
  handlers(): Handlers;
  /** Resolves when DSH can serve the engine. */
  hostReady(): Promise<void>;
  /** What DSH attaches with. */
  greeting(): Params<"configure">;
}

/** No engine could be reached. The message is a whole sentence for the user. */
export class Unavailable extends Refused {
  constructor(why: string, chinese: string = why) {
    super(`Sideband is not running: ${why}`, { refusal: null, chinese: `Sideband 没有运行：${chinese}` });
  }
}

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
  readonly #stopped = new AbortController();
  #connection: Connection | undefined;
  /** The connection, from the moment that `attach` is sent. */
  #peer: Peer | undefined;
  /** The outcome of the start that is under way or done; absent between two connections. */
  #started: Promise<Peer> | undefined;
  /** Resolves once the latest connection has ended and the next may start. */
  #life: Promise<void> | undefined;
  #state: "starting" | "up" | "down" | "stopped" = "down";
  #greetedAt: number | undefined;
  #startFailed = false;
  #failures = 0;
  #pause: NodeJS.Timeout | undefined;

  constructor(options: EngineOptions) {
    this.#options = options;
  }

  /** It has answered `attach`, and so has said which Sessions have mail. */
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
    if (this.#state === "stopped") throw new Unavailable("it is being unloaded.", "它正在卸载。");
    this.#started ??= this.#start();
    if (this.up) return this.#started;
    try {
      return await within(START_MS, this.#started);
    } catch (error) {
      if (!(error instanceof Overdue)) throw new Unavailable(`${messageOf(error).replace(/\.$/, "")}.`);
      const { store } = this.#options;
      throw new Unavailable(
        `it is still starting, and another process may be using its store, ${store}. Try again shortly.`,
        `它仍在启动，可能有其他进程正在使用存储 ${store}。请稍后再试。`,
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

  /** Sends a notification now, or to the next engine right after its `attach`. */
  notify<M extends EngineMethod>(method: M, params: Params<M>): void {
    if (this.#peer && this.up) this.#peer.notify(method, params);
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

  stop(): void {
    this.#state = "stopped";
    clearTimeout(this.#pause);
    this.#stopped.abort();
    this.#connection?.close("it is being unloaded");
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

  /** The life of one connection. Resolves with the cause of its end, and never rejects. */
  async #run(onUp: (peer: Peer) => void): Promise<string> {
    const { store, handlers, hostReady, greeting } = this.#options;
    try {
      const missing = missingBinary();
      if (missing) return missing;
      await hostReady();
      // It throws if the settings are unusable, and no engine need be started for those.
      greeting();
      this.#greetedAt = performance.now();
      this.#connection = await Connection.open(store, handlers(), this.#stopped.signal);
      this.#stopped.signal.throwIfAborted();
      const { peer, ended } = this.#connection;
      const { isLeaving } = await peer.request("hello", { version: VERSION, environment: process.env });
      if (isLeaving) throw new Disconnected("its engine has stopped");
      const attached = peer.request("attach", { ...greeting(), process: process.pid });
      this.#peer = peer;
      await attached;
      for (const send of this.#unsent.values()) send(peer);
      this.#unsent.clear();
      if (this.#state === "starting") this.#state = "up";
      onUp(peer);
      return await ended;
    } catch (error) {
      this.#connection?.close(messageOf(error));
      return messageOf(error);
    }
  }

  #ended(cause: string): void {
    const lived = performance.now() - (this.#greetedAt ?? Infinity);
    this.#startFailed = !this.up;
    this.#failures = this.up && lived > HEALTHY_MS ? 1 : this.#failures + 1;
    this.#connection = this.#peer = this.#started = this.#greetedAt = undefined;
    if (this.#state === "stopped") return;
    this.#state = "down";
    this.#options.logger.warn("Sideband is not running: %s", cause);
    const pause = Math.min(FIRST_PAUSE_MS * 2 ** (this.#failures - 1), LONGEST_PAUSE_MS);
    this.#pause = setTimeout((): void => this.start(), pause).unref();
  }
}
