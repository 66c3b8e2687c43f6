/**
 * Starts turns by queueing a placeholder, which the pre-step listener swaps for the capsules.
 *
 * No capsule ever sits in DSH's inbox: a shutdown empties it, and a crash can lose what a turn took from it.
 */
import { randomUUID } from "node:crypto";
import type { Wake } from "../generated/wire.ts";
import type { Breaker } from "./breaker.ts";
import { type Agent, type Context, type Message, service } from "./dsh.ts";
import { pluginMessage, textOf } from "./messages.ts";

const WAKE = "sideband-wake-";
const EMPTY_TURN = "sideband-open-";
/** The queue dock shows this, and so might a model, if the plugin were removed after a crash. */
const TEXT = "Context from another conversation is waiting (Sideband).";

/** One that the user has rewritten in the queue dock is the user's, and is left alone. */
export function isPlaceholder(message: Message): boolean {
  return isPlaceholderId(message.id) && textOf(message) === TEXT;
}

export function isPlaceholderId(id: string): boolean {
  return id.startsWith(WAKE) || id.startsWith(EMPTY_TURN);
}

export function opensEmptyTurn(message: Message): boolean {
  return message.id.startsWith(EMPTY_TURN);
}

/** Logs a turn that has no step, and so makes no model call. */
export async function runEmptyTurn(agent: Agent): Promise<void> {
  agent.followup(placeholder(agent, EMPTY_TURN));
  await agent.whenIdle();
}

function placeholder({ session }: Agent, prefix: string): Message {
  return pluginMessage(session.header.version, prefix + randomUUID(), TEXT, TEXT);
}

function placeholders({ inbox }: Agent): Message[] {
  return [...inbox.nextStep, ...inbox.nextTurn].filter(isPlaceholder);
}

export interface WakeOptions {
  readonly breaker: Breaker;
  load(session: string): Promise<Agent>;
  /** The user does not want this Session woken. */
  onDropped(session: string): void;
  /** Runs `task` after DSH's current event, unless the plugin has been unloaded by then. */
  later(task: () => void): void;
}

export class Wakes {
  readonly #ctx: Context;
  readonly #options: WakeOptions;
  /** Sessions that the engine wants woken, each with its latest request, which a later one overrules. */
  readonly #wanted = new Map<string, Wake>();
  /** Sessions whose queue stalled behind an empty turn of ours. */
  readonly #stalled = new Set<string>();
  #withdrawing = false;

  constructor(ctx: Context, options: WakeOptions) {
    this.#ctx = ctx;
    this.#options = options;
  }

  async set(wake: Wake): Promise<void> {
    if (!wake.wanted) return this.#unwant(wake.conversation);
    // The capsule keeps its wake, for a DSH that can take it.
    if (this.#options.breaker.tripped) return;
    this.#wanted.set(wake.conversation, wake);
    const agent = await this.#options.load(wake.conversation);
    await this.#options.breaker.beforeAdding(agent.session);
    if (this.#wanted.get(wake.conversation) === wake) this.#arm(agent);
  }

  /** Makes the Session's waiting capsules quiet. */
  drop(session: string): void {
    this.#wanted.delete(session);
    this.#options.onDropped(session);
    this.#options.later((): void => {
      if (!this.#wanted.has(session)) this.#unwant(session);
    });
  }

  /** A placeholder found no capsule. Its empty turn stops DSH's driver, with prompts perhaps still queued. */
  misfired(agent: Agent): void {
    this.#stalled.add(agent.id);
  }

  /** A placeholder that a crash left in the queue would run ahead of the user's next prompt. */
  onLoaded(agent: Agent): void {
    this.#withdraw(agent);
  }

  onIdle(agent: Agent): void {
    const stalled = this.#stalled.delete(agent.id);
    if (!stalled && !this.#wanted.has(agent.id)) return;
    this.#options.later((): void => {
      if (agent.status !== "idle" || this.#options.breaker.tripped) return;
      if (this.#wanted.has(agent.id) && placeholders(agent).length > 0) {
        // The turn ahead of it failed, which parks the queue.
        this.#arm(agent);
      } else if (stalled && agent.inbox.nextTurn.length > 0) {
        // A follow-up starts the head of the queue at once, so this one can go again.
        agent.followup(placeholder(agent, WAKE));
        this.#withdraw(agent);
      }
    });
  }

  onDiscarded(agent: Agent, message: Message): void {
    if (this.#withdrawing || !isPlaceholder(message)) return;
    const wake = this.#wanted.get(agent.id);
    // Steering it from the queue dock removes it and puts it back.
    this.#options.later((): void => {
      if (this.#wanted.get(agent.id) === wake && placeholders(agent).length === 0) this.drop(agent.id);
    });
  }

  /** With no listener left, a model would read the placeholders. */
  close(): void {
    for (const session of this.#wanted.keys()) this.#unwant(session);
  }

  #arm(agent: Agent): void {
    if (agent.status === "running" && placeholders(agent).length > 0) return;
    this.#withdraw(agent);
    agent.followup(placeholder(agent, WAKE));
  }

  #unwant(session: string): void {
    this.#wanted.delete(session);
    const agent = service(this.#ctx, "agents").get(session);
    if (agent) this.#withdraw(agent);
  }

  #withdraw(agent: Agent): void {
    this.#withdrawing = true;
    try {
      for (const { id } of placeholders(agent)) agent.inbox.remove(id);
    } finally {
      this.#withdrawing = false;
    }
  }
}
