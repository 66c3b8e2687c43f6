/** The page of DSH 0.1.0-rc.8. */
import type { ReactNode } from "react";
import { NAME } from "../../web/api.ts";
import type { Host, Parts } from "../host.ts";
import { COMMON_SERVICES, commonHost, icon, mountCommon, requireFeatures, takeSeat } from "./common.tsx";
import type { Context } from "./context.ts";

interface Scope extends Context {
  readonly sessions: Context["sessions"] & { open(id: string): void };
}

interface ContextNodeProps {
  readonly node: {
    readonly data: {
      readonly content: readonly { readonly text?: string }[];
      readonly source: { readonly plugin?: string } | null;
    };
  };
}

/** Ahead of DSH's own row for injected context, and with its dictionary, so that the props suit both. */
const CONTEXT_SEAT = {
  name: "conversation.chat.node",
  key: "context",
  priority: -17,
  locale: "conversation",
};

/** Calls `start` if this is that generation: no later one has `conversationEvents`. */
export function onRc8(ctx: Context, start: (scope: Context, host: Host) => void): void {
  ctx.inject([...COMMON_SERVICES, "conversationEvents"], (scope: Scope): void => {
    requireFeatures({ "sessions.open": scope.sessions.open });
    start(scope, {
      ...commonHost(scope),
      icons: {
        chevron: icon("IconChevronDownOutline14"),
        command: icon("IconApiOutline14"),
        search: icon("IconSearchOutline16"),
        share: icon("IconShareOutline16"),
      },
      openSession: (id) => scope.sessions.open(id),
      call: (channel, method, params, signal) => scope.connection.rpc.call(channel, method, params, signal),
      mount: (parts) => mount(scope, parts),
    });
  });
}

function mount(scope: Scope, parts: Parts): void {
  /** Draws capsules, and leaves all other context to the component that is next in line. */
  function ContextRow(props: ContextNodeProps): ReactNode {
    const { source, content } = props.node.data;
    if (source?.plugin === NAME) return <parts.ReceivedRow text={content[0]?.text ?? ""} />;
    const Next = scope.slots
      .entries<ContextNodeProps>(CONTEXT_SEAT.name)
      .find(
        ({ options: { key, priority = 0 } }) => key === CONTEXT_SEAT.key && priority > CONTEXT_SEAT.priority,
      )?.component;
    return Next && <Next {...props} />;
  }
  mountCommon(scope, parts);
  takeSeat(scope, CONTEXT_SEAT, ContextRow);
  takeSeat(scope, { name: "settings.plugin.item", key: NAME }, () => <parts.FoldedSettings />);
}
