/** `/person [ANSWER]` stands in for the user at DSH's page: it shows the Session's pending ask, or answers it. */
export const inject = ["commands"];

const answers = (questions, answer) => ({ answers: questions.map(({ id }) => ({ id, selected: [answer] })) });

/** rc.8 sends its asks down the page's stream. */
function followRc8(ctx, pending) {
  const stream = new AbortController();
  ctx.effect(() => () => stream.abort());
  void (async () => {
    for await (const { rpcId, payload } of ctx.apiProxy.events.mux(
      { rpcId: "person", payload: {} },
      stream.signal,
    )) {
      const { type, sessionId, approvalId, questions, reason } = payload;
      const give = (answer) => {
        const value = approvalId
          ? { sessionId, approvalId, outcome: answer }
          : { sessionId, answer: answers(questions, answer) };
        return ctx.apiProxy.respond({ type: "client-response", rpcId, result: { ok: true, value } });
      };
      if (type.endsWith("/requested")) pending.set(sessionId, { reason, give });
      if (type.endsWith("/resolved")) pending.delete(sessionId);
    }
  })();
}

export function apply(ctx) {
  const pending = new Map();
  ctx.inject(["apiProxy"], (ctx) => followRc8(ctx, pending));
  async function ask({ agent, reason }, next) {
    if (ctx.get("apiProxy")) return next();
    const { promise, resolve } = Promise.withResolvers();
    pending.set(agent.id, { reason, give: resolve });
    return promise.finally(() => pending.delete(agent.id));
  }
  ctx.on("approval/request", ask, { prepend: true });
  ctx.on("user-questions/request", async (request) => answers(request.questions, await ask(request)), {
    prepend: true,
  });

  async function handler({ agent, rawInput }) {
    const [asked, answer] = [pending.get(agent.id), rawInput.trim()];
    if (!asked) return { kind: "error", text: "nothing is pending" };
    if (answer) await asked.give(answer);
    return { kind: "success", text: asked.reason ?? "a question" };
  }
  ctx.commands.register({ name: "person", description: "Answer", input: { hint: "ANSWER" }, handler });
}
