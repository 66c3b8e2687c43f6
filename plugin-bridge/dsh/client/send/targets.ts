/** Targets as people know them. A send cannot be undone, so no two rows read alike. */
import type { TargetInfo } from "../../generated/wire.ts";
import type { Option } from "../host.ts";
import type { Page } from "../page.ts";
import { hostName, partyName } from "../words/phrases.ts";

export interface Row extends Option {
  /** The whole path, of which `detail` has the end. */
  readonly workspace?: string;
}

export interface Offer {
  /** A new Session, which is where a hasty Enter can do no harm, and then the others. */
  readonly sessions: readonly Row[];
  readonly claudeCode: readonly Row[];
  readonly codex: readonly Row[];
  readonly rooms: readonly Row[];
  readonly clients: readonly Row[];
}

export function offer(page: Page, session: string, targets: readonly TargetInfo[]): Offer {
  const { words } = page;
  const clock = new Intl.DateTimeFormat(words.locale, {
    dateStyle: "medium",
    timeStyle: "medium",
    hour12: false,
  });
  const folders = shortestEndings(targets.flatMap(({ workspace }) => workspace ?? []));
  const row = (target: TargetInfo): Row => {
    const known = page.session(target.address);
    const updatedAt = known?.updatedAt ?? (target.lastActive && Date.parse(target.lastActive));
    const firstPrompt = known?.firstPrompt ?? target.firstPrompt;
    const isElsewhere = hostName(target.address) !== undefined;
    // Another host's conversation can be in any folder of the project.
    const folder = target.sameWorkspace && !isElsewhere ? undefined : folders.get(target.workspace ?? "");
    const detail = [
      isElsewhere && target.state === "notLoaded" ? words.targets.closed : words.targets.state[target.state],
      folder,
      updatedAt && clock.format(updatedAt),
      firstPrompt && words.quoted(firstPrompt),
    ];
    return {
      id: target.address,
      label: partyName(words, page.renamed(target)),
      detail: detail.filter(Boolean).join(" · "),
      workspace: target.workspace ?? undefined,
    };
  };
  const lastUse = lastUses(page, session);
  const rows = targets
    // DSH keeps an untitled, empty Session at hand for its own New Session button.
    .filter(({ state, title }) => state !== "blank" || title !== null)
    .sort((one, other) => (lastUse.get(other.address) ?? 0) - (lastUse.get(one.address) ?? 0))
    .map(row);
  const ofKind = (kind: string): Row[] => tellApart(rows.filter(({ id }) => id.startsWith(kind)));
  const fresh = { id: "new", label: words.targets.newSession, detail: words.targets.newDetail };
  return {
    sessions: [fresh, ...ofKind("session:")],
    claudeCode: ofKind("claude-code:"),
    codex: ofKind("codex:"),
    rooms: ofKind("room:"),
    clients: ofKind("agent:"),
  };
}

/** For each target, the place in the log of the Session's latest send there. */
function lastUses(page: Page, session: string): Map<string, number> {
  const jobs = Array.from(page.feed(session).getSnapshot().jobs?.values() ?? []);
  const oldestFirst = jobs.filter(({ sent }) => sent).sort((one, other) => one.firstSeq - other.firstSeq);
  return new Map(oldestFirst.map(({ status, firstSeq }) => [status.target.address, firstSeq]));
}

/** For each path, its last folder, with as many before it as it takes to differ from the other paths. */
function shortestEndings(paths: readonly string[]): Map<string, string> {
  const endings = new Map<string, string>();
  const ending = (path: string, depth: number): string => path.split(/[\\/]/).slice(-depth).join("/");
  function shorten(alike: readonly string[], depth: number): void {
    for (const [end, group] of Map.groupBy(alike, (path) => ending(path, depth))) {
      if (group.length > 1 && group.some((path) => depth < path.length)) shorten(group, depth + 1);
      else for (const path of group) endings.set(path, end);
    }
  }
  shorten([...new Set(paths)], 1);
  return endings;
}

/** Rows that are alike in all else get the end of their id. */
function tellApart(rows: readonly Row[]): Row[] {
  const text = ({ label, detail }: Row): string => `${label}\n${detail}`;
  const alike = Map.groupBy(rows, text);
  return rows.map((row) =>
    alike.get(text(row))?.length === 1 ? row : { ...row, detail: `#${row.id.slice(-6)} · ${row.detail}` },
  );
}
