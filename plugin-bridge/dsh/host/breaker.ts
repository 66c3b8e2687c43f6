/**
 * Stops all delivery once DSH has failed to store a message of ours, or has shown a shape that we do not know.
 *
 * DSH accepts a message first and fails to write it later, and from then on every turn of that Session fails.
 * A restart forgets the message, so only a note on disk keeps us from adding it again.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../errors.ts";
import { type Context, type Logger, type Session, service } from "./dsh.ts";
import { offNotePath, stillOff, turnOff } from "./off.ts";

/** A write that fails only once, or because its Session is closing, says nothing about the message. */
const SECOND_TRY_MS = 100;

export class Breaker {
  readonly #ctx: Context;
  readonly #logger: Logger;
  readonly #versions: string;
  #tripped: Error | undefined;

  /** `versions` names this DSH and this Sideband: a change of either is worth another try. */
  constructor(ctx: Context, logger: Logger, versions: string) {
    this.#ctx = ctx;
    this.#logger = logger;
    this.#versions = versions;
    this.#tripped = stillOff(ctx, versions);
  }

  get tripped(): boolean {
    return this.#tripped !== undefined;
  }

  /** Throws, with a sentence for the user, if delivery has stopped. */
  check(): void {
    if (this.#tripped) throw this.#tripped;
  }

  /** Stops delivery until Sideband is loaded again. */
  trip(cause: string): void {
    this.#turnOff(cause);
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
      await this.#flushIfLoaded(session).catch(async (): Promise<void> => {
        await sleep(SECOND_TRY_MS);
        await this.#flushIfLoaded(session);
      });
    } catch (error) {
      // A full disk is not the message's fault.
      if (fromSystem(error)) return;
      this.#turnOff(
        `this DSH could not store a message from Sideband (${messageOf(error)})`,
        `Restart DSH if a Session's turns fail. To try again, update either, or delete ${offNotePath(this.#ctx)} and restart.`,
        this.#versions,
      );
    }
  }

  async #flushIfLoaded(session: Session): Promise<void> {
    const store = this.#ctx.get("sessions");
    if (store?.get(session.id) === session) await store.flush(session);
  }

  #turnOff(cause: string, remedy?: string, holdsFor?: string): void {
    if (this.#tripped) return;
    this.#tripped = turnOff(this.#ctx, cause, remedy, holdsFor);
    this.#logger.warn("%s", this.#tripped.message);
  }
}

function fromSystem(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const inner: unknown[] = error instanceof AggregateError ? error.errors : [error.cause];
  return "syscall" in error || inner.some(fromSystem);
}
