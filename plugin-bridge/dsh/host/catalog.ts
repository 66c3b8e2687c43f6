/** Which Sessions are on disk. DSH opens every log to find that out, so its answer is kept. */
import type { Adapter } from "./adapter.ts";
import type { SessionHeader } from "./dsh.ts";

/** Only another DSH process on this home makes a Session that this one has not seen. */
const FRESH_MS = 5_000;

export class Catalog {
  readonly #adapter: Adapter;
  readonly #onDeleted: () => void;
  /** A header never changes. */
  #headers = new Map<string, SessionHeader>();
  /** Absent when the list is known to be incomplete. */
  #listedAt: number | undefined;
  #outdatings = 0;

  /** DSH announces no deletion, so `onDeleted` is called when a new list lacks a Session of the last. */
  constructor(adapter: Adapter, onDeleted: () => void) {
    this.#adapter = adapter;
    this.#onDeleted = onDeleted;
  }

  get(id: string): SessionHeader | undefined {
    return this.#headers.get(id);
  }

  /** Call it when a Session is unloaded: if it is new, the list lacks it. */
  unloaded(id: string): void {
    if (this.#headers.has(id)) return;
    this.#listedAt = undefined;
    this.#outdatings++;
  }

  /** Every stored Session that this process has made or seen. Those of others follow in the background. */
  async ids(): Promise<string[]> {
    if (this.#listedAt === undefined) {
      await this.refresh();
    } else if (performance.now() - this.#listedAt > FRESH_MS) {
      this.#listedAt = performance.now();
      this.refresh().catch((): void => undefined);
    }
    return [...this.#headers.keys()];
  }

  async refresh(): Promise<void> {
    const outdatings = this.#outdatings;
    const headers = await this.#adapter.storedHeaders();
    if (outdatings !== this.#outdatings) return this.refresh();
    const earlier = [...this.#headers.keys()];
    this.#headers = new Map(headers.map((header) => [header.id, header]));
    this.#listedAt = performance.now();
    if (earlier.some((id) => !this.#headers.has(id))) this.#onDeleted();
  }
}
