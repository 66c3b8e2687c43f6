import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startDsh, testPlugins } from "../support/dsh.ts";
import { capsules, jobsIn, plainLines, turnOf } from "../support/model.ts";
import { until } from "../support/wait.ts";

const dsh = await startDsh({ after }, { plugins: testPlugins("streams") });
const { model } = dsh;
const source = await dsh.session("Source", "We settled on fact-postgres.");

/** A Session whose turn is held open in mid-stream. */
async function busySession(title) {
  const id = await dsh.session(title);
  const turn = model.hold(turnOf(id, "long task"), "Working", " and done.");
  await dsh.queue(id, "Do the long task.");
  await turn.reached();
  return { id, turn };
}

/** The id of the placeholder that a wakeup queued. */
function placeholderOf(session) {
  return until("a placeholder", async () => {
    const inserted = (await dsh.events(session)).flatMap(({ data }) => data.inserted ?? []);
    return inserted.findLast(({ id }) => id.startsWith("sideband-wake"))?.id;
  });
}

function becomesQuiet(job) {
  return until(`${job} to become quiet`, async () => /quiet/.test(await dsh.reaches(job, "delivered")));
}

test("a mid-stream handoff arrives with the exact header, and the source's turn never knows", async () => {
  const from = await dsh.session("Release", "We ship on fact-friday.");
  const target = await dsh.session("Release reader", "Hello.");
  const turn = model.hold(turnOf(from, "risks"), "The main risk is fact-migration", " and nothing else.");
  await dsh.queue(from, "List the risks.");
  await dsh.streamed(from, "main risk");

  const focus = "release decisions and unresolved risks";
  const job = await dsh.send(
    from,
    `session:${target} --last 16 --focus "${focus}" --delivery quiet`,
    "delivered",
  );
  assert.equal((await dsh.summary(from)).running, true);
  turn.release();
  await dsh.idle(from);

  const summary = model.all("summary").at(-1);
  assert.ok(summary.text.includes(focus) && summary.text.includes("The main risk is fact-migration"));
  assert.equal(summary.body.tools, undefined);
  assert.deepEqual(summary.body.thinking, { type: "disabled" });

  const request = await dsh.prompt(target, "What is new?");
  const [capsule, ...others] = capsules(request);
  assert.deepEqual(others, []);
  const command = (await dsh.events(from)).find(({ type }) => type === "command/run");
  const header = capsule.replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z/g, "TIME").split("\n");
  assert.deepEqual(header.slice(0, 9), [
    "[Sideband recalled context]",
    `Sideband job: ${job}`,
    "Job created: TIME",
    "Delivery option: quiet",
    `Source Session: ${from}`,
    "Captured: TIME",
    `Source command boundary: ${command.seq}`,
    "Scope: last 16 visible messages",
    `Focus: ${focus}`,
  ]);
  assert.match(capsule, /partial/i);
  assert.match(capsule, /\n<sideband_capsule>\n.*fact-friday.*fact-migration.*\n<\/sideband_capsule>$/s);
  assert.ok(request.text.indexOf(capsule) < request.text.indexOf("What is new?"));
  await dsh.reaches(job, "received");
  assert.equal((await dsh.cli("replay", job)).stdout.trimEnd(), capsule);

  const next = await dsh.prompt(from, "Go on.");
  assert.ok(next.text.includes("The main risk is fact-migration and nothing else."));
  assert.equal(model.all(turnOf(from)).length, 3);
  for (const { messages } of model.all(turnOf(from))) {
    const said = messages.map(({ text }) => text).join("\n");
    assert.ok(!said.includes(focus) && !said.includes("/sideband ") && !said.includes(job));
  }
});

