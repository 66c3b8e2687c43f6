/** What differs between the generations of DSH's API. Each has one file in `generations/`. */
import type { AskKind, RunPrompt } from "../generated/wire.ts";
import type { Context, Decision, Facts, Session, SessionHeader } from "./dsh.ts";
import type { Delta } from "./entries.ts";
import type { Log } from "./log.ts";

export interface Generation {
  /** The functions that the adapter calls, as `service.path`. */
  readonly needs: readonly string[];
  connect(ctx: Context): Adapter;
}

export interface Adapter {
  /** The decision that ends a turn with no model call. */
  readonly noStep: Decision;
  /** Why Rooms cannot be used here, if they cannot. */
  readonly noRooms: string | undefined;
  log(session: Session): Log;
  /** The output in progress that is not in the log, as it stands at this call. */
  unlogged(session: Session): readonly Delta[];
  storedHeaders(): Promise<SessionHeader[]>;
  /** Nothing if there is no such Session. */
  storedLog(id: string): Promise<Log | undefined>;
  /** From DSH's cache, which may be behind the log. */
  cachedFacts(header: SessionHeader): Facts | undefined;
  storedFacts(id: string): Promise<Facts>;
  /** Returns the id of the folder's workspace. Safe to repeat. */
  createWorkspace(path: string): Promise<string>;
  /** Safe to repeat. */
  createSession(request: SessionRequest): Promise<void>;
  rename(sessionId: string, title: string): Promise<void>;
  prompt(prompt: RunPrompt, mode: "queue" | "steer"): Promise<void>;
  cancel(sessionId: string): Promise<void>;
  /** Reports what waits for the user now, and each change until the signal aborts. It answers nothing. */
  followAsks(listener: AskListener, signal: AbortSignal): Promise<void>;
  close(): void;
}

export type SessionRequest = { readonly sessionId: string; readonly agentPreset?: string } & (
  | { readonly workspaceId: string }
  | { readonly cwd: string | undefined }
);

/** An approval or a question that waits for the user. */
export interface Ask {
  readonly id: string;
  readonly session: string;
  readonly kind: AskKind;
  readonly subject: string;
}

export interface AskListener {
  asked(ask: Ask): void;
  answered(id: string): void;
}

export function questionSubject(questions: readonly { readonly question: string }[]): string {
  return questions.map(({ question }) => question).join(" ");
}
