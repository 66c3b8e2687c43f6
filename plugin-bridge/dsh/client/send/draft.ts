/** The form as its fields hold it. */
import type { HandoffForm, With } from "../../generated/wire.ts";

export type Kind = "summary" | "note" | "pull";

export interface Draft {
  readonly kind: Kind;
  /** For a pull, its one source. */
  readonly targets: readonly string[];
  /** Absent until the user chooses one. */
  readonly scope?: "last" | "all" | "new";
  /** Absent until the user types a number. */
  readonly count?: string;
  /** For a pull, the question. */
  readonly focus: string;
  readonly note: string;
  readonly with: With;
  readonly delivery: "quiet" | "wakeup";
  readonly preview: boolean;
}

export const BLANK: Draft = {
  kind: "summary",
  targets: [],
  focus: "",
  note: "",
  with: { work: false, originals: false, received: false },
  delivery: "quiet",
  preview: false,
};

/** A question is about the whole conversation, unless the asker says otherwise. */
export function scopeOf({ kind, scope }: Draft): NonNullable<Draft["scope"]> {
  return scope ?? (kind === "pull" ? "all" : "last");
}

/**
 * Only the fields that the draft's kind shows. `last` is the number that was typed. Without one the engine's
 * default applies, which reaches back to the user's latest request.
 */
export function formOf(draft: Draft, last: number | undefined): HandoffForm {
  const { kind, targets, focus, note, preview, delivery } = draft;
  const chosen = scopeOf(draft);
  const scope = chosen === "last" ? last && { last } : chosen;
  const content = { ...(scope && { scope }), focus, with: draft.with };
  if (kind === "pull") return { targets: [], from: targets[0], preview: false, ...content };
  // Left open, the delivery is quiet wherever it can be: a Room always wakes.
  const sending = { targets: [...targets], preview, ...(delivery === "wakeup" && { delivery }) };
  return kind === "note" ? { ...sending, note } : { ...sending, ...content };
}
