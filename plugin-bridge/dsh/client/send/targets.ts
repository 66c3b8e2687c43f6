/** Targets as people know them. */
import type { TargetInfo } from "../../generated/wire.ts";
import type { Option } from "../host.ts";
import type { Page } from "../page.ts";
import { age, partyName } from "../words/phrases.ts";

export interface Offer {
  /** A new Session, which is where a hasty Enter can do no harm, and then the others. */
  readonly sessions: readonly Option[];
  readonly rooms: readonly Option[];
  readonly clients: readonly Option[];
}

export function offer(page: Page, targets: readonly TargetInfo[]): Offer {
  const { words } = page;
  const option = (target: TargetInfo): Option => {
    const folder = !target.sameWorkspace && target.workspace?.split(/[\\/]/).at(-1);
    const updatedAt = page.session(target.address)?.updatedAt;
    const detail = [words.targets.state[target.state], folder, updatedAt && age(words, updatedAt)];
    return {
      id: target.address,
      label: partyName(words, target),
      detail: detail.filter(Boolean).join(" · "),
    };
  };
  // DSH keeps an untitled, empty Session at hand for its own New Session button.
  const shown = targets.filter(({ state, title }) => state !== "blank" || title !== null);
  const ofKind = (kind: string): Option[] =>
    shown.filter(({ address }) => address.startsWith(kind)).map(option);
  const fresh = { id: "new", label: words.targets.newSession, detail: words.targets.newDetail };
  return { sessions: [fresh, ...ofKind("session:")], rooms: ofKind("room:"), clients: ofKind("agent:") };
}
