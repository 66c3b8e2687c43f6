/** What every generation's adapter does alike. */
import * as primitives from "@deepseek-ai/dsh-client-ui-primitives";
import type { ComponentType, ReactNode } from "react";
import { NAME } from "../../web/api.ts";
import type { Host, IconProps, InSession, Parts, SessionSummary, Store } from "../host.ts";
import type { CommandViewProps, Context, Seat, SessionEntry, SessionProps } from "./context.ts";

export const COMMON_SERVICES: readonly string[] = ["commandUi", "connection", "locale", "sessions", "slots"];

/** Throws unless DSH has all of these, so that no part is drawn that would fail when it is used. */
export function requireFeatures(features: Readonly<Record<string, unknown>>): void {
  const missing = Object.keys(features).filter((name) => !features[name]);
  if (missing.length > 0) throw new Error(`this DSH's page lacks ${missing.join(", ")}`);
}

export function commonHost(ctx: Context): Pick<Host, "language" | "sessions" | "onReconnect"> {
  const { Button, DisclosureRow, Input, Modal, StateDot } = primitives;
  requireFeatures({ Button, DisclosureRow, Input, Modal, StateDot });
  requireFeatures({
    "connection.rpc.call": ctx.connection.rpc?.call,
    "locale.active": ctx.locale.getSnapshot?.().active,
    "sessions.list.byId": ctx.sessions.list?.getSnapshot().byId,
  });
  return {
    language: derive(ctx.locale, ({ active }) => active),
    sessions: derive(ctx.sessions.list, ({ byId }) =>
      Object.fromEntries(Object.entries(byId).map(([id, entry]) => [id, summaryOf(entry)])),
    ),
    onReconnect: (listener): void => void ctx.on("connection/reset", listener),
  };
}

function summaryOf({ title, origin, updatedAt, projectionValues }: SessionEntry): SessionSummary {
  const firstPrompt = projectionValues?.turnOutline?.find?.(({ prompt }) => prompt)?.prompt;
  return { title, isSubagent: origin === "subagent", updatedAt, firstPrompt };
}

/** Converts each snapshot once, however many components read it. */
function derive<From, To>(store: Store<From>, convert: (snapshot: From) => To): Store<To> {
  let last: { from: From; to: To } | undefined;
  return {
    subscribe: (listener) => store.subscribe(listener),
    getSnapshot(): To {
      const from = store.getSnapshot();
      if (!last || last.from !== from) last = { from, to: convert(from) };
      return last.to;
    },
  };
}

export function icon(name: string): ComponentType<IconProps> | undefined {
  return Reflect.get(primitives, name);
}

export function takeSeat<Props>(ctx: Context, seat: Seat, component: ComponentType<Props>): void {
  ctx.slots.inject(seat.name, () => ctx.slots.register(seat, component));
}

/** All but the received row and the settings. */
export function mountCommon(ctx: Context, parts: Parts): void {
  /** The key keeps one Session's half-filled form or open dialog out of the next. */
  function inSession(seat: Seat, Part: ComponentType<InSession>): void {
    takeSeat(ctx, seat, ({ sessionId }: SessionProps) => <Part key={sessionId} session={sessionId} />);
  }
  function CommandView({ sessionId, node: { outcome } }: CommandViewProps): ReactNode {
    const reply = outcome ? (outcome.text ?? "") : undefined;
    const failed = outcome?.kind === "error";
    return <parts.CommandRow key={sessionId} session={sessionId} reply={reply} failed={failed} />;
  }
  inSession({ name: "conversation.session.header.utilities", id: NAME, order: -1 }, parts.HandOffButton);
  inSession({ name: "conversation.input.dock", id: NAME, order: 5 }, parts.Dock);
  inSession({ name: "conversation.view", id: NAME, order: 20, label: parts.tabName }, parts.Tab);
  takeSeat(ctx, { name: "conversation.chat.commandview", key: NAME }, CommandView);
  ctx.effect(() =>
    ctx.commandUi.decorate({
      name: NAME,
      available: (): boolean => true,
      ui: {
        kind: "popupSelect",
        options: ({ sessionId }, signal) => parts.picker.options(sessionId, signal),
        onSelect: ({ id }, { sessionId }) => parts.picker.choose(sessionId, id),
      },
    }),
  );
}
