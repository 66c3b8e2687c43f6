/** The visible text of a Session, frozen at one moment and read newest first. */
import { setImmediate as breathe } from "node:timers/promises";
import type { Page, Span, VisibleMessage, Work } from "../generated/wire.ts";
import type { Delta, Entry } from "./entries.ts";
import { type Log, Walk } from "./log.ts";
import { readWork } from "./work.ts";

type Said = Omit<VisibleMessage, "cut">;

/** A page ends at either limit, which keeps its encoding near a millisecond. */
const PAGE_CHARS = 100_000;
const PAGE_MESSAGES = 500;
/** Nothing before one of these belongs to the output in progress. */
const BEFORE_STREAM: readonly Entry["type"][] = [
  "turnStart",
  "turnEnd",
  "stepStart",
  "stepEnd",
  "input",
  "answer",
  "failedAttempt",
];
const SURROGATE_PAIR = /[\ud800-\udbff][\udc00-\udfff]/g;

/**
 * Freezing costs the same for any Session, since the log only grows. Reading goes back as far as it is
 * asked to, and through the log itself, so it finds the originals that `/compact` hid from the model.
 */
export class Conversation {
  /** The `seq` of the last event that is included. */
  readonly boundary: number;
  readonly #log: Log;
  readonly #walk: Walk;
  /** What the walk has found so far, newest first. */
  readonly #said: Said[] = [];
  /** Where the log has each of those. */
  readonly #places: number[] = [];
  /** The deltas of output that is still being written, newest first; absent once the walk is past them. */
  #partial: Delta[] | undefined;

  /** `unlogged` is the output in progress that the log lacks. */
  constructor(log: Log, unlogged: readonly Delta[]) {
    this.boundary = Math.max(log.length - 1, 0);
    this.#log = log;
    this.#walk = new Walk(log);
    this.#partial = unlogged.toReversed();
  }

  async read(span: Span): Promise<Page> {
    const messages: VisibleMessage[] = [];
    for (let chars = 0; ; ) {
      const said = await this.#at(span, messages.length);
      if (!said) return { messages, done: true };
      if (chars >= PAGE_CHARS || messages.length >= PAGE_MESSAGES) return { messages, done: false };
      const message = ending(said, span.maxChars);
      messages.push(message);
      chars += message.text.length;
    }
  }

  async count(span: Span): Promise<number> {
    let count = 0;
    while (await this.#at(span, count)) {
      if (++count % PAGE_MESSAGES === 0) await breathe();
    }
    return count;
  }

  /** What was done since the span's oldest message or, if nothing limits their number, since the one before it. */
  async work(span: Span): Promise<Work> {
    const count = await this.count(span);
    return readWork(this.#log, this.#places[count === span.limit ? count - 1 : count] ?? 0);
  }

  /** The span's message at `offset`. Callers ask in order, and stop at the first that is not there. */
  async #at({ skip, limit, until }: Span, offset: number): Promise<Said | undefined> {
    if (offset >= (limit ?? Infinity)) return undefined;
    const index = skip + offset;
    const found = (): boolean => index < this.#said.length;
    if (!found())
      await this.#walk.until((entry, seq) => {
        this.#take(entry);
        while (this.#places.length < this.#said.length) this.#places.push(seq);
        return found();
      });
    const said = this.#said[index];
    return until && said?.key === until ? undefined : said;
  }

  #take(entry: Entry): void {
    if (entry.type === "unreadable") {
      throw new Error(`this DSH logs ${entry.name} events in a form that Sideband does not know`);
    }
    if (this.#partial) this.#takePartial(this.#partial, entry);
    if (entry.type === "answer") {
      this.#add(entry.id, "assistant", entry.text);
    } else if (
      entry.type === "goal" ||
      (entry.type === "input" && entry.original && entry.author === "user")
    ) {
      this.#add(entry.id, "user", entry.text);
    }
  }

  #takePartial(deltas: Delta[], entry: Entry): void {
    if (entry.type === "delta") {
      deltas.push(entry);
    } else if (BEFORE_STREAM.includes(entry.type)) {
      this.#partial = undefined;
      const blocks: string[] = [];
      for (const { block, text } of deltas) blocks[block] = text + (blocks[block] ?? "");
      this.#add(null, "assistant", blocks.filter(Boolean).join("\n"));
    }
  }

  #add(key: Said["key"], role: Said["role"], text: string): void {
    if (/\S/.test(text)) this.#said.push({ key, role, text });
  }
}

/** At most the last `maxChars` of a message, cut between two characters. */
function ending(said: Said, maxChars: number): VisibleMessage {
  let start = said.text.length - maxChars;
  if (start <= 0) return { ...said, cut: 0 };
  if ((said.text.codePointAt(start - 1) ?? 0) > 0xffff) start++;
  const pairs = said.text.slice(0, start).match(SURROGATE_PAIR)?.length ?? 0;
  return { ...said, text: said.text.slice(start), cut: start - pairs };
}
