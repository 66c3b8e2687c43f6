/** Puts waiting capsules ahead of a Session's next turn. */
import { randomUUID } from "node:crypto";
import { within } from "../deadline.ts";
import type { Engine } from "../engine/engine.ts";
import { messageOf } from "../errors.ts";
import type { Ending } from "../generated/wire.ts";
import type { Adapter } from "./adapter.ts";
import { sessionAddress } from "./address.ts";
import type { Breaker } from "./breaker.ts";
import type { Decision, Logger, Message, Step } from "./dsh.ts";
import { isMessage, pluginMessage } from "./messages.ts";
import type { Records } from "./records.ts";
import { isPlaceholder, opensEmptyTurn, type Wakes } from "./wakes.ts";

/** The longest that a turn waits for the engine. */
const CLAIM_MS = 2_000;

export interface MailParts {
  readonly engine: Engine;
  readonly adapter: Adapter;
  readonly breaker: Breaker;
  readonly wakes: Wakes;
  readonly records: Records;
  readonly logger: Logger;
}

export class Mail {
  /** The Sessions that have mail, by the running engine's word. */
  readonly waiting = new Set<string>();
  readonly #parts: MailParts;
  /** The Sessions whose present turn we ended ourselves. */
  readonly #skipped = new Set<string>();

  /** The Sessions that have started a turn, until DSH calls our listener for the first time. */
  #beforeFirstCall: Set<string> | undefined = new Set();

  constructor(parts: MailParts) {
    this.#parts = parts;
  }

  /** The `agent/pre-step` listener. It claims after the others have had their say, and never throws on its own. */
  async beforeStep(step: Step, next: () => Promise<Decision>): Promise<Decision> {
    this.#beforeFirstCall = undefined;
    if (!this.#recognizes(step?.messages, Number.isInteger(step?.step))) return next();
    // This turn exists only to make a new Session show in the sidebar.
    if (step.messages.some(opensEmptyTurn)) return this.#skip(step);
    const decision = await next();
    // Another plugin refuses the step, so nothing would be logged.
    if (decision?.kind === "reject") return decision;
    if (!this.#recognizes(decision?.messages, decision?.kind === "enter")) return decision;

    // Quiet capsules join the start of a turn that runs anyway; they never prolong one or cause one.
    const woken = step.messages.some(isPlaceholder);
    if (!woken && (step.step > 1 || decision.messages.length === 0)) return decision;

    const capsules = await this.#claim(step);
    // The wake's capsule has gone, and with no prompt either the model would have nothing to answer.
    const prompted = step.step > 1 || step.messages.some(({ source }) => source.kind === "user");
    if (woken && capsules.length === 0 && !prompted) return this.#skip(step);
    const others = decision.messages.filter((message) => !isPlaceholder(message));
    return { ...decision, messages: [...capsules, ...others] };
  }

  turnStarted(session: string): void {
    this.#beforeFirstCall?.add(session);
  }

  /** On a DSH that no longer calls the listener, no capsule would arrive, and each wake would cost a useless turn. */
  stepStarted(session: string): void {
    if (this.#beforeFirstCall?.has(session))
      this.#parts.breaker.trip("this DSH starts a step without asking Sideband");
  }

  /**
   * A Session that the user stopped, or that another plugin keeps from running, is not woken again.
   * Call it before the engine hears of the turn's end, since a capsule that goes back asks for a new wake.
   */
  afterTurn(session: string, ending: Ending): void {
    const { records, wakes } = this.#parts;
    const unsettled = records.watches(session);
    const skipped = this.#skipped.delete(session);
    const refused =
      ending === "stopped" || (ending === "blocked" && !skipped) || (ending === "error" && unsettled);
    if (refused && (unsettled || this.waiting.has(session))) wakes.drop(session);
  }

  /** One odd message is another plugin's slip, which costs this step its mail. Anything more is DSH's own doing. */
  #recognizes(messages: unknown, restIsKnown: boolean): boolean {
    const listed = restIsKnown && Array.isArray(messages);
    if (listed && messages.every(isMessage)) return true;
    if (!listed || !messages.some(isMessage)) {
      this.#parts.breaker.trip("this DSH starts a step in a way that Sideband does not know");
    }
    return false;
  }

  /** Ends the turn with no model call, and gives back what other plugins had queued for it. */
  #skip({ agent, messages }: Step): Decision {
    for (const message of messages.toReversed()) {
      const queued = agent.inbox.nextStep.some(({ id }) => id === message.id);
      if (!isPlaceholder(message) && !queued) agent.inbox.prepend("next-step", message);
    }
    this.#skipped.add(agent.id);
    this.#parts.wakes.misfired(agent);
    return this.#parts.adapter.noStep;
  }

  async #claim(step: Step): Promise<Message[]> {
    const { engine, breaker, logger } = this.#parts;
    const late = new AbortController();
    try {
      const mayHaveMail = engine.up ? this.waiting.has(step.agent.id) : engine.imminent;
      if (breaker.tripped || !mayHaveMail) return [];
      return await within(CLAIM_MS, this.#ask(step, late.signal), step.signal);
    } catch (error) {
      late.abort();
      if (!step.signal?.aborted) {
        logger.warn("a turn of %s goes on without its mail: %s", step.agent?.id, messageOf(error));
      }
      return [];
    }
  }

  async #ask({ agent, turn }: Step, late: AbortSignal): Promise<Message[]> {
    const { engine, adapter, breaker, records } = this.#parts;
    await engine.connect();
    if (late.aborted || !this.waiting.has(agent.id)) return [];
    // We are inside a turn. In a log that does not show even that, no receipt could be found.
    const log = adapter.log(agent.session);
    if (log.latest("turnStart", "turnEnd", "unreadable") !== "turnStart") {
      breaker.trip("this DSH keeps a Session's log in a form that Sideband does not know");
    }
    await breaker.beforeAdding(agent.session);
    if (late.aborted) return [];

    const claim = { id: randomUUID(), proof: { record: { turn, position: log.length } } };
    records.watch(agent.id);
    const conversation = sessionAddress(agent.id);
    const principal = { kind: "model", conversation, folder: null } as const;
    const { capsules } = await engine.call("claim", { principal, claim }, late);
    // Nobody reads this result any more, so the engine must take the capsules back.
    if (late.aborted) engine.notify("recordChanged", { conversation });
    return capsules.map(({ job, text, summary }) => pluginMessage(log.format, job, text, summary));
  }
}
