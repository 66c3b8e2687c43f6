/** The page of DSH 0.2. */
import { NAME } from "../../web/api.ts";
import type { Host, Parts } from "../host.ts";
import { COMMON_SERVICES, commonHost, icon, mountCommon, requireFeatures, takeSeat } from "./common.tsx";
import type { Context } from "./context.ts";

interface Scope extends Context {
  readonly uiConversation: { readonly events: { register(definition: typeof capsuleNode): unknown } };
  readonly uiWorkspace: { openSession(id: string): void };
}

/** Any event of a Session's log. */
interface LogEvent {
  readonly type?: string;
  readonly seq: number;
  readonly surfaceOp?: unknown;
  readonly data?: {
    readonly id?: string;
    readonly content?: readonly { readonly text?: string }[];
    readonly source?: { readonly kind?: string };
  };
}

interface Match {
  readonly event: LogEvent;
  readonly location: unknown;
}

interface NodeContext {
  readonly key: string;
  readonly id: string;
  readonly start?: Match;
  readonly state: unknown;
}

/** The Plugins page finds a bundle's settings by the name of its package. */
const PACKAGE = "dsh-sideband-relay";
const CAPSULE_KIND = "sideband-capsule";

/**
 * DSH hides injected context, so a capsule gets a node of its own, outside the turn's folded work.
 * DSH runs this for every event of every Session, so it takes no event's shape for granted.
 */
const capsuleNode = {
  kind: CAPSULE_KIND,
  target: "chat",
  match(event: LogEvent): object | null {
    const isAppended = event?.type === "user/message" && event.surfaceOp === "append";
    const isCapsule = isAppended && event.data?.source?.kind === `plugin:${NAME}`;
    return isCapsule ? { id: String(event.data?.id), role: "start" } : null;
  },
  start: (): object => ({}),
  update: ({ state }: NodeContext): unknown => state,
  buildViewNode({ key, id, start }: NodeContext): object | null {
    const text = start?.event?.data?.content?.[0]?.text;
    if (!start || typeof text !== "string") return null;
    const place = { anchorSeq: start.event.seq, location: start.location, groupTree: "input" };
    return { key, id, kind: CAPSULE_KIND, target: "chat", visibility: "visible", ...place, data: { text } };
  },
};

/** Calls `start` if this is that generation: rc.8 has neither of these services. */
export function onCurrent(ctx: Context, start: (scope: Context, host: Host) => void): void {
  ctx.inject([...COMMON_SERVICES, "uiConversation", "uiWorkspace"], (scope: Scope): void => {
    requireFeatures({ "uiWorkspace.openSession": scope.uiWorkspace.openSession });
    start(scope, {
      ...commonHost(scope),
      icons: {
        chevron: icon("IconChevronDownOutlineRegular"),
        command: icon("IconApiOutlineRegular"),
        search: icon("IconSearchOutlineRegular"),
        share: icon("IconShareOutlineRegular"),
      },
      openSession: (id) => scope.uiWorkspace.openSession(id),
      call: (channel, method, params, signal) =>
        scope.connection.rpc.call("/api", `${channel.slice(1)}/${method}`, params, signal),
      mount: (parts) => mount(scope, parts),
    });
  });
}

function mount(scope: Scope, parts: Parts): void {
  mountCommon(scope, parts);
  takeSeat(
    scope,
    { name: "conversation.chat.node", key: CAPSULE_KIND },
    ({ node }: { node: { data: { text: string } } }) => <parts.ReceivedRow text={node.data.text} />,
  );
  takeSeat(scope, { name: "plugins.bundle.config", key: PACKAGE }, () => <parts.Settings />);
  scope.uiConversation.events.register(capsuleNode);
}
