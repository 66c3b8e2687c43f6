/** Bare `/sideband`: a list of Sessions, and a send with the defaults. */
import type { Picker } from "../host.ts";
import type { Page } from "../page.ts";
import { explain } from "../words/refusals.ts";
import { offer } from "./targets.ts";

export function picker(page: Page): Picker {
  const refuse = (error: unknown): Promise<never> => Promise.reject(new Error(explain(page.words, error)));
  return {
    options: (session, signal) =>
      page.jobs("choices", { session }, signal).then(({ targets }) => offer(page, targets).sessions, refuse),
    choose: (session, target) =>
      page.jobs("handOff", { session, form: { targets: [target], preview: false } }).catch(refuse),
  };
}
