/** Reads a Session's log without copying it and without holding up DSH. */
import { setImmediate as breathe } from "node:timers/promises";
import type { RawEvent, SessionHeader } from "./dsh.ts";
import { type Entry, readEntry } from "./entries.ts";

/** Entries to look at before other work gets its turn: about a millisecond. */
const SLICE = 1_000;
/** The newest log format that Sideband has been run against. */
const NEWEST_FORMAT = 4;

export interface LogSource {
  readonly header: SessionHeader;
  readonly length: number;
  /** The number of events that a fork took over. */
  readonly inherited: number;
  eventAt(seq: number): RawEvent | undefined;
}

/** A log up to one moment. Later entries may be appended to the Session, and none ever changes. */
export class Log {
  readonly length: number;
  readonly inherited: number;
  readonly format: number;
  readonly #source: LogSource;

  constructor(source: LogSource) {
    if (!Number.isInteger(source.length))
      throw new Error("this DSH does not say how long a Session's log is");
    this.#source = source;
    this.length = source.length;
    this.inherited = source.inherited;
    this.format = source.header.version;
  }

  get knownFormat(): boolean {
    return this.format <= NEWEST_FORMAT;
  }

  at(seq: number): Entry {
    return readEntry(this.#source.eventAt(seq));
  }

  /** The event, by one of the other readers of `entries.ts`. */
  read<T>(seq: number, reader: (event: RawEvent) => T): T {
    return reader(this.#source.eventAt(seq) as RawEvent);
  }

  /** Whether the event is known to have been logged before this time. */
  isOlder(seq: number, milliseconds: number): boolean {
    return (this.#source.eventAt(seq)?.time ?? Infinity) < milliseconds;
  }

  /** The event as DSH would store it, to search what we have no words for. */
  json(seq: number): string {
    return JSON.stringify(this.#source.eventAt(seq));
  }

  *from(first: number): Generator<Entry> {
    for (let seq = first; seq < this.length; seq++) yield this.at(seq);
  }

  /** The position of the newest entry that passes `test`, or -1. */
  findLast(test: (entry: Entry) => boolean): number {
    let seq = this.length - 1;
    while (seq >= 0 && !test(this.at(seq))) seq--;
    return seq;
  }

  /** The type of the newest entry that has one of these types. */
  latest<T extends Entry["type"]>(...types: T[]): T | undefined {
    const seq = this.findLast(({ type }) => types.includes(type as T));
    return seq < 0 ? undefined : (this.at(seq).type as T);
  }
}

/** A walk from the newest entry to the oldest. It steps over the stream chunks of finished answers. */
export class Walk {
  readonly #log: Log;
  #next: number;

  constructor(log: Log) {
    this.#log = log;
    this.#next = log.length - 1;
  }

  /** Goes on until `visit` returns true or the entries run out. */
  async until(visit: (entry: Entry, seq: number) => boolean): Promise<void> {
    for (let visited = 1; this.#next >= 0; visited++) {
      const seq = this.#next--;
      const entry = this.#log.at(seq);
      if (entry.type === "answer") this.#next -= entry.chunks;
      if (visit(entry, seq)) return;
      if (visited % SLICE === 0) await breathe();
    }
  }
}
