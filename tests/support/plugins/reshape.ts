/** Makes the current DSH behave like a later one that Sideband does not know. `/reshape KIND` does so for one Session. */
export const inject = ["commands", "sessionController"];

const isOurs = (message) => message.source?.kind === "plugin:sideband";
/** DSH's own code must go on seeing the shapes that it knows. */
function calledBySideband(depth) {
  const [_message, _here, ...frames] = new Error().stack
    .split("\n")
    .filter((frame) => !frame.includes("Reflect.get"));
  return frames[depth]?.includes("dsh-sideband-relay");
}
const onInputs = (change) => (event) => (event.type === "user/message" ? change(event) : event);

/** What Sideband reads from the Session's log. */
const LOGS = {
  "renamed-event": onInputs((event) => ({ ...event, type: "input/message" })),
  "nested-message": onInputs((event) => ({ ...event, data: { message: event.data } })),
  "own-ids": onInputs((event) => ({ ...event, data: { ...event.data, id: `message-${event.seq}` } })),
  "no-known-event": ({ seq }) => ({ seq, type: "opaque/record", data: {} }),
};

/** The log accepts this source, and then fails every write. */
const unstorable = (message) =>
  isOurs(message)
    ? { ...message, source: { ...message.source, kind: "plugin", plugin: "sideband" } }
    : message;

export function apply(ctx, config) {
  if (config.lacks) ctx.sessionController[config.lacks] = undefined;
  if (config.rootBySymbol) {
    const root = ctx.root;
    Object.defineProperty(root, Symbol.for("cordis.root"), { value: root });
    Object.defineProperty(root, "root", {
      get() {
        // The context's proxy stands between this getter and its caller.
        if (calledBySideband(2)) throw new Error('cannot get property "root" without inject');
        return root;
      },
    });
  }

  function handler({ agent, rawInput }) {
    const kind = rawInput.trim();
    if (kind in LOGS) {
      const eventAt = agent.session.eventAt.bind(agent.session);
      agent.session.eventAt = (seq) => (calledBySideband(1) ? LOGS[kind](eventAt(seq)) : eventAt(seq));
    } else if (kind === "unstorable-wake") {
      const followup = agent.followup.bind(agent);
      agent.followup = (message) => followup(unstorable(message));
    } else if (kind === "no-hook") {
      ctx.on("agent/pre-step", async ({ messages }) => ({ kind: "enter", messages }), { prepend: true });
    } else if (kind === "unstorable-capsule") {
      const rewrite = async (_step, next) => {
        const decision = await next();
        return { ...decision, messages: decision.messages.map(unstorable) };
      };
      ctx.on("agent/pre-step", rewrite, { prepend: true });
    }
    return { kind: "success" };
  }
  ctx.commands.register({ name: "reshape", description: "Changes shapes", input: { hint: "KIND" }, handler });
}
