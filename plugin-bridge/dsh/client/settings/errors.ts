/** What is wrong with a field, as a sentence with the fix. The engine checks again. */
import type { Settings } from "../../generated/wire.ts";
import { wholeNumber } from "../parts/numbers.ts";
import type { Words } from "../words/en.ts";
import { type Draft, ENDPOINT } from "./draft.ts";

export type FieldErrors = Partial<Record<keyof Draft, string>>;
type Errors = Words["settings"]["error"];

const MOST_DAYS = 36_500;
const VARIABLE = /^[A-Za-z_]\w*$/;

export function errorsOf(words: Words, draft: Draft, settings: Settings): FieldErrors {
  const { error } = words.settings;
  const errors: FieldErrors = {};
  if (draft.route === ENDPOINT) {
    errors.url = urlError(error, draft.url.trim());
    errors.keyEnv = variableError(error, draft.keyEnv.trim());
    if (draft.model.trim() === "") errors.model = error.noModel;
  }
  if (wholeNumber(draft.last, 1, settings.maxLastMessages) === undefined)
    errors.last = words.notANumber(1, settings.maxLastMessages);
  if (draft.days.trim() !== "" && wholeNumber(draft.days, 0, MOST_DAYS) === undefined)
    errors.days = words.notANumber(0, MOST_DAYS);
  return errors;
}

function urlError(error: Errors, url: string): string | undefined {
  if (/^[\w.-]+(:\d+)?(\/\S*)?$/.test(url)) {
    const scheme = /^(localhost|[\d.]+)([:/]|$)/.test(url) ? "http" : "https";
    return error.noScheme(`${scheme}://${url}`);
  }
  if (!/^https?:\/\/[^/\s]\S*$/.test(url) || !URL.canParse(url)) return error.notUrl;
  const { username, password } = new URL(url);
  return username || password ? error.login : undefined;
}

/** What was typed is never repeated unless it is a name, since it may be the key itself. */
function variableError(error: Errors, name: string): string | undefined {
  if (name === "" || VARIABLE.test(name)) return undefined;
  const bare = name.match(/^(?:\$\{?|\$env:|%)(\w+)[}%]?$/)?.[1];
  return bare ? error.nameAlone(bare) : error.notName;
}