test("quiet: an idle target gets the capsule with its next prompt, once, under the job's id", async () => {
  const target = await dsh.session("Idle", "Hello.");
  const job = await dsh.send(source, target, "delivered");
  assert.deepEqual(jobsIn(await dsh.prompt(target, "First.")), [job]);
  assert.deepEqual(jobsIn(await dsh.prompt(target, "Second.")), [job]);
  assert.equal(model.all(turnOf(target)).length, 3);
  const { source: origin } = (await dsh.events(target)).find(({ data }) => data.id === job).data;
  const producer =
    dsh.generation === "rc8" ? { kind: "plugin", plugin: "sideband" } : { kind: "plugin:sideband" };
  assert.deepEqual({ ...origin, summary: "" }, { ...producer, form: "notice", summary: "" });
});

test("quiet: a busy target finishes undisturbed, and a prompt that was already queued gets the capsule", async () => {
  const { id, turn } = await busySession("Busy");
  await dsh.queue(id, "Queued prompt.");
  const job = await dsh.send(source, id, "delivered");
  turn.release();
  await dsh.reaches(job, "received");
  await dsh.idle(id);
  assert.deepEqual(model.all(turnOf(id)).map(jobsIn), [[], [job]]);
  assert.equal(model.all(turnOf(id))[1].last, "Queued prompt.");
});

test("quiet: a capsule does not join the later steps of a running turn", async () => {
  const target = await dsh.session("Tool user");
  const { promise, resolve } = Promise.withResolvers();
  model.next(turnOf(target), { hold: promise, tool: { name: "todo_write", arguments: { todos: [] } } });
  await dsh.queue(target, "Use a tool.");
  await model.request(turnOf(target));
  const job = await dsh.send(source, target, "delivered");
  resolve();
  await dsh.idle(target);
  await dsh.prompt(target, "Next.");
  assert.deepEqual(model.all(turnOf(target)).map(jobsIn), [[], [], [job]]);
});

test("wakeup: one turn, which holds the capsule and no placeholder", async () => {
  const target = await dsh.session("Sleeper", "Hello.");
  const job = await dsh.send(source, `${target} --delivery wakeup`, "received");
  await dsh.idle(target);
  await dsh.prompt(target, "Thanks.");
  const [, woken, ...later] = model.all(turnOf(target));
  assert.deepEqual([capsules(woken), later.length], [[woken.last], 1]);
  assert.match(woken.last, new RegExp(`${job}\n.*\nDelivery option: wakeup`));
  assert.doesNotMatch(later[0].text, /is waiting \(Sideband\)/);
});

test("wakeup: capsules for a busy target share one turn after the running one", async () => {
  const { id, turn } = await busySession("Busy sleeper");
  const first = await dsh.send(source, `${id} --wakeup`, "delivered");
  const second = await dsh.send(source, `${id} --wakeup --last 1`, "delivered");
  turn.release();
  await dsh.reaches(second, "received");
  await dsh.idle(id);
  assert.deepEqual(model.all(turnOf(id)).map(jobsIn), [[], [first, second]]);
});

test("wakeup: a prompt that is ahead in the queue takes the capsule, and the one behind still runs", async () => {
  const { id, turn } = await busySession("Queue");
  await dsh.queue(id, "Ahead.");
  const job = await dsh.send(source, `${id} --wakeup`, "delivered");
  await placeholderOf(id);
  await dsh.queue(id, "Behind.");
  turn.release();
  await model.request(turnOf(id, "Behind."));
  await dsh.idle(id);
  assert.deepEqual(model.all(turnOf(id)).map(jobsIn), [[], [job], [job]]);
});

test("wakeup: the target is still woken when the turn ahead fails", async () => {
  const target = await dsh.session("Unlucky");
  const { promise, resolve } = Promise.withResolvers();
  model.next(turnOf(target), () => promise);
  await dsh.queue(target, "This will fail.");
  await model.request(turnOf(target));
  const job = await dsh.send(source, `${target} --wakeup`, "delivered");
  await placeholderOf(target);
  resolve({ status: 400 });
  assert.deepEqual(jobsIn(await model.request(turnOf(target), 2)), [job]);
});

