import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { test } from "node:test";
import { startDsh } from "../support/dsh.ts";
import { jobsIn, turnOf } from "../support/model.ts";
import { until } from "../support/wait.ts";

/** Greets the engine as a later release would, to which it makes way. */
async function upgradeEngine(dsh) {
  const engine = JSON.parse((await dsh.cli("start", "--json")).stdout);
  const client = connect(engine.socket);
  const params = { version: "99.0.0", environment: {} };
  client.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "hello", params })}\n`);
  const [welcome] = await once(client, "data");
  client.destroy();
  assert.equal(JSON.parse(welcome).result.isLeaving, true);
  await until("the next engine", async () => (await dsh.enginePid()) !== engine.process);
}

for (const [how, interrupt] of Object.entries({
  "DSH is stopped": (dsh) => dsh.restart("SIGTERM"),
  "DSH is killed": (dsh) => dsh.restart("SIGKILL"),
  "the engine is killed": (dsh) => dsh.killEngine(),
  "the engine is upgraded": upgradeEngine,
})) {
  test(`every acknowledged job arrives exactly once when ${how}`, async (t) => {
    const dsh = await startDsh(t, { settings: { concurrency: 1 } });
    const { model } = dsh;
    const source = await dsh.session("Source", "We settled on fact-postgres.");
    const [quiet, sleeper, busy] = [
      await dsh.session("Quiet"),
      await dsh.session("Sleeper"),
      await dsh.session("Busy"),
    ];
    const received = await dsh.send(source, quiet, "delivered");
    await dsh.prompt(quiet, "Hello.");
    await dsh.prompt(sleeper, "Hello.");
    const unread = await dsh.send(source, quiet, "delivered");
    const turn = model.hold(turnOf(busy), "Working");
    await dsh.queue(busy, "Do the long task.");
    await turn.reached();
    const armed = await dsh.send(source, `${busy} --wakeup`, "delivered");
    // The one model slot stays taken by a call that never ends.
    model.next("summary", { hold: new Promise(() => {}) });
    const summarizing = await dsh.send(source, `${quiet} --focus first`, "summarizing");
    await model.request(({ last }) => last.includes("<sideband_focus>"));
    const queued = await dsh.send(source, `${sleeper} --focus second --wakeup`);

    await interrupt(dsh);
    turn.release();

    for (const job of [armed, queued]) await dsh.reaches(job, "received");
    await dsh.reaches(summarizing, "delivered");
    assert.match(await dsh.sideband(source, `status ${unread}`), new RegExp(`^${unread} delivered`));
    await dsh.prompt(quiet, "What is new?");
    for (const session of [sleeper, busy]) await dsh.idle(session);
    await interrupt(dsh);
    for (const session of [quiet, sleeper, busy]) await dsh.prompt(session, "Once more.");

    const seen = (session) => model.all(turnOf(session)).map(jobsIn);
    const all = [received, unread, summarizing];
    assert.deepEqual(seen(quiet), [[received], all, all]);
    assert.deepEqual(seen(sleeper), [[], [queued], [queued]]);
    assert.deepEqual(seen(busy), [[], [armed], [armed]]);
    for (const job of all) await dsh.reaches(job, "received");
    assert.doesNotMatch(model.requests.map(({ text }) => text).join(), /is waiting \(Sideband\)/);
    const { stdout: timeline } = await dsh.cli("log", summarizing);
    assert.match(timeline, /received/i);
    assert.doesNotMatch(timeline, /abort|fail/i);
  });
}

test("the first prompt after a boot gets its capsule, in a Session that was not loaded", async (t) => {
  const dsh = await startDsh(t);
  const [source, target] = [
    await dsh.session("Source", "Use fact-redis."),
    await dsh.session("Target", "Hello."),
  ];
  const job = await dsh.send(source, target, "delivered");
  await dsh.restart();
  assert.deepEqual(jobsIn(await dsh.prompt(target, "At once.")), [job]);
  await dsh.reaches(job, "received");
});

test("with the plugin removed, every Session that it touched still loads and goes on", async (t) => {
  const dsh = await startDsh(t);
  const source = await dsh.session("Source", "Use fact-redis.");
  const woken = await dsh.send(source, "new --wakeup", "received");
  await dsh.send(source, "new", "delivered");
  await dsh.stop();
  await dsh.plugin("remove", "dsh-sideband-relay");
  await dsh.start();
  assert.equal(await dsh.command(source, "/sideband help"), undefined);
  const seen = [];
  for (const { sessionId } of (await dsh.api("session.list")).items) {
    seen.push(jobsIn(await dsh.prompt(sessionId, "Still there?")));
  }
  assert.deepEqual(seen.sort(), [[], [], [woken]]);
});
