/** What a Session's log says, in our own words. No other file looks inside one of DSH's events. */
import type { Ending, ModelName } from "../generated/wire.ts";
import type { Chunk, Message, Queue, RawEvent, ToolOutput } from "./dsh.ts";
import { isMessage, textOf } from "./messages.ts";

/** A message for the model. */
export interface Input {
  readonly id: string;
  readonly author: "user" | "room" | "other";
  /** The id of the API request that brought it, if one did. */
  readonly request: string | undefined;
  readonly text: string;
}

export type Entry =
  | { readonly type: "turnStart" | "stepStart" | "stepEnd" }
  | { readonly type: "turnEnd"; readonly ending: Ending; readonly detail: string | null }
  /** Unless it is `original`, it stands in for other messages, as a compaction's summary does. */
  | ({ readonly type: "input"; readonly original: boolean } & Input)
  /** The `chunks` entries before it are its own stream. */
  | { readonly type: "answer"; readonly id: string; readonly text: string; readonly chunks: number }
  | ({ readonly type: "delta" } & Delta)
  /** The deltas before it are void. */
  | { readonly type: "failedAttempt" }
  | InboxChange
  | { readonly type: "goal"; readonly id: string; readonly text: string }
  | { readonly type: "preset"; readonly preset: string }
  | { readonly type: "approvalAsked"; readonly id: string; readonly subject: string }
  | { readonly type: "approvalDecided"; readonly id: string }
  /** A type that we rely on, in a shape that we do not know. */
  | { readonly type: "unreadable"; readonly name: string }
  /** A command, a tool's call or result, or the rest of a stream: known not to be an input. */
  | { readonly type: "aside" }
  | { readonly type: "other" };

/** A piece of text that a model is writing. */
export interface Delta {
  readonly block: number;
  readonly text: string;
}

export interface InboxChange {
  readonly type: "inbox";
  readonly queue: Queue;
  readonly start: number;
  readonly removed: number;
  readonly inserted: readonly Input[];
  /** What was removed was thrown away, and not taken by a turn. */
  readonly discarded: boolean;
}

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  /** As the model wrote them. */
  readonly arguments: Readonly<Record<string, unknown>>;
}

export interface ToolResult {
  /** The call's. */
  readonly id: string;
  readonly text: string;
  readonly isError: boolean;
}

const ENDINGS: Readonly<Record<string, Ending>> = {
  completed: "completed",
  "max-tokens": "tokenLimit",
  blocked: "blocked",
  interrupted: "interrupted",
  "aborted user": "stopped",
  "aborted hook": "blocked",
  "aborted disposed": "interrupted",
};

const AUTHORS: Readonly<Record<string, Input["author"]>> = { user: "user", coordinator: "room" };
const ASIDE: Entry = { type: "aside" };
const OTHER: Entry = { type: "other" };
/** What follows `/goal` when it states no objective. */
const GOAL_CONTROL = /^(clear|pause|resume|edit)?$/i;

/** Never throws: a later DSH may give any event any shape. */
export function readEntry(event: RawEvent | undefined): Entry {
  try {
    return translate(event as RawEvent);
  } catch {
    return { type: "unreadable", name: String(event?.type) };
  }
}

