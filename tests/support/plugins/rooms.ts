/** A small stand-in for the Agent Team Room plugin: its `rooms` service, and the `/room` verbs that tests use. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";

export const inject = ["commands", "subagents"];

const config = { maxMessageChars: 20_000 };

export function apply(ctx) {
  const file = ctx.get("dshHomePath")("stand-in-rooms.json");
  const rooms = existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : [];
  const busy = new Set();
  const listRooms = (leader) =>
    rooms.filter((room) => room.leaderSessionId === leader.id && room.status === "open");

  function getRoom(leader, id) {
    const room = listRooms(leader).find((room) => room.id === id);
    if (!room) throw new Error(`no open room ${id} is led by ${leader.id}`);
    return room;
  }

  async function sendMessage(leader, id, memberId, text, signal) {
    const member = getRoom(leader, id).members.find((member) => member.memberId === memberId);
    if (text.length > config.maxMessageChars) throw new Error("the message is too long");
    if (busy.has(id)) throw new Error("the room is busy");
    busy.add(id);
    try {
      const source = { kind: "coordinator", form: "relay", senderSessionId: leader.id };
      const content = [{ type: "text", text }];
      return {
        deliveryId: await ctx.subagents.followup(leader, member.connection.sessionId, content, {
          source,
          signal,
        }),
      };
    } finally {
      busy.delete(id);
    }
  }

  function newMember(kind, name, sessionId) {
    return { memberId: crypto.randomUUID(), kind, name, status: "idle", connection: { sessionId } };
  }

  ctx.provide("rooms", { config, listRooms, getRoom, sendMessage });
  ctx.commands.register({
    name: "room",
    description: "create --name NAME, attach ROOM --session ID --name NAME, or close ROOM",
    input: { hint: "verb" },
    handler({ agent, rawInput }) {
      const [verb, ...words] = rawInput.trim().split(" ");
      if (verb === "create") {
        const members = [newMember("leader", "Leader", agent.id)];
        rooms.push({
          id: crypto.randomUUID(),
          name: words[1],
          leaderSessionId: agent.id,
          status: "open",
          members,
        });
      }
      const room = verb === "create" ? rooms.at(-1) : getRoom(agent, words[0]);
      if (verb === "attach") room.members.push(newMember("member", words[4], words[2]));
      if (verb === "close") room.status = "closed";
      writeFileSync(file, JSON.stringify(rooms));
      return { kind: "success", text: JSON.stringify({ room }) };
    },
  });
}
