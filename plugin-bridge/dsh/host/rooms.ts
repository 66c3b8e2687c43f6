/** The Agent Team Room plugin, where it is installed. */
import type { MemberMessage, RoomInfo } from "../generated/wire.ts";
import { type Context, service } from "./dsh.ts";
import type { Sessions } from "./sessions.ts";

interface Member {
  readonly memberId: string;
  readonly kind: "leader" | "member";
  readonly name: string;
  readonly status: string;
  readonly connection: { readonly sessionId?: string };
}

declare module "./dsh.ts" {
  interface Services {
    rooms: {
      readonly config?: { readonly maxMessageChars?: number };
      listRooms(leader: Agent, includeClosed: boolean): { readonly id: string; readonly name: string }[];
      getRoom(leader: Agent, room: string): { readonly members: readonly Member[] };
      sendMessage(
        leader: Agent,
        room: string,
        member: string,
        text: string,
        signal: AbortSignal,
      ): Promise<unknown>;
    };
  }
}

/** The Room plugin's own default. */
const MAX_MESSAGE_CHARS = 20_000;

/** Sends under way. They outlive the engine that asked for them, and a reload of this plugin. */
const sending = new Set<Promise<unknown>>();

export async function listRooms(
  ctx: Context,
  sessions: Sessions,
  leaderId: string,
): Promise<RoomInfo[] | null> {
  const rooms = ctx.get("rooms");
  if (!rooms) return null;
  const leader = await sessions.agent(leaderId);
  return rooms.listRooms(leader, false).map(({ id, name }) => ({
    id,
    name,
    maxChars: rooms.config?.maxMessageChars ?? MAX_MESSAGE_CHARS,
    members: rooms
      .getRoom(leader, id)
      .members.filter(({ kind, status }) => kind === "member" && status !== "removed")
      .map(({ memberId, name, connection }) => ({
        id: memberId,
        name,
        session: connection.sessionId ?? null,
      })),
  }));
}

/** Runs to its end even if the engine goes away, so that its outcome can be read from the member's log. */
export async function sendToMember(ctx: Context, sessions: Sessions, message: MemberMessage): Promise<void> {
  const { leader, room, member, text } = message;
  const sent = sessions
    .agent(leader)
    .then((agent) =>
      service(ctx, "rooms").sendMessage(agent, room, member, text, new AbortController().signal),
    );
  sending.add(sent);
  await sent.finally(() => sending.delete(sent));
}

/** Resolves when every message that was handed to a Room has reached its member's inbox or failed. */
export async function roomsQuiet(): Promise<void> {
  await Promise.allSettled(sending);
}
