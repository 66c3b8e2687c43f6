/** What the components need of DSH's page, in our own terms. The files in `dsh/` supply it. */
import type { ComponentType } from "react";
import type { ErrorData } from "../generated/wire.ts";

export interface Host {
  /** DSH's code for the user's language. */
  readonly language: Store<string>;
  /** By id. */
  readonly sessions: Store<Readonly<Record<string, SessionSummary>>>;
  /** One that DSH no longer has is absent. */
  readonly icons: Readonly<Record<IconName, ComponentType<IconProps> | undefined>>;
  openSession(id: string): void;
  /** Rejects if no answer came. */
  call(channel: string, method: string, params: unknown, signal?: AbortSignal): Promise<Answer>;
  onReconnect(listener: () => void): void;
  /** Puts each part in its place, for as long as the plugin is loaded. */
  mount(parts: Parts): void;
}

export interface Store<T> {
  getSnapshot(): T;
  subscribe(listener: () => void): () => void;
}

export interface SessionSummary {
  readonly title: string | undefined;
  readonly isSubagent: boolean;
  readonly updatedAt: number;
  /** Its start, where DSH tells the page. */
  readonly firstPrompt: string | undefined;
}

export type IconName = "chevron" | "command" | "search" | "share";

export interface IconProps {
  readonly size?: number;
  readonly className?: string;
}

export type Answer =
  | { ok: true; value: unknown }
  | { ok: false; error: { message: string; details?: { issues?: ErrorData[] } } };

/** All that Sideband adds to the page. */
export interface Parts {
  readonly HandOffButton: ComponentType<InSession>;
  readonly CommandRow: ComponentType<CommandProps>;
  /** A capsule that the Session took in, from the text that its model read. */
  readonly ReceivedRow: ComponentType<{ readonly text: string }>;
  /** Above the composer. */
  readonly Dock: ComponentType<InSession>;
  readonly Tab: ComponentType<InSession>;
  /** For a page of their own. */
  readonly Settings: ComponentType;
  /** For a list of every plugin's settings. */
  readonly FoldedSettings: ComponentType;
  readonly picker: Picker;
  tabName(): string;
}

export interface InSession {
  readonly session: string;
}

export interface CommandProps extends InSession {
  /** Absent while the command runs. */
  readonly reply: string | undefined;
  readonly failed: boolean;
}

/** The list that the bare slash command opens. */
export interface Picker {
  options(session: string, signal: AbortSignal): Promise<readonly Option[]>;
  choose(session: string, option: string): Promise<void>;
}

export interface Option {
  readonly id: string;
  readonly label: string;
  readonly detail: string;
}
