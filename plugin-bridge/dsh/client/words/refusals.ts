/** The engine words its refusals for the command line: in English, with ids and flags. */
import { messageOf } from "../../errors.ts";
import type { Words } from "./en.ts";
import { partyName } from "./phrases.ts";

type Refusals = Words["refusal"];

const PARTY = /\b((?:session|room|agent):[\w.-]*\w)(?: "(.*)")?/g;
const JOB = /\bsb-[0-9a-f-]{36}\b/g;

/** Those that the page's own controls can meet. A pattern's group is the phrase's argument. */
const KNOWN: readonly [RegExp, keyof Refusals][] = [
  [/^nothing is new since the last handoff to (.*)/, "nothingNew"],
  [/^there are no visible messages/, "noMessages"],
  [/^(.*) cannot be woken:/, "cannotWake"],
  [/^(.*) has no members$/, "noMembers"],
  [/^unknown (?:target|Room|client) |, so it takes no handoff$/, "targetGone"],
  [/^--focus has \d+ characters; shorten it to (\d+)/, "focusTooLong"],
  [/^the text has \d+ characters; shorten it to (\d+)/, "textTooLong"],
  [/^the capsule would be empty/, "textEmpty"],
  [/^too late\b/, "tooLate"],
  [/^it is not yet known whether/, "undecided"],
  [/^cannot (?:retry|approve|edit|dismiss|run) |was cancelled earlier|nothing to cancel/, "movedOn"],
  [/^Sideband is not running: (.*)/, "notRunning"],
];

/** Any other keeps the engine's first line, with names in place of ids. */
export function explain(words: Words, error: unknown): string {
  const [line = ""] = messageOf(error).split("\n");
  const plain = line
    .replace(PARTY, (_, address: string, title?: string) =>
      partyName(words, { address, title: title ?? null }),
    )
    .replace(JOB, words.refusal.thisHandoff);
  for (const [pattern, name] of KNOWN) {
    const [found, argument = ""] = plain.match(pattern) ?? [];
    const phrase = words.refusal[name];
    if (found) return typeof phrase === "string" ? phrase : phrase(argument);
  }
  return plain;
}
