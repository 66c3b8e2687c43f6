/** Bare `/sideband`: a list of conversations, and a send with the defaults. */
import type { Option, Picker } from "../host.ts";
import type { Page } from "../page.ts";
import { explain } from "../words/refusals.ts";
import { newRequestId } from "./request-id.ts";
import { offer } from "./targets.ts";

export function picker(page: Page): Picker {
  const refuse = (error: unknown): Promise<never> => Promise.reject(new Error(explain(page.words, error)));
  /** By target, for the list that is open: a choice that is made again after a lost reply sends nothing twice. */
  let requests = new Map<string, string>();
  return {
    async options(session, signal): Promise<readonly Option[]> {
      const { targets } = await page.jobs("choices", { session }, signal).catch(refuse);
      requests = new Map();
      const { sessions, claudeCode, codex } = offer(page, session, targets);
      return [...sessions, ...claudeCode, ...codex];
    },
    async choose(session, target): Promise<void> {
      const request = requests.get(target) ?? newRequestId();
      requests.set(target, request);
      await page
        .jobs("handOff", { session, request, form: { targets: [target], preview: false } })
        .catch(refuse);
    },
  };
}
