/**
 * The part of DSH's API that this plugin uses and that every generation shares. `adapter.ts` has the rest.
 *
 * It is declared here and reached through the context, so the bundle imports none of DSH's packages.
 */
import type { ModelName } from "../generated/wire.ts";

export interface Context {
  logger(name: string): Logger;
  get<K extends keyof Services>(name: K): Services[K] | undefined;
  /** Returns the function that removes the listener. */
  on<K extends keyof Events>(name: K, listener: Events[K], options?: { prepend: boolean }): () => void;
  /** Runs `setup` now, and what it returns when the context is disposed or the result is called. */
  effect(setup: () => () => void | Promise<void>): () => void | Promise<void>;
  /** Runs `setup` for as long as the services are there. */
  inject(services: readonly string[], setup: (ctx: Context) => void): { dispose(): unknown };
}

export interface Logger {
  info(format: string, ...values: unknown[]): void;
  warn(format: string, ...values: unknown[]): void;
}

/** A service that the caller cannot do without. */
export function service<K extends keyof Services>(ctx: Context, name: K): Services[K] {
  return serviceOf<Services>(ctx)(name);
}

/** The same, for services whose shape depends on the generation. */
export function serviceOf<All>(ctx: Context): <K extends keyof All & string>(name: K) => All[K] {
  return (name) => {
    const found = ctx.get(name as never);
    if (found === undefined) throw new Error(`this DSH profile has no ${name} service`);
    return found;
  };
}

/** The context that outlives every row. After 0.2.1 it has a symbol, and reading `root` throws. */
export function rootOf(ctx: Context): Context {
  return Reflect.get(ctx, Symbol.for("cordis.root")) ?? Reflect.get(ctx, "root");
}

export function dshHome(ctx: Context): string {
  return service(ctx, "dshHomePath")();
}

/** Resolves once every row has loaded or failed: the model adapters, the Room plugin and our other row. */
export async function rowsLoaded(ctx: Context): Promise<void> {
  await ctx
    .get("loader")
    ?.await()
    .catch((): void => undefined);
}

/** Other files of this folder add to it by declaration merging. */
export interface Services {
  agentDefaultModel: { currentSelection(): ModelName };
  agents: { get(id: string): Agent | undefined };
  commands: Commands;
  dshHomePath: (...segments: string[]) => string;
  loader: { await(): Promise<void> };
  sessionProjections: { snapshot(session: Session): Projections };
  sessions: {
    get(id: string): Session | undefined;
    list(): Session[];
    flush(session: Session): Promise<boolean>;
  };
  typert: { lookups: { get(name: "agent"): { resolve(id: string): Promise<Agent | undefined> } } };
  workspaceRegistry: { list(): Workspace[]; readonly archivedSessionIds: readonly string[] };
}

export interface Events {
  "agent/created"(event: { agent: Agent }): void;
  "agent/status"(event: { agent: Agent; status: Agent["status"] }): void;
  "agent/inbox/discarded"(event: { agent: Agent; message: Message }): void;
  "agent/pre-step"(step: Step, next: () => Promise<Decision>): Promise<Decision>;
  "session/event"(session: Session, event: RawEvent): void;
  "session/disposed"(session: Session): void;
  /** Something that DSH stores has changed, such as its list of archived Sessions. */
  "domain/changed"(): void;
}

export interface Commands {
  register(command: Command): unknown;
}

export interface Command {
  readonly name: string;
  readonly description: string;
  readonly input?: { readonly hint: string };
  /** `false` keeps what follows the name out of the Session's log. */
  readonly recordInput?: boolean;
  handler(invocation: Invocation): Promise<CommandResult>;
}

export interface Invocation {
  readonly agent: Agent;
  readonly rawInput: string;
  readonly signal: AbortSignal;
}

export interface CommandResult {
  readonly kind: "success" | "error";
  readonly text: string;
}

export interface Agent {
  readonly id: string;
  readonly session: Session;
  readonly status: "idle" | "running";
  readonly options: Partial<ModelName>;
  readonly inbox: {
    readonly nextTurn: readonly Message[];
    readonly nextStep: readonly Message[];
    prepend(queue: Queue, message: Message): void;
    remove(id: string): boolean;
  };
  followup(message: Message): void;
  whenIdle(): Promise<void>;
}

export type Queue = "next-turn" | "next-step";

