/** Prints each piece of text that a Session's model streams, once DSH has it. From 0.1.5 on, no log shows it. */
export function apply(ctx) {
  const print = (session, chunk) =>
    chunk?.type === "text-delta" &&
    process.stderr.write(`streamed to ${session.id}: ${JSON.stringify(chunk.text)}\n`);
  ctx.on("agent/assistant-stream", ({ agent, frame }) => void print(agent.session, frame.chunk));
  ctx.on("session/event", (session, { data }) => void print(session, data.chunk));
}
