/** One Session's jobs, kept current by a request that the engine answers only when one of them changes. */
import { messageOf } from "../errors.ts";
import type { FeedUpdate, JobView } from "../generated/wire.ts";
import type { Store } from "./host.ts";

type Watch = (after: number | null, signal: AbortSignal) => Promise<FeedUpdate>;

export interface FeedState {
  /** Absent until the first answer. */
  readonly jobs?: ReadonlyMap<string, JobView>;
  /** Why the jobs may be out of date. */
  readonly trouble?: string;
}

const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 15_000;
/** A restart of the engine, or a proxy's time-out, ends a request too, and is no news. */
const QUIET_FAILURES = 2;

export class Feed implements Store<FeedState> {
  readonly #watch: Watch;
  readonly #onRecovery: () => void;
  readonly #listeners = new Set<() => void>();
  #state: FeedState = {};
  #running: AbortController | undefined;

  constructor(watch: Watch, onRecovery: () => void) {
    this.#watch = watch;
    this.#onRecovery = onRecovery;
  }

  getSnapshot(): FeedState {
    return this.#state;
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    if (!this.#running) this.renew();
    return (): void => {
      this.#listeners.delete(listener);
      // A change of view removes the old components just before it adds the new ones.
      queueMicrotask((): void => {
        if (this.#listeners.size > 0) return;
        this.#state = {};
        this.renew();
      });
    };
  }

  /** Starts afresh, if anyone looks. A hidden tab holds no request: a browser allows a host only six. */
  renew(): void {
    this.#running?.abort();
    this.#running = this.#listeners.size > 0 && !document.hidden ? new AbortController() : undefined;
    if (this.#running) void this.#follow(this.#running.signal);
  }

  async #follow(signal: AbortSignal): Promise<void> {
    let cursor: number | null = null;
    for (let failures = 0; !signal.aborted; ) {
      try {
        const update = await this.#watch(cursor, signal);
        signal.throwIfAborted();
        [cursor, failures] = [update.cursor, 0];
        this.#apply(update);
      } catch (error) {
        if (signal.aborted) return;
        cursor = null;
        if (failures >= QUIET_FAILURES) this.#publish({ ...this.#state, trouble: messageOf(error) });
        const pause = Math.min(FIRST_PAUSE_MS * 4 ** failures++, LONGEST_PAUSE_MS);
        await new Promise((resolve) => setTimeout(resolve, pause));
      }
    }
  }

  #apply(update: FeedUpdate): void {
    const jobs = new Map(update.whole ? [] : this.#state.jobs);
    for (const job of update.jobs) jobs.set(job.status.id, job);
    for (const id of update.gone) jobs.delete(id);
    if (this.#state.trouble) this.#onRecovery();
    this.#publish({ jobs });
  }

  #publish(state: FeedState): void {
    this.#state = state;
    for (const listener of this.#listeners) listener();
  }
}
