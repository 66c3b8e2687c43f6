/** What happens between a turn's claim and the moment that its capsule is logged. */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startDsh, testPlugins } from "../support/dsh.ts";
import { jobsIn, turnOf } from "../support/model.ts";
import { until } from "../support/wait.ts";

const plugins = testPlugins("gate");
const dsh = await startDsh({ after }, { relay: false, plugins });
const { model } = dsh;
const source = await dsh.session("Source", "We settled on fact-postgres.");
const gate = async (verb) => (await dsh.command(source, `/gate ${verb}`)).text;
const closed = () => until("a turn to reach the gate", async () => (await gate("status")) === "closed");

/** A job that a turn has claimed and not yet logged. */
async function claimed(title) {
  const target = await dsh.session(title, "Hello.");
  const job = await dsh.send(source, target, "delivered");
  await gate("arm gated");
  await dsh.queue(target, "A gated prompt.");
  await closed();
  return { target, job };
}

/** Prompts until the engine has settled what went before, then checks that the job arrived once. */
async function arrivesOnce(target, job) {
  await until("the capsule", async () => jobsIn(await dsh.prompt(target, "Anything?")).length > 0);
  await dsh.reaches(job, "received");
  assert.deepEqual(jobsIn(await dsh.prompt(target, "Once more.")), [job]);
}

async function reloadRow() {
  dsh.configure({ settings: { maxRetainedJobs: 201 }, relay: false, plugins });
  await dsh.settingIs("maxRetainedJobs", 201);
}

for (const [what, interrupt] of Object.entries({
  "the engine restarts": () => dsh.killEngine(),
  "the row is reloaded": reloadRow,
})) {
  test(`a claim holds while ${what}, and its turn still delivers`, async () => {
    const { target, job } = await claimed(`While ${what}`);
    await interrupt();
    assert.doesNotMatch(await dsh.sideband(source, `status ${job}`), /received/);
    await gate("open");
    assert.deepEqual(jobsIn(await model.request(turnOf(target, "gated"))), [job]);
    await dsh.reaches(job, "received");
    await arrivesOnce(target, job);
  });
}

for (const [what, interrupt] of Object.entries({
  "another plugin rejects the step": () => gate("reject"),
  "the user stops the turn": (sessionId) => dsh.api("session.cancel", { sessionId }),
  "DSH is killed": () => dsh.restart("SIGKILL"),
  "DSH is stopped": () => dsh.restart("SIGTERM"),
})) {
  test(`a claimed capsule comes back when ${what}`, async () => {
    const { target, job } = await claimed(`When ${what}`);
    await interrupt(target);
    await arrivesOnce(target, job);
    assert.deepEqual(model.all(turnOf(target, "gated")), []);
  });
}

for (const [verdict, state] of [
  ["open", "received"],
  ["reject", "cancelled"],
]) {
  test(`a cancel that meets a claim says that the outcome is unknown, and the job ends ${state}`, async () => {
    const { target, job } = await claimed(`Unknown, then ${state}`);
    assert.doesNotMatch(await dsh.refused(source, `cancel ${job}`), /^Sideband job cancelled/);
    await gate(verdict);
    await dsh.reaches(job, state);
    await dsh.idle(target);
    assert.deepEqual(jobsIn(await dsh.prompt(target, "Anything?")), state === "received" ? [job] : []);
  });
}

test("a wake whose step another plugin rejects is not tried again, and the capsule waits quietly", async () => {
  const target = await dsh.session("Blocked", "Hello.");
  await gate("arm waiting");
  const job = await dsh.send(source, `${target} --wakeup`, "delivered");
  await closed();
  await gate("reject");
  await until("the job to be quiet", async () => /quiet/.test(await dsh.reaches(job, "delivered")));
  await gate("arm gated");
  await arrivesOnce(target, job);
});

test("a frozen engine holds up no turn, and its late grant is given back", async (t) => {
  const target = await dsh.session("Impatient", "Hello.");
  const job = await dsh.send(source, target, "delivered");
  const engine = await dsh.enginePid();
  process.kill(engine, "SIGSTOP");
  t.after(() => process.kill(engine, "SIGCONT"));
  assert.deepEqual(jobsIn(await dsh.prompt(target, "No time to wait.")), []);
  await dsh.prompt(source, "No mail here.");
  assert.deepEqual(dsh.output.match(/\S+(?= goes on without its mail)/g), [target]);
  process.kill(engine, "SIGCONT");
  await arrivesOnce(target, job);
});

test("a wake that meets a frozen engine costs no model call, strands no prompt, and is tried again", async (t) => {
  const target = await dsh.session("Woken in vain");
  const turn = model.hold(turnOf(target, "long task"), "Working");
  await dsh.queue(target, "Do the long task.");
  await turn.reached();
  const job = await dsh.send(source, `${target} --wakeup`, "delivered");
  await until("a placeholder", async () =>
    JSON.stringify(await dsh.events(target)).includes("sideband-wake"),
  );
  await dsh.queue(target, "Behind.");
  const engine = await dsh.enginePid();
  process.kill(engine, "SIGSTOP");
  t.after(() => process.kill(engine, "SIGCONT"));
  turn.release();
  await model.request(turnOf(target, "Behind."));
  process.kill(engine, "SIGCONT");
  await dsh.reaches(job, "received");
  await dsh.idle(target);
  assert.deepEqual(model.all(turnOf(target)).map(jobsIn), [[], [], [job]]);
});
