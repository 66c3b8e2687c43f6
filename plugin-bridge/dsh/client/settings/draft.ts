/** The settings as the card's fields hold them. */
import type { AgentSends, Settings } from "../../generated/wire.ts";
import { wholeNumber } from "../parts/numbers.ts";

export interface Draft {
  /** `SESSION_MODEL`, `ENDPOINT`, or what `hostRoute` gives. */
  readonly route: string;
  readonly url: string;
  readonly model: string;
  readonly keyEnv: string;
  readonly last: string;
  readonly days: string;
  readonly agentSends: AgentSends;
}

export const SESSION_MODEL = "session";
export const ENDPOINT = "endpoint";

export function hostRoute(provider: string, model: string): string {
  return JSON.stringify({ provider, model });
}

export function draftOf(settings: Settings): Draft {
  const { provider, model, endpoint, apiKeyEnv, defaultLastMessages, retainTextDays, agentSends } = settings;
  const throughDsh = model ? hostRoute(provider, model) : SESSION_MODEL;
  return {
    route: endpoint ? ENDPOINT : throughDsh,
    url: endpoint ?? "",
    model: endpoint ? model : "",
    keyEnv: apiKeyEnv ?? "",
    last: String(defaultLastMessages),
    days: String(retainTextDays ?? ""),
    agentSends,
  };
}

/** Only what differs, so that all else still follows the row's configuration. A route's keys go together. */
export function changesOf(draft: Draft, before: Draft): Partial<Settings> {
  const route = routeOf(draft);
  return {
    ...(JSON.stringify(route) !== JSON.stringify(routeOf(before)) && route),
    ...(draft.last !== before.last && { defaultLastMessages: wholeNumber(draft.last) }),
    ...(draft.agentSends !== before.agentSends && { agentSends: draft.agentSends }),
    ...(draft.days !== before.days && {
      retainTextDays: draft.days.trim() === "" ? null : wholeNumber(draft.days),
    }),
  };
}

function routeOf({ route, url, model, keyEnv }: Draft): Partial<Settings> {
  const none = { provider: "", model: "", endpoint: null, apiKeyEnv: null };
  if (route === SESSION_MODEL) return none;
  if (route !== ENDPOINT) return { ...none, ...JSON.parse(route) };
  return { ...none, model: model.trim(), endpoint: url.trim(), apiKeyEnv: keyEnv.trim() || null };
}
