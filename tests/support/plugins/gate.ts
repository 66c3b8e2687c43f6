/** After `/gate arm WORD`, a turn with that word stops once Sideband has claimed for it, until `/gate` decides. */
export const inject = ["commands"];

export function apply(ctx) {
  let waiting: ((verdict: string) => void) | undefined;
  const listener =
    (word) =>
    async ({ messages, signal }, next) => {
      const decision = await next();
      if (!JSON.stringify(messages).includes(word)) return decision;
      const verdict = await new Promise((resolve) => {
        waiting = resolve;
        signal.addEventListener("abort", resolve);
      });
      waiting = undefined;
      return verdict === "reject" ? { kind: "reject" } : decision;
    };
  let remove = () => {};
  ctx.commands.register({
    name: "gate",
    description: "arm WORD, status, open or reject",
    input: { hint: "verb" },
    handler({ rawInput }) {
      const [verb, word] = rawInput.trim().split(" ");
      if (verb === "arm") {
        remove();
        // The last listener to be prepended is the outermost.
        remove = ctx.on("agent/pre-step", listener(word), { prepend: true });
      } else if (verb !== "status") {
        waiting(verb);
      }
      return { kind: "success", text: waiting ? "closed" : "open" };
    },
  });
}
