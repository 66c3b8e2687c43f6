/** `/person [ANSWER]` stands in for the user at DSH's page: it shows the Session's pending ask, or answers it. */
export const inject = ["apiProxy", "commands"];

export function apply(ctx) {
  const pending = new Map();
  const stream = new AbortController();
  ctx.effect(() => () => stream.abort());
  void (async () => {
    for await (const frame of ctx.apiProxy.events.mux({ rpcId: "person", payload: {} }, stream.signal)) {
      const { type, sessionId } = frame.payload;
      if (type.endsWith("/requested")) pending.set(sessionId, frame);
      if (type.endsWith("/resolved")) pending.delete(sessionId);
    }
  })();

  async function handler({ agent, rawInput }) {
    const [frame, answer] = [pending.get(agent.id), rawInput.trim()];
    if (!frame) return { kind: "error", text: "nothing is pending" };
    const { sessionId, approvalId, questions, reason } = frame.payload;
    const value = approvalId
      ? { sessionId, approvalId, outcome: answer }
      : { sessionId, answer: { answers: questions.map(({ id }) => ({ id, selected: [answer] })) } };
    if (answer)
      await ctx.apiProxy.respond({
        type: "client-response",
        rpcId: frame.rpcId,
        result: { ok: true, value },
      });
    return { kind: "success", text: reason ?? "a question" };
  }
  ctx.commands.register({ name: "person", description: "Answer", input: { hint: "ANSWER" }, handler });
}
