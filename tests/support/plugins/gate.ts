/**
 * After `/gate arm WORD`, a turn with that word stops once Sideband has claimed for it, until `/gate` decides.
 * After `/gate arm-request`, the next step stops while its request is prepared.
 */
export const inject = ["commands"];

export function apply(ctx) {
  let waiting: ((verdict: string) => void) | undefined;
  const wait = (signal) =>
    new Promise((resolve) => {
      waiting = resolve;
      signal.addEventListener("abort", resolve);
    }).finally(() => {
      waiting = undefined;
    });
  const listener =
    (word) =>
    async ({ messages, signal }, next) => {
      const decision = await next();
      if (!JSON.stringify(messages).includes(word)) return decision;
      const verdict = await wait(signal);
      return verdict === "reject" ? { kind: "reject" } : decision;
    };
  let remove = () => {};
  ctx.commands.register({
    name: "gate",
    description: "arm WORD, arm-request, status, open or reject",
    input: { hint: "verb" },
    handler({ rawInput }) {
      const [verb, word] = rawInput.trim().split(" ");
      if (verb === "arm") {
        remove();
        // The last listener to be prepended is the outermost.
        remove = ctx.on("agent/pre-step", listener(word), { prepend: true });
      } else if (verb === "arm-request") {
        const disarm = ctx.on("agent/request", async ({ signal }, next) => {
          disarm();
          await wait(signal);
          return next();
        });
      } else if (verb !== "status") {
        waiting(verb);
      }
      return { kind: "success", text: waiting ? "closed" : "open" };
    },
  });
}
