/** The part of the page's API that this plugin uses, as of DSH 0.1.0-rc.8. */
import type { ComponentType } from "react";

export interface Context {
  effect(setup: () => () => void): unknown;
  on(event: "connection/reset", listener: () => void): unknown;
  readonly commandUi: { decorate(decoration: Decoration): () => void };
  readonly connection: {
    readonly rpc: {
      call(channel: string, endpoint: string, payload: unknown, signal?: AbortSignal): Promise<Answer>;
    };
  };
  readonly locale: Store<{ readonly active: string }>;
  readonly sessions: {
    readonly list: Store<{ readonly byId: Readonly<Record<string, SessionSummary>> }>;
    open(id: string): void;
  };
  readonly slots: {
    /** Runs `register` for as long as the slot exists. */
    inject(slot: keyof Slots, register: () => unknown): unknown;
    register<S extends keyof Slots>(seat: Seat & { name: S }, component: ComponentType<Slots[S]>): unknown;
    /** By ascending priority: of those that share a key, the first is drawn. */
    entries<S extends keyof Slots>(slot: S): readonly { options: Seat; component: ComponentType<Slots[S]> }[];
  };
}

export interface Store<T> {
  getSnapshot(): T;
  subscribe(listener: () => void): () => void;
}

type Answer = { ok: true; value: unknown } | { ok: false; error: { message: string } };

export interface SessionSummary {
  readonly title?: string;
  readonly origin?: "subagent";
  readonly updatedAt: number;
}

/** What a bare slash command does. */
export interface Decoration {
  readonly name: string;
  available(): boolean;
  readonly ui: {
    readonly kind: "popupSelect";
    options(session: InSession, signal: AbortSignal): Promise<readonly Option[]>;
    onSelect(option: Option, session: InSession): Promise<void>;
  };
}

export interface Option {
  readonly id: string;
  readonly label: string;
  readonly detail: string;
}

/** A place in a slot: `id` and `order` in a list, `key` in a keyed slot. */
export interface Seat {
  readonly id?: string;
  readonly order?: number;
  readonly key?: string;
  readonly priority?: number;
  readonly label?: () => string;
  /** The dictionary behind the `t` prop. */
  readonly locale?: string;
}

export interface InSession {
  readonly sessionId: string;
}

/** Each slot's props. */
export interface Slots {
  "conversation.chat.commandview": InSession & {
    readonly node: {
      readonly outcome: { readonly kind: "success" | "error"; readonly text?: string } | null;
    };
  };
  "conversation.chat.node": InSession & {
    readonly node: {
      readonly data: {
        readonly content: readonly { readonly text?: string }[];
        readonly source: { readonly plugin?: string } | null;
      };
    };
  };
  "conversation.input.dock": InSession;
  "conversation.session.header.utilities": InSession;
  "conversation.view": InSession;
  "settings.plugin.item": object;
}
