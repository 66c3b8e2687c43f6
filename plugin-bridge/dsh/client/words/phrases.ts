/** Codes, names and times, put into words. */
import type { Fault, JobStep, JobView, McpHost, MemberView, Party } from "../../generated/wire.ts";
import type { Words } from "./en.ts";

export const HOSTS: Readonly<Record<McpHost, string>> = {
  codex: "Codex",
  cursor: "Cursor",
  "claude-code": "Claude Code",
};

/** The host of a conversation that is not DSH's. */
export function hostName(address: string): string | undefined {
  const host = address.match(/^(?:new:)?(claude-code|codex)(?::|$)/)?.[1];
  return host && HOSTS[host as McpHost];
}

/** Never an id. */
export function partyName(words: Words, { address, title }: Party): string {
  const [, kind, name = ""] = address.match(/^([\w-]+):(.*)/) ?? [];
  // An inbox's title is its project's folder, which is the sender's own.
  if (kind === "agent") return Object.hasOwn(HOSTS, name) ? HOSTS[name as McpHost] : name;
  const host = hostName(address);
  if (host && kind === "new") return words.party.freshIn(host);
  if (title) return host ? `${host} · ${title}` : title;
  if (host) return words.party.untitledIn(host);
  if (address === "terminal" || address === "stdout") return words.party.terminal;
  return words.party[kind === "session" || kind === "room" ? kind : "other"];
}

const UNITS: readonly [Intl.RelativeTimeFormatUnit, number][] = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
];

export function age(words: Words, time: number): string {
  const elapsed = Date.now() - time;
  const [unit, ms] = UNITS.find(([, length]) => elapsed >= length) ?? [];
  if (!unit || !ms) return words.justNow;
  return new Intl.RelativeTimeFormat(words.locale, { style: "short" }).format(
    -Math.floor(elapsed / ms),
    unit,
  );
}

function joined(words: Words, ...parts: (string | null | undefined)[]): string {
  return parts.filter(Boolean).join(words.colon);
}

function cause(words: Words, fault: Fault, detail: string | null): string {
  return joined(words, words.job.fault[fault], detail);
}

/** The advice for each fault that has any. It names only what the page can do. */
const FIXES: Readonly<Partial<Record<Fault, keyof Words["job"]["fix"]>>> = {
  auth: "auth",
  quota: "quota",
  transport: "transport",
  members: "members",
  noMatch: "noMatch",
  rateLimit: "later",
  server: "later",
  timeout: "later",
  empty: "another",
  cutOff: "another",
  reasoningOnly: "another",
  overflow: "another",
  rejected: "another",
  refused: "another",
  toolCall: "another",
  repetition: "another",
  noSummary: "another",
};

export function fixFor(words: Words, fault: Fault): string | undefined {
  const fix = FIXES[fault];
  return fix && words.job.fix[fix];
}

export function memberOutcome(words: Words, { name, outcome, detail }: MemberView): string {
  return joined(words, name ?? words.job.member, words.job.outcome[outcome], detail);
}

/** Why the job stands where it does or, if that needs no telling, how its capsule starts. */
export function jobNote(
  words: Words,
  { status, sent, detail, cancelRequested }: JobView,
  isPulled = false,
): string | null {
  const { job } = words;
  if (status.erased) return job.erased;
  if (status.fault) {
    const why = cause(words, status.fault, detail);
    return status.state === "failed" ? why : joined(words, job.tryingAgain, why);
  }
  if (cancelRequested) return job.cancelPending;
  if (status.state === "cancelled") return job.neverSeen;
  if (status.state === "delivered" && sent && !isPulled && status.members.length === 0) {
    if (status.target.address.startsWith("agent:")) return job.waitsForClient;
    return status.delivery === "wakeup" ? job.wakes : job.waits;
  }
  return status.firstLine ?? words.scope(status.scope);
}

/** An event of a type that the page does not know is shown by that type. */
export function stepText(words: Words, { type, count, usage, fault, detail, member }: JobStep): string {
  const phrase = words.event[type as keyof Words["event"]] ?? type;
  return joined(
    words,
    typeof phrase === "string" ? phrase : phrase(count ?? 0),
    usage && words.usage(usage),
    fault && cause(words, fault, detail),
    member && memberOutcome(words, member),
  );
}
