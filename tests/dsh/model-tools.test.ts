/** The tools of DSH's model, and what it cannot do with them. */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startDsh } from "../support/dsh.ts";
import { capsules, turnOf } from "../support/model.ts";
import { until } from "../support/wait.ts";

const dsh = await startDsh({ after });
const { model } = dsh;

const JOB = /sb-[0-9a-f-]{36}/;

/** Has the Session's model call a tool, and returns what it reads of the result. */
async function call(session: string, name: string, args: object): Promise<string> {
  model.next(turnOf(session), { tool: { name, arguments: args } });
  await dsh.prompt(session, `Call ${name}.`);
  return model.all(turnOf(session)).at(-1).last;
}

async function setAgentSends(agentSends: string): Promise<void> {
  assert.ok((await dsh.callPlugin("sideband-setup", "save", { changes: { agentSends } })).ok);
}

async function toolsOf(session: string): Promise<string[]> {
  const { tools } = (await dsh.prompt(session, "Hello.")).body;
  const names = tools.map((tool) => tool.name ?? tool.function.name);
  return names.filter((name) => name.startsWith("sideband_")).sort();
}

test("what the model sends waits in review, and goes once the user approves", async () => {
  const sender = await dsh.session("Author", "We settled on fact-sharding.");
  const reviewer = await dsh.session("Reviewer");
  assert.deepEqual(await toolsOf(sender), ["sideband_recall", "sideband_send", "sideband_targets"]);
  assert.equal(
    await call(sender, "sideband_targets", { filter: "review" }),
    `session:${reviewer} "Reviewer" · ${dsh.workspace}`,
  );

  const result = await call(sender, "sideband_send", { targets: ["Reviewer"], conversation: true });
  assert.match(result, /waits for the user's approval/);
  const [job] = result.match(JOB);
  await dsh.reaches(job, "review");
  assert.deepEqual(capsules(await dsh.prompt(reviewer, "Anything?")), []);
  await dsh.sideband(sender, `approve ${job}`);
  await dsh.reaches(job, "delivered");
  assert.match(capsules(await dsh.prompt(reviewer, "And now?"))[0], /fact-sharding/);
  assert.match(await call(sender, "sideband_send", { targets: 7 }), /targets/);
});

test("the model recalls what was sent to it with its originals, and nothing else", async () => {
  const source = await dsh.session("Keeper", "The vault is called kestrel-4.");
  const [receiver, other] = [await dsh.session("Receiver"), await dsh.session("Other")];
  const job = await dsh.send(source, `${receiver} --with originals`, "delivered");
  const without = await dsh.send(source, other, "delivered");
  const held = await dsh.send(source, `${other} --with originals --preview`, "review");

  assert.match(await call(receiver, "sideband_recall", { job, query: "vault" }), /\[1\] User:\n.*kestrel-4/);
  for (const [attempt, refusal] of [
    [job, /no job matches/],
    [held, /no job matches/],
    [without, /came without its originals/],
  ]) {
    assert.match(await call(other, "sideband_recall", { job: attempt, message: 1 }), refusal);
  }
  assert.doesNotMatch(model.all(turnOf(other)).at(-1).text, /kestrel/);
});

test("the model wakes no Session with more permission than its own", async () => {
  await setAgentSends("allow");
  const [modest, peer] = [await dsh.session("Modest"), await dsh.session("Peer")];
  const powerful = await dsh.session("Powerful");
  await dsh.command(powerful, "/permission danger-full-access");
  const wake = (target: string) =>
    call(modest, "sideband_send", { targets: [target], notes: "Run it.", delivery: "wakeup" });

  assert.match(await wake(powerful), /more access than this Session/);
  await dsh.reaches((await wake(peer)).match(JOB)[0], "received");
  assert.deepEqual(model.all(turnOf(powerful)), []);
});

test("two Sessions cannot keep waking each other", async () => {
  await setAgentSends("allow");
  const [ping, pong] = [await dsh.session("Ping"), await dsh.session("Pong")];
  for (const [from, to] of [
    [ping, pong],
    [pong, ping],
  ]) {
    const args = { targets: [to], notes: "Your turn.", delivery: "wakeup" };
    model.on(turnOf(from, "Your turn."), { tool: { name: "sideband_send", arguments: args } });
  }
  await dsh.queue(ping, "Your turn.");
  await model.request(({ last }) => last.includes("wakeup rate limit"));
  for (const session of [ping, pong]) await dsh.idle(session);
  assert.deepEqual(
    [ping, pong].map((session) => capsules(model.all(turnOf(session)).at(-1)).length),
    [5, 5],
  );
});

test("with `agentSends: off` the model can only recall", async () => {
  const session = await dsh.session("Muted");
  await setAgentSends("off");
  await until("the tools to go", async () => (await toolsOf(session)).join() === "sideband_recall");
  assert.doesNotMatch(await call(session, "sideband_send", { targets: ["Peer"], notes: "Hello." }), JOB);
  await setAgentSends("review");
  await until("the tools to come back", async () => (await toolsOf(session)).length === 3);
});
