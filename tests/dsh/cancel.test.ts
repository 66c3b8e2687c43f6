import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startDsh } from "../support/dsh.ts";
import { jobsIn, turnOf } from "../support/model.ts";
import { until } from "../support/wait.ts";

const dsh = await startDsh({ after });
const { model } = dsh;
const source = await dsh.session("Source", "We settled on fact-postgres.");

test("cancel aborts the model call in flight", async () => {
  const target = await dsh.session("Spared");
  const summary = model.hold("summary");
  const job = await dsh.send(source, target);
  const request = await summary.reached();
  assert.equal(await dsh.sideband(source, "cancel"), `Sideband job cancelled: ${job}`);
  await until("the model call to be aborted", () => request.aborted);
  summary.release();
  assert.deepEqual(jobsIn(await dsh.prompt(target, "Anything?")), []);
  await dsh.reaches(job, "cancelled");
});

test("cancelling one of two jobs that share a call leaves the call to the other", async () => {
  const from = await dsh.session("Shared", "Share fact-once.");
  const targets = [await dsh.session("Left"), await dsh.session("Right")];
  const summary = model.hold("summary");
  const jobs = await dsh.sendAll(from, targets.join(" "));
  await summary.reached();
  await dsh.sideband(from, `cancel ${jobs[0]}`);
  summary.release();
  await dsh.reaches(jobs[1], "delivered");
  assert.deepEqual(jobsIn(await dsh.prompt(targets[0], "Anything?")), []);
  assert.deepEqual(jobsIn(await dsh.prompt(targets[1], "Anything?")), [jobs[1]]);
  assert.equal(
    model.all((request) => request.kind === "summary" && request.text.includes("fact-once")).length,
    1,
  );
});

test("cancel takes back an unread capsule, and the turn that it would have started", async () => {
  const target = await dsh.session("Busy");
  const turn = model.hold(turnOf(target, "long task"), "Working");
  await dsh.queue(target, "Do the long task.");
  await turn.reached();
  const job = await dsh.send(source, `${target} --wakeup`, "delivered");
  await dsh.queue(target, "Queued prompt.");
  assert.equal(await dsh.sideband(source, `cancel ${job}`), `Sideband job cancelled: ${job}`);
  turn.release();
  await model.request(turnOf(target, "Queued prompt."));
  await dsh.idle(target);
  assert.deepEqual(model.all(turnOf(target)).map(jobsIn), [[], []]);
});

test("cancel is too late once the target has the capsule, and says who has it", async () => {
  const target = await dsh.session("Quick");
  const job = await dsh.send(source, `${target} --wakeup`, "received");
  assert.match(await dsh.refused(source, `cancel ${job}`), new RegExp(`${target}|Quick`));
});

test("when cancel races with the target's turn, its answer matches what the model got", async (t) => {
  let won = 0;
  const rounds = 24;
  for (let round = 0; round < rounds; round++) {
    const target = await dsh.session(`Racer ${round}`);
    const job = await dsh.send(source, target, "delivered");
    const [request, answer] = await Promise.all([
      dsh.prompt(target, "Go."),
      sleep(round * 2).then(() => dsh.command(source, `/sideband cancel ${job}`)),
    ]);
    const cancelled = answer.kind === "success";
    assert.deepEqual(jobsIn(request), cancelled ? [] : [job], answer.text);
    await dsh.reaches(job, cancelled ? "cancelled" : "received");
    won += cancelled;
  }
  t.diagnostic(`cancel won ${won} of ${rounds} races`);
});
