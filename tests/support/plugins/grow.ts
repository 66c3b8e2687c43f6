/** `/grow N` stores a copy of the calling Session in which its first turn happens N times, and answers with its id. */
export const inject = ["commands", "sessionPersistence"];

function repeat(events, times) {
  const start = events.findIndex(({ type }) => type === "turn/start");
  const turn = events.slice(start, events.findIndex(({ type }) => type === "turn/end") + 1);
  const kept = turn.filter(({ type }) => /^(turn|step|user|assistant)\//.test(type));
  const log = events.slice(0, start).filter(({ type }) => type !== "agent/inbox/spliced");
  for (let number = 1; number <= times; number++) {
    const seqs = new Map(kept.map(({ seq }, index) => [seq, log.length + index]));
    for (const event of kept) {
      const data = { ...event.data };
      if (data.turn) data.turn = number;
      if (data.id) data.id = crypto.randomUUID();
      if (data.message) data.message = { ...data.message, id: crypto.randomUUID() };
      if (data.source?.kind === "user") data.content = [{ type: "text", text: `Turn ${number}.` }];
      const sources = event.sourceEventSeqs && {
        sourceEventSeqs: event.sourceEventSeqs.map((seq) => seqs.get(seq)),
      };
      log.push({ ...event, data, ...sources });
    }
  }
  return log.map((event, seq) => ({ ...event, seq }));
}

export function apply(ctx) {
  ctx.commands.register({
    name: "grow",
    description: "Makes a long Session",
    input: { hint: "turns" },
    async handler({ agent: { session }, rawInput }) {
      const id = `session-${crypto.randomUUID()}`;
      const events = repeat(session.events ?? session.snapshotEvents(), Number(rawInput));
      // rc.8 gives no handle.
      const handle = await ctx.sessionPersistence.create({ ...session.header, id });
      await (handle ? handle.append(events) : ctx.sessionPersistence.append(id, events));
      await handle?.close();
      return { kind: "success", text: id };
    },
  });
}
