/** Bare `/sideband`: a list of Sessions, and a send with the defaults. */
import { NAME } from "../../web/api.ts";
import type { Decoration } from "../dsh/context.ts";
import type { Page } from "../page.ts";
import { explain } from "../words/refusals.ts";
import { offer } from "./targets.ts";

export function picker(page: Page): Decoration {
  const refuse = (error: unknown): Promise<never> => Promise.reject(new Error(explain(page.words, error)));
  return {
    name: NAME,
    available: (): boolean => true,
    ui: {
      kind: "popupSelect",
      options: ({ sessionId: session }, signal) =>
        page
          .jobs("choices", { session }, signal)
          .then(({ targets }) => offer(page, targets).sessions, refuse),
      onSelect: ({ id }, { sessionId: session }) =>
        page.jobs("handOff", { session, form: { targets: [id], preview: false } }).catch(refuse),
    },
  };
}
