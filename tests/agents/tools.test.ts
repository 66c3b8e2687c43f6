/** What the models of the real Claude Code and Codex can do with Sideband's tools, and what they cannot. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { arrives, jobIn, setUp, statusOf } from "./support/handoffs.ts";
import { HOSTS, type Host, type Machine, startMachine, type Turn } from "./support/machine.ts";

/** What stands for the user's approval of each call. */
const APPROVED = {
  "claude-code": ["--permission-mode", "manual", "--allowedTools=mcp__plugin_sideband_sideband"],
  codex: ["-c", 'mcp_servers.sideband.default_tools_approval_mode="approve"'],
};

/** Has a conversation's model call a tool, and gives the result as that model reads it. */
async function call(machine: Machine, host: Host, { id }: Turn, name: string, args: object): Promise<string> {
  const tool =
    host === "codex"
      ? { namespace: "mcp__sideband", name, arguments: args }
      : { name: `mcp__plugin_sideband_sideband__${name}`, arguments: args };
  machine.model.next("turn", { tool });
  const { request } = await machine.turn(host, "Use the tool.", { resume: id, args: APPROVED[host] });
  return request.messages.findLast(({ role }) => role === "tool").text;
}

for (const [from, to] of [HOSTS, HOSTS.toReversed()]) {
  test(`the model of ${from} sends its conversation, and only its receiver in ${to} can recall it`, async (t) => {
    const machine = await startMachine(t);
    await setUp(machine, ...HOSTS);
    const source = await machine.turn(from, "Mind fact-tern. The staging port is 8443.");
    const [target, stranger] = [await machine.turn(to, "Hello"), await machine.turn(to, "Hello too")];

    const order = { targets: [target.address], conversation: true, with: ["originals"] };
    const job = jobIn(await call(machine, from, source, "send_handoff", order));
    const waking = await call(machine, from, source, "send_handoff", { ...order, delivery: "wakeup" });
    assert.match(waking, /cannot wake it/);
    await arrives(machine, job);
    const { capsule, author } = await statusOf(machine, job);
    assert.equal(author, "model");
    assert.match(capsule, new RegExp(`Source Session: ${source.address}\\n[^]*fact-tern`));
    assert.equal(capsule.includes("Summarizer: built-in"), from === "codex");

    const query = { job, query: "which port?" };
    // In the very turn that brings the capsule.
    assert.match(await call(machine, to, target, "recall", query), /The staging port is 8443/);
    assert.match(await call(machine, to, stranger, "recall", query), /no job matches/);
    assert.match(await call(machine, from, source, "recall", query), /only its receiver/);
  });
}
