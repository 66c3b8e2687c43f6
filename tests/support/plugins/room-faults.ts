/** `/room-fault SESSION fail|stall|stall-after|none` decides what becomes of messages for that Room member. */
export const inject = ["commands", "subagents"];

export function apply(ctx) {
  const faults = new Map();
  const subagents = ctx.subagents;
  const followup = subagents.followup;
  subagents.followup = async function (leader, member, ...rest) {
    const { kind, over } = faults.get(member) ?? {};
    if (kind) ctx.logger.warn(`room fault for ${member}`);
    if (kind === "fail") throw new Error("the member is unreachable");
    if (kind === "stall") await over.promise;
    const delivery = await followup.call(this, leader, member, ...rest);
    if (kind === "stall-after") await over.promise;
    return delivery;
  };
  ctx.commands.register({
    name: "room-fault",
    description: "Sets a member's fault",
    input: { hint: "SESSION KIND" },
    handler({ rawInput }) {
      const [member, kind] = rawInput.trim().split(" ");
      faults.get(member)?.over.resolve();
      faults.set(member, kind === "none" ? undefined : { kind, over: Promise.withResolvers() });
      return { kind: "success" };
    },
  });
}
