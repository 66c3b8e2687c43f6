/** The engine words its refusals for the command line, with ids and flags. The page's controls have neither. */
import { messageOf, Refused } from "../../errors.ts";
import type { Refusal } from "../../generated/wire.ts";
import type { Words } from "./en.ts";
import { partyName } from "./phrases.ts";

export function explain(words: Words, error: unknown): string {
  const data = error instanceof Refused ? error.data : undefined;
  const own = data?.refusal ? forThePage(words, data.refusal) : undefined;
  const [line = ""] = (own ?? (data && words.locale !== "en" ? data.chinese : messageOf(error))).split("\n");
  const job = data?.refusal && "job" in data.refusal ? data.refusal.job : undefined;
  return job ? line.replace(job, words.refusal.thisHandoff) : line;
}

/** Those that the page's own controls can meet. */
function forThePage(words: Words, refusal: Refusal): string | undefined {
  switch (refusal.kind) {
    case "nothingNew":
    case "cannotWake":
    case "noMembers":
      return words.refusal[refusal.kind](partyName(words, refusal.target));
    case "noMessages":
      return words.refusal.noMessages;
    case "unknownSession":
    case "unknownConversation":
    case "unknownRoom":
    case "unknownClient":
    case "targetIsArchived":
    case "targetIsSubagent":
      return words.refusal.targetGone;
    case "focusTooLong":
      return words.refusal.focusTooLong(String(refusal.max));
    case "editTooLong":
      return words.refusal.textTooLong(String(refusal.max));
    case "noteTooLong":
      return words.refusal.noteTooLong(String(refusal.max));
    case "emptyEdit":
      return words.refusal.textEmpty;
    case "alreadyReceived":
    case "alreadySent":
    case "mayHaveBeenSeen":
      return words.refusal.tooLate;
    case "cancelUndecided":
      return words.refusal.undecided;
    case "cannotAct":
    case "cannotEdit":
    case "cancelledEarlier":
    case "alreadyDismissed":
    case "alreadyFailed":
      return words.refusal.movedOn;
    default:
      return undefined;
  }
}