function translate(event: RawEvent): Entry {
  if (typeof event.type !== "string") throw new TypeError("an event with no type");
  switch (event.type) {
    case "turn/start":
      return { type: "turnStart" };
    case "step/start":
      return { type: "stepStart" };
    case "step/end":
      return { type: "stepEnd" };
    case "turn/end": {
      const { kind, reason, error } = event.data.reason;
      const ending = ENDINGS[reason ? `${kind} ${reason.kind}` : kind] ?? "error";
      return { type: "turnEnd", ending, detail: error?.message ?? null };
    }
    case "user/message":
      return { type: "input", original: event.surfaceOp === "append", ...readInput(event.data) };
    case "assistant/message": {
      const message = checked(event.data.message);
      if (event.surfaceOp !== "append" || message.source.kind !== "model") return ASIDE;
      const chunks = event.seq - (event.sourceEventSeqs?.[0] ?? event.seq);
      return { type: "answer", id: message.id, text: textOf(message), chunks };
    }
    case "assistant/chunk":
      return readChunk(event.data.chunk);
    case "agent/inbox/spliced": {
      const { target: queue, start, removedCount: removed = 0, inserted, outcome } = event.data;
      if (queue !== "next-turn" && queue !== "next-step") throw new TypeError("an unknown queue");
      return {
        type: "inbox",
        queue,
        start,
        removed,
        inserted: inserted.map(readInput),
        discarded: !!outcome,
      };
    }
    // The rounds that follow are DSH's wording, and a goal that a tool sets is the model's.
    case "command/run": {
      const typed = event.data.name === "goal" ? (event.data.args ?? "").trim() : "";
      return GOAL_CONTROL.test(typed)
        ? ASIDE
        : { type: "goal", id: event.data.commandId, text: `/goal ${typed}` };
    }
    case "agent-preset/selected":
      return { type: "preset", preset: event.data.agentPreset };
    case "approval/asked": {
      const { id, toolName, reason } = event.data;
      return { type: "approvalAsked", id, subject: approvalSubject(toolName, reason) };
    }
    case "approval/decided":
      return { type: "approvalDecided", id: event.data.id };
    default:
      return /^(command|tool|assistant)\//.test((event as { type: string }).type) ? ASIDE : OTHER;
  }
}

/** What an aside says of a tool. It is apart from `readEntry`, so that nothing reads a tool's text unasked. */
export function readToolUse(event: RawEvent): { call?: ToolCall; result?: ToolResult } {
  switch (event.type) {
    case "tool/call":
      return { call: readCall(event.data.callId, event.data) };
    // One that replaces another is compaction's shorter copy.
    case "tool/result": {
      const { message } = event.data;
      return event.surfaceOp === "append" ? { result: readResult(message.source.callId, message) } : {};
    }
    case "tool/code-dispatch":
    case "tool/ptc-dispatch": {
      const id = event.data.subCallId;
      return { call: readCall(id, event.data), result: readResult(id, event.data) };
    }
    default:
      return {};
  }
}

function readCall(id: string, { name, arguments: given }: { name: string; arguments: unknown }): ToolCall {
  try {
    return { id, name, arguments: Object(typeof given === "string" ? JSON.parse(given) : given) };
  } catch {
    // The model wrote no JSON, so the tool never ran.
    return { id, name, arguments: {} };
  }
}

function readResult(id: string, output: ToolOutput): ToolResult {
  const flatten = (block: ToolOutput): ToolOutput[] => [block, ...(block.content ?? []).flatMap(flatten)];
  const blocks = flatten(output);
  const text = blocks.flatMap(({ text }) => text ?? []).join("\n");
  return { id, text, isError: blocks.some(({ isError }) => isError) };
}

/** The model that the Session uses from this event on, if the event says. */
export function readModel(event: RawEvent): ModelName | undefined {
  const { provider, model } = (event.type === "request/header" && event.data.header?.config) || {};
  return provider && model ? { provider, model } : undefined;
}

export function readChunk(chunk: Chunk): Entry {
  if (chunk.type === "text-delta") return { type: "delta", block: chunk.index, text: chunk.text };
  return chunk.type === "finish" && chunk.reason.failure ? { type: "failedAttempt" } : ASIDE;
}

export function readInput(message: Message): Input {
  const { id, source } = checked(message);
  return {
    id,
    author: AUTHORS[source.kind] ?? "other",
    request: source.rpcId,
    text: textOf(message),
  };
}

export function approvalSubject(tool: string, reason: string | undefined): string {
  return reason ? `${tool}: ${reason}` : tool;
}

function checked(message: Message): Message {
  if (!isMessage(message)) throw new TypeError("not a message");
  return message;
}
