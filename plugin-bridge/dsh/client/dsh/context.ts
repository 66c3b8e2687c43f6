/** The part of the page's API that is the same in every generation of DSH that we know. */
import type { ComponentType } from "react";
import type { Answer, Option, Store } from "../host.ts";

export interface Context {
  effect(setup: () => () => void): unknown;
  /** Runs `setup` for as long as the services are there. If it throws, what it registered is undone. */
  inject<Scope extends Context>(services: readonly string[], setup: (scope: Scope) => void): unknown;
  on(event: "connection/reset", listener: () => void): unknown;
  readonly commandUi: { decorate(decoration: Decoration): () => void };
  readonly connection: {
    readonly rpc: {
      call(channel: string, endpoint: string, payload: unknown, signal?: AbortSignal): Promise<Answer>;
    };
  };
  readonly locale: Store<{ readonly active: string }>;
  readonly sessions: { readonly list: Store<{ readonly byId: Readonly<Record<string, SessionEntry>> }> };
  readonly slots: {
    /** Runs `register` for as long as the slot exists. */
    inject(slot: string, register: () => unknown): unknown;
    register<Props>(seat: Seat, component: ComponentType<Props>): unknown;
    /** By ascending priority: of those that share a key, the first is drawn. */
    entries<Props>(slot: string): readonly { options: Seat; component: ComponentType<Props> }[];
  };
}

export interface SessionEntry {
  readonly title?: string;
  readonly origin?: "subagent";
  readonly updatedAt: number;
  /** rc.8 has no outline. */
  readonly projectionValues?: { readonly turnOutline?: readonly { readonly prompt?: string }[] };
}

/** What a bare slash command does. */
interface Decoration {
  readonly name: string;
  available(): boolean;
  readonly ui: {
    readonly kind: "popupSelect";
    options(session: SessionProps, signal: AbortSignal): Promise<readonly Option[]>;
    onSelect(option: Option, session: SessionProps): Promise<void>;
  };
}

/** A place in the slot `name`: `id` and `order` in a list, `key` in a keyed slot. */
export interface Seat {
  readonly name: string;
  readonly id?: string;
  readonly order?: number;
  readonly key?: string;
  readonly priority?: number;
  readonly label?: () => string;
  /** The dictionary behind the `t` prop. */
  readonly locale?: string;
}

export interface SessionProps {
  readonly sessionId: string;
}

export interface CommandViewProps extends SessionProps {
  readonly node: {
    readonly outcome: { readonly kind: "success" | "error"; readonly text?: string } | null;
  };
}
