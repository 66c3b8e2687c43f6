/** A machine on which Sideband is set up, and what tests of delivery do there. */
import { chmodSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Request } from "../../support/model.ts";
import { until } from "../../support/wait.ts";
import type { Host, Machine } from "./machine.ts";

export const WAKE_LINE = "Sideband: a handoff has arrived. Read it, and carry on from it.";

/** Runs `sideband setup`, and approves Codex's hooks as the user would. Every turn then answers `Re: PROMPT`. */
export async function setUp(machine: Machine, ...hosts: Host[]): Promise<void> {
  await machine.sideband("setup", ...hosts);
  if (hosts.includes("codex")) await machine.trustCodexHooks();
  machine.model.on("turn", ({ last }) =>
    last.includes(WAKE_LINE) ? "Re: the wakeup" : `Re: ${last.slice(0, 200)}`,
  );
}

export const jobIn = (text: string) => text.match(/sb-[\w-]+/)[0];

/** Puts a note into a conversation's inbox, and gives the job. */
export async function sendNote(
  machine: Machine,
  to: string,
  text: string,
  ...flags: string[]
): Promise<string> {
  return jobIn(await machine.sideband("note", ...flags, to, text));
}

/** How many copies of a job's capsule the model has in this request. */
export const copies = (request: Request, job: string) =>
  request.text.split(`Sideband job: ${job}`).length - 1;

export async function statusOf(machine: Machine, job: string) {
  return JSON.parse(await machine.sideband("--json", "show", job));
}

/** Waits until the job's capsule is in its target's inbox. */
export async function arrives(machine: Machine, job: string): Promise<void> {
  let status = "";
  await until(
    () => `a delivery: ${status}`,
    async () => {
      status = await machine.sideband("status", job);
      return status.startsWith(`${job} delivered`);
    },
  );
}

/** The kinds of a job's events from its arrival on. It reads the log, and starts no engine. */
export async function eventsOf(machine: Machine, job: string): Promise<string[]> {
  const events = (await machine.sideband("export"))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const kinds = events.filter(({ stream }) => stream === job).map(({ type }) => type);
  return kinds.slice(kinds.indexOf("JobDelivered") + 1);
}

/** Waits until this is the job's latest event. */
export async function reaches(machine: Machine, job: string, event: string): Promise<void> {
  let events: string[];
  await until(
    () => `${event} after ${events}`,
    async () => {
      events = await eventsOf(machine, job);
      return events.at(-1) === event;
    },
  );
}

/** Another tool's prompt hook. It blocks a prompt with the word BLOCK, and stalls one with STALL. */
export function addOtherHook(machine: Machine, host: Host) {
  const [script, stalled] = [join(machine.root, "other-hook"), join(machine.root, "stalled")];
  const lines = [
    "#!/bin/sh",
    'case "$(cat)" in',
    "  *BLOCK*) echo 'Not this one.' >&2; exit 2 ;;",
    `  *STALL*) touch ${stalled}; while [ -e ${stalled} ]; do sleep 0.1; done ;;`,
    "esac",
  ];
  writeFileSync(script, `${lines.join("\n")}\n`);
  chmodSync(script, 0o755);
  machine.addHook(host, "UserPromptSubmit", script);
  return {
    stalls: () => until("the other hook to stall", () => existsSync(stalled)),
    release: () => rmSync(stalled),
  };
}
