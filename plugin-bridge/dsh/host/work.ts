/** What a Session did, from its tool calls. The engine asks for it only when the sender does. */
import type { CommandOutcome, Work, WorkCommand } from "../generated/wire.ts";
import { type Entry, readToolUse, type ToolCall, type ToolResult } from "./entries.ts";
import { type Log, Walk } from "./log.ts";

/** The bounds of `hosts/src/work.rs`, which reads the other hosts. */
const MAX_FILES = 50;
const MAX_COMMANDS = 10;
const MAX_RECEIVED = 100;
/** Of one path, command or output. It is more than a capsule shows, so that redaction comes before the last cut. */
const MAX_CHARS = 16_384;

const SHELLS: readonly string[] = ["bash", "pwsh"];
/** DSH logs no status: each of its shells ends the output with a line in brackets. */
const EXIT_CODE = /^\[(?:exit code:|Command finished with exit code|shell exited: code) (-?\d+)\]$/;
const KILLED = /^\[(?:(?:shell )?killed by signal|timed out after|Command timed out)/;
const UNFINISHED = /^\[(?:stopped: |still running after |shell exited\])/;
const RELAYED_JOB = /^\[Sideband recalled context\]\nSideband job: (sb-[\w-]+)$/m;

/** The work that the log has from position `first` on. Every list is newest first. */
export async function readWork(log: Log, first: number): Promise<Work> {
  const work: Work = {
    files: [],
    hasMoreFiles: false,
    commands: [],
    earlierCommands: 0,
    lastFailure: null,
    received: [],
  };
  /** A walk from the end meets a result before its call. */
  const results = new Map<string, ToolResult>();
  await new Walk(log).until((entry, seq) => {
    if (seq < first) return true;
    const job = receivedJob(entry);
    if (job) addOnce(work.received, job, MAX_RECEIVED);
    const { call, result } = entry.type === "aside" ? log.read(seq, readToolUse) : {};
    if (result) results.set(result.id, result);
    if (call) {
      addCall(work, call, results.get(call.id));
      results.delete(call.id);
    }
    return false;
  });
  return work;
}

/** A capsule has its job's id, except where a Room passed it on. */
function receivedJob(entry: Entry): string | undefined {
  if (entry.type !== "input" || !entry.original) return undefined;
  if (entry.author === "room") return entry.text.match(RELAYED_JOB)?.[1];
  return entry.id.startsWith("sb-") ? entry.id : undefined;
}

function addCall(work: Work, call: ToolCall, result: ToolResult | undefined): void {
  const path = editedPath(call);
  if (typeof path === "string" && result && !result.isError) {
    const hadRoom = addOnce(work.files, startOf(path), MAX_FILES);
    work.hasMoreFiles ||= !hadRoom;
  }
  const { command: line, run_in_background: isDetached } = call.arguments;
  if (!SHELLS.includes(call.name) || typeof line !== "string") return;
  const outcome = isDetached === true ? "unknown" : outcomeOf(result);
  const command: WorkCommand = { line: startOf(line), outcome };
  if (typeof outcome === "object") {
    const laterCommands = work.commands.length + work.earlierCommands;
    work.lastFailure ??= { command, laterCommands, outputEnd: endOf(result?.text.trimEnd() ?? "") };
  }
  if (work.commands.length < MAX_COMMANDS) work.commands.push(command);
  else work.earlierCommands++;
}

function editedPath({ name, arguments: given }: ToolCall): unknown {
  if (name === "write" || name === "edit") return given.file_path;
  return name === "str_replace_editor" && given.command !== "view" ? given.path : undefined;
}

/** An error is DSH's own: the command was refused or interrupted, and says nothing about the work. */
function outcomeOf(result: ToolResult | undefined): CommandOutcome {
  if (!result || result.isError) return "unknown";
  // A sentence of advice can follow the status, or a second line in brackets.
  const lastLines = result.text.slice(-1_000).trimEnd().split("\n").slice(-2);
  if (lastLines.some((line) => UNFINISHED.test(line))) return "unknown";
  const code = lastLines.at(-1)?.match(EXIT_CODE)?.[1];
  if (code !== undefined) return code === "0" ? "succeeded" : { failed: { exitCode: Number(code) } };
  return lastLines.some((line) => KILLED.test(line)) ? { failed: { exitCode: null } } : "succeeded";
}

/** Cuts between words, since redaction would not know half a key. */
function startOf(text: string): string {
  if (text.length <= MAX_CHARS) return text;
  let end = MAX_CHARS;
  while (/[!-~]/.test(text.charAt(end - 1))) end--;
  return `${text.slice(0, end)}…`;
}

/** Cuts between lines, so that no value is parted from the name before it. */
function endOf(output: string): string {
  if (output.length <= MAX_CHARS) return output;
  const lineEnd = output.indexOf("\n", output.length - MAX_CHARS);
  return lineEnd < 0 ? "…" : `…${output.slice(lineEnd)}`;
}

/** False if `item` had no room. */
function addOnce(list: string[], item: string, limit: number): boolean {
  if (list.includes(item)) return true;
  if (list.length < limit) list.push(item);
  return list.at(-1) === item;
}