for (const [action, act] of Object.entries({
  "stops the Session": (sessionId) => dsh.api("session.cancel", { sessionId }),
  "removes the placeholder": (sessionId, itemId) =>
    dsh.api("session.updateQueue", { sessionId, itemId, action: { kind: "remove" } }),
})) {
  test(`wakeup: the job becomes quiet when the user ${action}`, async () => {
    const { id, turn } = await busySession(`User ${action}`);
    const job = await dsh.send(source, `${id} --wakeup`, "delivered");
    await act(id, await placeholderOf(id));
    await becomesQuiet(job);
    turn.release();
    await dsh.idle(id);
    await dsh.prompt(id, "Now.");
    assert.deepEqual(model.all(turnOf(id)).map(jobsIn), [[], [job]]);
  });
}

test("wakeup: the job becomes quiet when the user stops a turn before the model's first byte", async () => {
  const id = await dsh.session("Stopped early");
  model.next(turnOf(id), () => new Promise(() => undefined));
  await dsh.queue(id, "Think.");
  await model.request(turnOf(id));
  const job = await dsh.send(source, `${id} --wakeup`, "delivered");
  await placeholderOf(id);
  await dsh.api("session.cancel", { sessionId: id });
  await becomesQuiet(job);
  await dsh.prompt(id, "Now.");
  assert.deepEqual(model.all(turnOf(id)).map(jobsIn), [[], [job]]);
});

test("wakeup: a placeholder that the user steers into the running turn brings the capsule", async () => {
  const { id, turn } = await busySession("Steered");
  const job = await dsh.send(source, `${id} --wakeup`, "delivered");
  await dsh.api("session.updateQueue", {
    sessionId: id,
    itemId: await placeholderOf(id),
    action: { kind: "steer" },
  });
  turn.release();
  await dsh.reaches(job, "received");
  await dsh.idle(id);
  assert.deepEqual(model.all(turnOf(id)).map(jobsIn), [[], [job]]);
  assert.equal((await dsh.events(id)).filter(({ type }) => type === "turn/start").length, 1);
});

for (const delivery of ["quiet", "wakeup"]) {
  test(`new, ${delivery}: a fresh Session shows in the source's workspace, and gets the capsule`, async () => {
    const listed = async () => (await dsh.api("session.list")).items;
    const known = new Set((await listed()).map(({ sessionId }) => sessionId));
    const job = await dsh.send(source, `new --delivery ${delivery}`, "delivered", "received");
    const [fresh, ...others] = (await listed()).filter(({ sessionId }) => !known.has(sessionId));
    assert.deepEqual([others, fresh.cwd, fresh.blank], [[], dsh.workspace, false]);
    assert.match(fresh.projections.values.title, /Source/);
    if (delivery === "quiet") await dsh.prompt(fresh.sessionId, "Carry on.");
    await dsh.reaches(job, "received");
    await dsh.idle(fresh.sessionId);
    assert.deepEqual(model.all(turnOf(fresh.sessionId)).map(jobsIn), [[job]]);
  });
}

test("a turn takes the oldest capsules that fit, and the next takes the rest", async () => {
  const from = await dsh.session("Wordy", "Say fact-plenty.");
  const target = await dsh.session("Flooded");
  model.next("summary", plainLines(850));
  const jobs = [];
  for (let sent = 0; sent < 3; sent++) jobs.push(await dsh.send(from, target, "delivered"));
  assert.deepEqual(jobsIn(await dsh.prompt(target, "One.")), jobs.slice(0, 2));
  assert.deepEqual(jobsIn(await dsh.prompt(target, "Two.")), jobs);
});

test("a fork inherits received text, but not the inbox", async () => {
  const target = await dsh.session("Parent");
  const received = await dsh.send(source, target, "delivered");
  await dsh.prompt(target, "Read it.");
  const waiting = await dsh.send(source, target, "delivered");
  const { sessionId: fork } = await dsh.api("session.fork", { sessionId: target });
  assert.deepEqual(jobsIn(await dsh.prompt(fork, "In the fork.")), [received]);
  assert.deepEqual(jobsIn(await dsh.prompt(target, "In the parent.")), [received, waiting]);
});
