/**
 * Sideband's mod for Claude Code: `/sideband`, capsules with a prompt, notices and wakeups.
 *
 * It reports what only this process knows, and `sideband hook` decides.
 */
import type { Api, On, Prompt } from "./api.ts";
import { installation } from "./installation.ts";

/** `Reply` in `cli/hook/reply.rs`. */
interface Reply {
  capsules: string[];
  /** One with a key is repeated for as long as it is true. */
  notices: { key: string | null; text: string }[];
  /** A key for each capsule that is owed a turn. */
  wakes: string[];
  is_complete: boolean;
  /** Capsules wait, or are yet to be confirmed. */
  has_mail: boolean;
}

const POLL_MS = 1_000;
/** The hook gives up by itself, and sooner. This is for one that is frozen. */
const HOOK_TIMEOUT_MS = 10_000;
const COMMAND_TIMEOUT_MS = 120_000;

const SIDEBAND = [installation.executable, "--store", installation.store];

let isInTurn = false;
let isIdle = true;
/** A prompt that was typed mid-turn took capsules, and may still be in Claude Code's queue. */
let mayBeQueued = false;
/** Of the conversation that is open, which `/clear` and `/resume` change. */
let known = {
  session: "",
  /** The jobs whose capsules have been in the model's context. */
  seen: new Set<string>(),
  /** Without any capsule, no prompt need pay for a look at the context. */
  mayHaveCapsules: false,
};
/** The store's files at the last poll. */
let polled = "";
let isPolling = false;
/** The keys of the notices and wakes that have been acted on. */
const done = new Set<string>();

export function register(on: On): void {
  on("session.start", async ($, event, next) => {
    await $.command.register({
      name: "sideband",
      description: "Hand context to another conversation, with no model turn",
      argumentHint: "TARGET | continue | pull | note | status | help",
      immediate: true,
    });
    $.clock.every(POLL_MS, () => void poll($));
    void poll($);
    return next(event);
  });

  on("command.run", { command: "sideband" }, async ($, event) => {
    show($, await runCommand($, event.args));
    // Any text in the result would reach the model.
    return {};
  });

  // `prompt.submit` would not hear this mod's own wake line.
  on("classic.UserPromptSubmit", async ($, event, next) => {
    const result = await next(event);
    if (result.block !== undefined) return result;
    const capsules = await takeCapsules($, event);
    if (capsules.length > 0) {
      return { ...result, additionalContext: [...(result.additionalContext ?? []), ...capsules] };
    }
    const isEmptyWake = event.prompt === installation.wakeLine;
    return isEmptyWake
      ? { ...result, block: "Sideband has no handoff to give, so no turn is spent." }
      : result;
  });

  on("turn.start", async (_$, event, next) => {
    if (event.agentId === undefined) isInTurn = true;
    return next(event);
  });

  on("turn.complete", async ($, event, next) => {
    if (event.agentId === undefined) {
      isInTurn = false;
      if (known.mayHaveCapsules) {
        await lookAtContext($);
        await callHook($, "stop", {});
      }
    }
    return next(event);
  });

  on("session.state", async (_$, event, next) => {
    isIdle = event.status === "idle";
    if (isIdle) mayBeQueued = false;
    return next(event);
  });
}

async function runCommand($: Api, line: string): Promise<string> {
  const argv = [...SIDEBAND, "--json", "typed", `claude-code:${await $.session.id()}`, "--", line];
  try {
    const { stdout, stderr } = await $.process.run(argv, { timeoutMs: COMMAND_TIMEOUT_MS });
    return stdout ? JSON.parse(stdout).text : stderr;
  } catch (error) {
    return `${installation.executable} gave no answer; \`sideband setup\` installs it again. ${error}`;
  }
}

async function takeCapsules($: Api, event: Prompt): Promise<string[]> {
  const wasInTurn = isInTurn;
  const mustLook = known.session !== event.session_id || known.mayHaveCapsules;
  const held = mustLook ? await lookAtContext($) : undefined;
  const gone = held ? [...known.seen].filter((job) => !held.includes(job)) : [];
  const context = held && { held, gone, is_settled: !wasInTurn && !mayBeQueued };
  const reply = await callHook($, "prompt", { ...event, context });
  if (!reply) {
    // It may have claimed capsules all the same, and the next prompt must say that they are lost.
    known.mayHaveCapsules = true;
    return [];
  }
  for (const job of gone) known.seen.delete(job);
  known.mayHaveCapsules = reply.has_mail || known.seen.size > 0;
  if (wasInTurn && reply.capsules.length > 0) mayBeQueued = true;
  return reply.capsules;
}

/** The jobs whose capsules the model's next request would hold. The transcript learns of a rewind only later. */
async function lookAtContext($: Api): Promise<string[] | undefined> {
  try {
    const session = await $.session.id();
    const text = JSON.stringify(await $.session.messages({ as: "api" }));
    const held = text.match(/(?<=Sideband job: )sb-[\w-]+/g) ?? [];
    // An earlier process may have left a claim, so the first prompt looks too.
    if (known.session !== session) known = { session, seen: new Set(), mayHaveCapsules: true };
    for (const job of held) known.seen.add(job);
    return held;
  } catch {
    return undefined;
  }
}

/** Asks for news when the store has changed, which costs no process while it has not. */
async function poll($: Api): Promise<void> {
  if (isPolling) return;
  isPolling = true;
  try {
    const session = await $.session.id();
    if (known.session !== session) await lookAtContext($);
    const files = [await fileState($, "sideband.db"), await fileState($, "sideband.db-wal")].join("");
    // A wake waits for the turn's end: a prompt that is typed meanwhile takes the capsule for nothing.
    const mayWake = isIdle && !isInTurn;
    const state = `${session} ${mayWake} ${files}`;
    if (!files || state === polled) return;
    polled = state;
    const reply = await callHook($, "poll", {});
    if (reply && mayWake && !isInTurn && reply.wakes.filter(isNew).length > 0) {
      await $.prompt.submit({ text: installation.wakeLine });
    }
  } catch {
    // The capsules still come with the next prompt.
  } finally {
    isPolling = false;
  }
}

async function fileState($: Api, name: string): Promise<string> {
  const file = await $.fs.stat(`${installation.store}/${name}`).catch(() => undefined);
  // A reader alone leaves an empty write-ahead log.
  return file?.size ? `${file.size}@${file.mtimeMs};` : "";
}

/** Shows the reply's notices. Gives nothing if Sideband is missing, slow or broken. */
async function callHook($: Api, name: "prompt" | "stop" | "poll", input: object): Promise<Reply | undefined> {
  try {
    const stdin = JSON.stringify({ session_id: await $.session.id(), cwd: await $.session.cwd(), ...input });
    const argv = [...SIDEBAND, "hook", "claude-code", name];
    const { stdout } = await $.process.run(argv, { stdin, timeoutMs: HOOK_TIMEOUT_MS });
    const reply: Reply = JSON.parse(stdout);
    for (const { key, text } of reply.notices) {
      if (key === null || isNew(key)) show($, text);
    }
    return reply.is_complete ? reply : undefined;
  } catch {
    return undefined;
  }
}

function isNew(key: string): boolean {
  const wasDone = done.has(key);
  done.add(key);
  return !wasDone;
}

/** Claude Code heads each line with the plugin's name, draws no line break, and cuts a line at 2,000 units. */
function show($: Api, text: string): void {
  for (const line of text.match(/.{1,1000}/gu) ?? []) {
    if (line.trim()) $.ui.log(line.replace(/^sideband:? /i, ""));
  }
}
