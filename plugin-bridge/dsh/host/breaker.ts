/**
 * Stops all delivery once DSH has failed to store a message of ours, or has shown a shape that we do not know.
 *
 * DSH accepts a message first and fails to write it later, and from then on every turn of that Session fails.
 * A restart forgets the message, so only a note on disk keeps us from adding it again.
 */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf } from "../errors.ts";
import { type Context, type Logger, type Session, service } from "./dsh.ts";
import { turnedOff } from "./versions.ts";

export interface BreakerOptions {
  /** The file that remembers a message which DSH could not store. */
  readonly note: string;
  /** Names this DSH and this Sideband. A note about other versions does not count. */
  readonly versions: string;
}

export class Breaker {
  readonly #ctx: Context;
  readonly #logger: Logger;
  readonly #options: BreakerOptions;
  #tripped: Error | undefined;

  constructor(ctx: Context, logger: Logger, options: BreakerOptions) {
    this.#ctx = ctx;
    this.#logger = logger;
    this.#options = options;
    const [versions, ...cause] = existsSync(options.note)
      ? readFileSync(options.note, "utf8").split("\n")
      : [];
    if (versions === options.versions) this.#tripUnstorable(cause.join(" "));
  }

  get tripped(): boolean {
    return this.#tripped !== undefined;
  }

  /** Throws, with a sentence for the user, if delivery has stopped. */
  check(): void {
    if (this.#tripped) throw this.#tripped;
  }

  /** Stops delivery until Sideband is loaded again. */
  trip(cause: string, remedy?: string): void {
    if (this.#tripped) return;
    this.#tripped = turnedOff(cause, remedy);
    this.#logger.warn("%s", this.#tripped.message);
  }

  /** Rejects if the Session cannot be stored as it is, so that another's message is not taken for ours. */
  async beforeAdding(session: Session): Promise<void> {
    this.check();
    await service(this.#ctx, "sessions").flush(session);
    this.check();
  }

  /** Never rejects. */
  async afterAdding(session: Session): Promise<void> {
    try {
      const store = service(this.#ctx, "sessions");
      if (store.get(session.id) === session) await store.flush(session);
    } catch (error) {
      // A full disk says nothing about the message.
      if (!fromSystem(error) && !this.#tripped) this.#remember(messageOf(error));
    }
  }

  #remember(cause: string): void {
    const { note, versions } = this.#options;
    this.#tripUnstorable(cause);
    try {
      mkdirSync(dirname(note), { recursive: true, mode: 0o700 });
      writeFileSync(note, `${versions}\n${cause}`, { flush: true });
    } catch (error) {
      this.#logger.warn("%s", messageOf(error));
    }
  }

  #tripUnstorable(cause: string): void {
    this.trip(
      `this DSH could not store a message from Sideband (${cause})`,
      `Restart DSH if a Session's turns fail. To try again, update either, or delete ${this.#options.note} and restart.`,
    );
  }
}

function fromSystem(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const inner: unknown[] = error instanceof AggregateError ? error.errors : [error.cause];
  return "syscall" in error || inner.some(fromSystem);
}