/** A step that is about to start, with the messages that it took from the inbox. */
export interface Step {
  readonly agent: Agent;
  readonly messages: readonly Message[];
  readonly turn: number;
  readonly step: number;
  readonly signal: AbortSignal;
}

export type Decision = { kind: "enter"; messages: readonly Message[] } | { kind: "reject" };

export interface Session {
  readonly id: string;
  readonly header: SessionHeader;
  /** The number of events. */
  readonly seq: number;
  requestHeader(): { readonly config: ModelName } | undefined;
}

export interface SessionHeader {
  readonly id: string;
  readonly createdAt: number;
  readonly cwd?: string;
  readonly origin?: "subagent";
  readonly agentPreset?: string;
  /** The format of the log. */
  readonly version: number;
}

export interface Workspace {
  readonly id: string;
  readonly path: string;
  readonly sessionIds: readonly string[];
  attachSession(id: string): Promise<unknown>;
}

export interface Projections {
  readonly values: Facts;
}

/** What DSH works out from a Session's log. */
export interface Facts {
  readonly title?: string | null;
  readonly sessionListMetadata?: { readonly blank: boolean; readonly lastPromptAt: number | null };
  readonly permissions?: { readonly currentValue: string };
}

export interface Message {
  readonly id: string;
  readonly role: "user" | "assistant";
  readonly content: readonly { readonly type: string; readonly text?: string }[];
  readonly source: {
    readonly kind: string;
    readonly rpcId?: string;
    readonly plugin?: string;
    readonly form?: string;
    readonly summary?: string;
  };
}

export type Chunk =
  | { readonly type: "text-delta" | "reasoning-delta"; readonly index: number; readonly text: string }
  | { readonly type: "usage"; readonly usage: TokenUsage }
  | { readonly type: "finish"; readonly reason: { readonly kind: string; readonly failure?: Failure } }
  | { readonly type: "block-start" | "block-end" | "tool-call-delta" };

export interface TokenUsage {
  /** Without the tokens that a cache served or stored. */
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly cacheReadTokens?: number;
  readonly cacheWriteTokens?: number;
}

export interface Failure {
  readonly message: string;
  readonly code: string;
  readonly status?: number;
  readonly providerRetryAfterMs?: number;
}

interface TurnEnd {
  readonly kind: string;
  /** Who aborted it. */
  readonly reason?: { readonly kind: string };
  readonly error?: { readonly message: string };
}

/** On rc.8 a result's blocks are wrapped in one more, which has `isError`. */
export interface ToolOutput {
  readonly text?: string;
  readonly content?: readonly ToolOutput[];
  readonly isError?: boolean;
}

interface Dispatch extends ToolOutput {
  readonly subCallId: string;
  readonly name: string;
  readonly arguments: unknown;
}

interface EventData {
  "agent-preset/selected": { readonly agentPreset: string };
  "agent/inbox/spliced": {
    readonly target: Queue;
    readonly start: number;
    readonly removedCount?: number;
    readonly inserted: readonly Message[];
    readonly outcome?: "canceled";
  };
  "approval/asked": { readonly id: string; readonly toolName: string; readonly reason?: string };
  "approval/decided": { readonly id: string };
  "assistant/chunk": { readonly chunk: Chunk };
  "assistant/message": { readonly message: Message };
  "command/run": { readonly commandId: string; readonly name: string; readonly args?: string };
  "request/header": { readonly header?: { readonly config?: Partial<ModelName> } };
  "step/start": unknown;
  "step/end": unknown;
  "tool/call": { readonly callId: string; readonly name: string; readonly arguments: unknown };
  "tool/result": { readonly message: ToolOutput & { readonly source: { readonly callId: string } } };
  /** A call that a program of the model's made, on rc.8 and later. */
  "tool/code-dispatch": Dispatch;
  "tool/ptc-dispatch": Dispatch;
  "turn/start": unknown;
  "turn/end": { readonly reason: TurnEnd };
  "user/message": Message;
}

/** An event as DSH logs it, for `entries.ts` alone to read. The log holds other types too. */
export type RawEvent = {
  [T in keyof EventData]: {
    readonly type: T;
    readonly seq: number;
    /** Milliseconds since 1970. */
    readonly time?: number;
    readonly data: EventData[T];
    /** `append` for a message that was said; an object for one that stands in for others. */
    readonly surfaceOp?: "append" | object;
    readonly sourceEventSeqs?: readonly number[];
  };
}[keyof EventData];
