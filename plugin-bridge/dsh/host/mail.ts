/** Puts waiting capsules ahead of a Session's next turn. */
import { randomUUID } from "node:crypto";
import { within } from "../deadline.ts";
import type { Engine } from "../engine/engine.ts";
import { messageOf } from "../errors.ts";
import type { Decision, Logger, Message, Step, TurnEnd } from "./dsh.ts";
import { pluginMessage } from "./log.ts";
import type { Traces } from "./traces.ts";
import { isPlaceholder, opensEmptyTurn, type Wakes } from "./wakes.ts";

/** The longest that a turn waits for the engine. */
const CLAIM_MS = 2_000;

const NO_STEP: Decision = { kind: "enter", messages: [] };

export class Mail {
  /** The Sessions that have mail, by the running engine's word. */
  readonly waiting = new Set<string>();
  readonly #engine: Engine;
  readonly #wakes: Wakes;
  readonly #traces: Traces;
  readonly #logger: Logger;

  constructor(engine: Engine, wakes: Wakes, traces: Traces, logger: Logger) {
    this.#engine = engine;
    this.#wakes = wakes;
    this.#traces = traces;
    this.#logger = logger;
  }

  /** The `agent/pre-step` listener. It claims after the others have had their say, and never throws on its own. */
  async beforeStep(step: Step, next: () => Promise<Decision>): Promise<Decision> {
    if (step.messages.some(opensEmptyTurn)) return this.#skip(step);
    const woken = step.messages.some(isPlaceholder);
    const decision = await next();
    if (decision.kind === "reject") return decision;
    if (!woken && (step.step > 1 || decision.messages.length === 0)) return decision;

    const capsules = await this.#claim(step);
    if (capsules.length === 0 && !woken) return decision;
    const prompted = step.step > 1 || step.messages.some(({ source }) => source.kind === "user");
    if (capsules.length === 0 && !prompted) return this.#skip(step);
    return {
      ...decision,
      messages: [...capsules, ...decision.messages.filter((message) => !isPlaceholder(message))],
    };
  }

  /**
   * A Session that the user stopped, or that another plugin keeps from running, is not woken again.
   * Call it before the engine hears of the turn's end, since a capsule that goes back asks for a new wake.
   */
  afterTurn(session: string, end: TurnEnd): void {
    const unsettled = this.#traces.watches(session);
    const refused =
      end.reason?.kind === "user" || end.kind === "blocked" || (end.kind === "error" && unsettled);
    if (refused && (unsettled || this.waiting.has(session))) this.#wakes.drop(session);
  }

  /** Ends the turn with no model call, and gives back what other plugins had queued for it. */
  #skip({ agent, messages }: Step): Decision {
    for (const message of messages.toReversed()) {
      const queued = agent.inbox.nextStep.some(({ id }) => id === message.id);
      if (!isPlaceholder(message) && !queued) agent.inbox.prepend("next-step", message);
    }
    this.#wakes.misfired(agent);
    return NO_STEP;
  }

  async #claim(step: Step): Promise<Message[]> {
    const { agent, signal } = step;
    if (this.#engine.up ? !this.waiting.has(agent.id) : !this.#engine.imminent) return [];
    const late = new AbortController();
    try {
      return await within(CLAIM_MS, this.#ask(step, late.signal), signal);
    } catch (error) {
      late.abort();
      if (!signal.aborted)
        this.#logger.warn("a turn of %s goes on without its mail: %s", agent.id, messageOf(error));
      return [];
    }
  }

  async #ask({ agent, turn }: Step, late: AbortSignal): Promise<Message[]> {
    await this.#engine.connect();
    if (late.aborted || !this.waiting.has(agent.id)) return [];
    const claim = { id: randomUUID(), turn, position: agent.session.seq };
    this.#traces.watch(agent.id);
    const grants = await this.#engine.call("claim", { reader: `session:${agent.id}`, claim }, late);
    // Nobody reads this result any more, so the engine must take the capsules back.
    if (late.aborted) this.#engine.notify("settle", { session: agent.id });
    return grants.map(({ job, text, summary }) => pluginMessage(job, text, summary));
  }
}
