/** Follows the Sessions that have a run, and what they ask of the user. It answers nothing. */
import { messageOf } from "../errors.ts";
import type { AskKind } from "../generated/wire.ts";
import type { Adapter, Ask, AskListener } from "./adapter.ts";
import type { Logger } from "./dsh.ts";

export class RunWatch {
  readonly #adapter: Adapter;
  readonly #logger: Logger;
  readonly #onChange: (session: string) => void;
  readonly #watched = new Set<string>();
  /** What is pending in any Session, by its id. */
  readonly #asks = new Map<string, Ask>();
  /** Only while something is watched, since following may cost work for every event of every Session. */
  #following: AbortController | undefined;

  constructor(adapter: Adapter, logger: Logger, onChange: (session: string) => void) {
    this.#adapter = adapter;
    this.#logger = logger;
    this.#onChange = onChange;
  }

  watch(session: string): void {
    this.#watched.add(session);
    if (this.#following) return;
    this.#following = new AbortController();
    const listener: AskListener = {
      asked: (ask): void => {
        this.#asks.set(ask.id, ask);
        this.changed(ask.session);
      },
      answered: (id): void => {
        const ask = this.#asks.get(id);
        this.#asks.delete(id);
        if (ask) this.changed(ask.session);
      },
    };
    this.#adapter
      .followAsks(listener, this.#following.signal)
      .catch((error: unknown): void => this.#logger.warn("%s", messageOf(error)));
  }

  unwatch(session: string): void {
    this.#watched.delete(session);
    if (this.#watched.size === 0) this.close();
  }

  /** Call it when a turn ends, a queued message is dropped or the Session goes idle. */
  changed(session: string): void {
    if (this.#watched.has(session)) this.#onChange(session);
  }

  /** The oldest approval or question that waits for the user. */
  ask(session: string): [AskKind, string] | null {
    const oldest = [...this.#asks.values()].find((ask) => ask.session === session);
    return oldest ? [oldest.kind, oldest.subject] : null;
  }

  close(): void {
    this.#following?.abort();
    this.#following = undefined;
    this.#asks.clear();
  }
}
