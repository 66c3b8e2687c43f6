/** JSON-RPC 2.0 over a pair of streams: one line per message, requests in both directions. */
import type { Readable, Writable } from "node:stream";
import { setImmediate as breathe } from "node:timers/promises";
import { messageOf, Refused } from "../errors.ts";
import type { EngineMethods, ErrorAnswer, HostMethods } from "../generated/wire.ts";

export type EngineMethod = keyof EngineMethods;
export type Params<M extends EngineMethod> = EngineMethods[M]["params"];
export type Result<M extends EngineMethod> = EngineMethods[M]["result"];

/** A method whose result is `null` may return nothing. */
type Returned<R> = [R] extends [null] ? ReturnType<() => void> | Promise<void> : R | Promise<R>;

/** What the engine may call. The signal aborts when the engine withdraws the request or goes away. */
export type Handlers = {
  readonly [M in Exclude<keyof HostMethods, typeof CANCEL>]: (
    params: HostMethods[M]["params"],
    signal: AbortSignal,
  ) => Returned<HostMethods[M]["result"]>;
};

/** The engine went away before it answered, so the request may or may not have taken effect. */
export class Disconnected extends Error {}

interface Frame {
  readonly id?: number | null;
  readonly method?: string;
  readonly params?: unknown;
  readonly result?: unknown;
  readonly error?: ErrorAnswer;
}

const CANCEL = "$/cancel";
const MAX_FRAME_BYTES: number = 64 * 1024 * 1024;
const BURST_BYTES = 16_384;
const NEWLINE = 0x0a;
const METHOD_NOT_FOUND = -32601;
const REFUSED = -32000;

/** Our end of the connection to one engine. */
export class Peer {
  readonly #output: Writable;
  readonly #handlers: Handlers;
  readonly #asked = new Map<number, PromiseWithResolvers<unknown>>();
  readonly #serving = new Map<number, AbortController>();
  #lastId = 0;
  #closed: Disconnected | undefined;

  /** `onGarbage` is told when the input breaks the protocol; nothing more is read after that. */
  constructor(input: Readable, output: Writable, handlers: Handlers, onGarbage: (problem: string) => void) {
    this.#output = output;
    this.#handlers = handlers;
    // A broken pipe means that the engine has gone, which its owner hears of.
    output.on("error", (): void => undefined);
    this.#read(input).catch((error: unknown): void => onGarbage(messageOf(error)));
  }

  /** Rejects with the engine's own words, or with `Disconnected`. The signal withdraws the request. */
  request<M extends EngineMethod>(method: M, params: Params<M>, signal?: AbortSignal): Promise<Result<M>> {
    if (this.#closed) return Promise.reject(this.#closed);
    const [id, answer] = [++this.#lastId, Promise.withResolvers<unknown>()];
    this.#asked.set(id, answer);
    this.#write({ id, method, params });
    const withdraw = (): void => {
      this.#asked.delete(id);
      this.#write({ method: CANCEL, params: { id } });
      answer.reject(signal?.reason);
    };
    signal?.addEventListener("abort", withdraw);
    const answered = answer.promise as Promise<Result<M>>;
    return signal ? answered.finally((): void => signal.removeEventListener("abort", withdraw)) : answered;
  }

  notify<M extends EngineMethod>(method: M, params: Params<M>): void {
    this.#write({ method, params });
  }

  /** Hangs up before it aborts anything, so that no aborted call is reported as a failure. */
  close(reason: string): void {
    if (this.#closed) return;
    this.#closed = new Disconnected(reason);
    this.#output.end();
    for (const call of this.#serving.values()) call.abort();
    for (const answer of this.#asked.values()) answer.reject(this.#closed);
    this.#asked.clear();
  }

  /** Splits on line feeds alone: `readline` would also split at U+2028, which JSON leaves unescaped. */
  async #read(input: Readable): Promise<void> {
    let pieces: Buffer[] = [];
    let size = 0;
    // By default a throw would destroy the stream, and garbage would then look like a broken connection.
    for await (let chunk of input.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      // Starting a model call takes DSH a millisecond or two, so a burst of them must not share one turn.
      if (chunk.length > BURST_BYTES) await breathe();
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
        this.#receive(Buffer.concat([...pieces, chunk.subarray(0, end)]));
        [pieces, size, chunk] = [[], 0, chunk.subarray(end + 1)];
      }
      pieces.push(chunk);
      size += chunk.length;
      if (size > MAX_FRAME_BYTES) throw new Error("it sent a message of over 64 MB");
    }
  }

  #receive(line: Buffer): void {
    if (this.#closed) return;
    const { id, method, params, result, error } = parse(line);
    if (method === CANCEL) {
      this.#serving.get((params as { id: number }).id)?.abort();
    } else if (method !== undefined) {
      void this.#serve(id ?? undefined, method, params);
    } else if (typeof id === "number") {
      const answer = this.#asked.get(id);
      this.#asked.delete(id);
      if (error) answer?.reject(new Refused(error.message, error.data));
      else answer?.resolve(result);
    }
  }

  /** Starts the handler synchronously, so that calls take effect in the order in which they came. */
  async #serve(id: number | undefined, method: string, params: unknown): Promise<void> {
    const known = Object.hasOwn(this.#handlers, method);
    const call = new AbortController();
    if (id !== undefined) this.#serving.set(id, call);
    let outcome: Frame;
    try {
      if (!known) throw new Error(`the plugin has no method ${method}`);
      outcome = {
        result: (await this.#handlers[method as keyof Handlers](params as never, call.signal)) ?? null,
      };
    } catch (error) {
      outcome = { error: { code: known ? REFUSED : METHOD_NOT_FOUND, message: messageOf(error) } };
    }
    if (id === undefined) return;
    this.#serving.delete(id);
    if (!call.signal.aborted) this.#write({ id, ...outcome });
  }

  #write(frame: Frame): void {
    if (!this.#closed) this.#output.write(`${JSON.stringify({ jsonrpc: "2.0", ...frame }, wellFormed)}\n`);
  }
}

function parse(line: Buffer): Frame {
  try {
    return { ...JSON.parse(line.toString()) };
  } catch {
    // The parser's own message would quote the line, which may hold conversation text.
    throw new Error("it sent a line that is not JSON");
  }
}

/** The engine's parser refuses half of a surrogate pair. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}
