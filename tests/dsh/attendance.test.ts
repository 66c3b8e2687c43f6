/** DSH comes and goes while the store stays: none runs, two run, or the store or a target has changed meanwhile. */
import assert from "node:assert/strict";
import { cpSync, globSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { startDsh } from "../support/dsh.ts";
import { jobsIn, turnOf } from "../support/model.ts";
import { until } from "../support/wait.ts";

const dsh = await startDsh({ after });
const { model } = dsh;
const source = await dsh.session("Source", "We settled on fact-postgres.");

/** A Session in mid-turn, with a wakeup that waits for the turn's end. */
async function busyWithWakeup(title, host = dsh, from = source) {
  const target = await host.session(title);
  const turn = host.model.hold(turnOf(target, "long task"), "Working");
  await host.queue(target, "Do the long task.");
  await turn.reached();
  return { target, turn, job: await host.send(from, `${target} --wakeup`, "delivered") };
}

function deleteSession(session) {
  const [folder] = globSync(join(dsh.home, "sessions/*", `*${session}*`));
  rmSync(folder, { recursive: true });
}

test("work that needs DSH waits while it is stopped, says so, and goes on when it starts", async () => {
  const target = await dsh.session("Awaited", "Hello.");
  const held = await dsh.send(source, `${target} --preview --wakeup`, "review");
  const summary = model.hold("summary");
  const unfinished = await dsh.send(source, "agent:codex --focus later");
  await summary.reached();
  await dsh.stop();
  summary.release();

  const approval = await dsh.cli("approve", held);
  assert.deepEqual([approval.status, /goes on when DSH runs/.test(approval.stderr)], [0, true]);
  // Neither job keeps an engine running.
  await until("the engine to leave", () => dsh.engines().length === 0);
  for (const job of [held, unfinished]) {
    assert.match((await dsh.cli("status", job)).stdout, /waiting for DSH: start `dsh web`/);
  }

  await dsh.start();
  await dsh.reaches(unfinished, "delivered");
  await dsh.reaches(held, "received");
  await dsh.idle(target);
  assert.deepEqual(model.all(turnOf(target)).map(jobsIn), [[], [held]]);
});

test("a restored backup delivers nothing twice, repeats no wakeup, and lets no cancel win", async () => {
  const [reader, other] = [await dsh.session("Reader", "Hello."), await dsh.session("Other", "Hello.")];
  const [quiet, regretted] = [
    await dsh.send(source, reader, "delivered"),
    await dsh.send(source, other, "delivered"),
  ];
  const { target: sleeper, turn, job: waking } = await busyWithWakeup("Sleeper");
  await dsh.stop("SIGKILL");
  turn.release();
  await dsh.stopEngine();
  const backup = join(dsh.folder, "backup");
  cpSync(dsh.store, backup, { recursive: true });

  await dsh.start();
  for (const session of [reader, other]) await dsh.prompt(session, "Read.");
  for (const job of [quiet, regretted, waking]) await dsh.reaches(job, "received");
  await dsh.idle(sleeper);
  await dsh.stop();
  await dsh.stopEngine();
  rmSync(dsh.store, { recursive: true });
  cpSync(backup, dsh.store, { recursive: true });
  await dsh.reaches(quiet, "delivered");

  await dsh.start();
  assert.deepEqual(jobsIn(await dsh.prompt(reader, "Again.")), [quiet]);
  assert.match(await dsh.refused(source, `cancel ${regretted}`), /Other/);
  for (const job of [quiet, regretted, waking]) await dsh.reaches(job, "received");
  await dsh.prompt(sleeper, "Still there?");
  assert.deepEqual(model.all(turnOf(sleeper)).map(jobsIn), [[], [waking], [waking]]);
});

test("archiving a target fails its waiting mail, and a wakeup that is on its way runs no turn", async () => {
  const target = await dsh.session("Shelved", "Hello.");
  const quiet = await dsh.send(source, target, "delivered");
  const summary = model.hold("summary");
  const waking = await dsh.send(source, `${target} --wakeup --focus shelves`);
  await summary.reached();
  await dsh.api("workspace.archiveSession", { sessionId: target });
  assert.match(await dsh.reaches(quiet, "failed"), /the conversation has been archived/);
  summary.release();
  assert.match(await dsh.reaches(waking, "failed"), /the conversation has been archived/);
  assert.deepEqual(model.all(turnOf(target)).map(jobsIn), [[]]);
});

test("on rc.8, which archives a Session in mid-turn, the wakeup behind that turn does not run", async (t) => {
  const old = await startDsh(t, { generation: "rc8" });
  const from = await old.session("Source", "We settled on fact-postgres.");
  const { target, turn, job } = await busyWithWakeup("Shelved while busy", old, from);
  await old.api("workspace.archiveSession", { sessionId: target });
  assert.match(await old.reaches(job, "failed"), /the conversation has been archived/);
  turn.release();
  await old.idle(target);
  assert.deepEqual(old.model.all(turnOf(target)).map(jobsIn), [[]]);
});

test("deleting a target fails its waiting mail, and its wakeup runs no turn", async () => {
  const idle = await dsh.session("Deleted", "Hello.");
  const quiet = await dsh.send(source, idle, "delivered");
  const { target, turn, job } = await busyWithWakeup("Deleted while busy");
  await dsh.stop("SIGKILL");
  turn.release();
  for (const session of [idle, target]) deleteSession(session);
  await dsh.start();
  for (const each of [quiet, job]) assert.match(await dsh.reaches(each, "failed"), /no longer exists/);
  assert.deepEqual(model.all(turnOf(target)).map(jobsIn), [[]]);
});

test("a target that is deleted while DSH runs is noticed by a wakeup, or by a later list of targets", async () => {
  const [woken, listed] = [
    await dsh.session("Gone unwoken", "Hello."),
    await dsh.session("Gone unread", "Hello."),
  ];
  const quiet = await dsh.send(source, listed, "delivered");
  const waking = await dsh.send(source, `${woken} --wakeup --preview`, "review");
  await dsh.restart();
  await dsh.sideband(source, "targets");

  deleteSession(woken);
  await dsh.cli("approve", waking);
  assert.match(await dsh.reaches(waking, "failed"), /no longer exists/);
  assert.deepEqual(model.all(turnOf(woken)).map(jobsIn), [[]]);

  deleteSession(listed);
  await until("the list to lack it", async () => !(await dsh.sideband(source, "targets")).includes(listed));
  assert.match(await dsh.reaches(quiet, "failed"), /no longer exists/);
});

test("with two DSH on one home, a wakeup runs in the one that has the Session open, or else waits quietly", async () => {
  const closed = await dsh.session("Open in neither", "Hello.");
  await dsh.restart();
  const second = await dsh.startAnother();
  const open = await second.session("Open in the second", "Hello.");
  await second.sideband(open, "status");

  const woken = await dsh.send(source, `${open} --wakeup`, "received");
  await second.idle(open);
  await second.prompt(open, "Go on.");
  assert.deepEqual(model.all(turnOf(open)).map(jobsIn), [[], [woken], [woken]]);

  const waiting = await dsh.send(source, `${closed} --wakeup`, "delivered");
  await until("the job to be quiet", async () => /quiet/.test(await dsh.reaches(waiting, "delivered")));
  await second.prompt(closed, "Now.");
  assert.deepEqual(model.all(turnOf(closed)).map(jobsIn), [[], [waiting]]);
  await dsh.reaches(waiting, "received");

  // A log with two writers would no longer load.
  await second.stop();
  await dsh.restart();
  const request = await dsh.prompt(open, "Still whole?");
  assert.deepEqual([jobsIn(request), request.text.includes("Go on.")], [[woken], true]);
});
