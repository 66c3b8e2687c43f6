/**
 * SIGKILL at random moments, with sends, wakeups, prompts and cancels in flight.
 *
 * `SIDEBAND_TEST_KILLS` sets the number of kills, and `SIDEBAND_TEST_SEED` the choices; the timing is the machine's.
 */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startDsh } from "../support/dsh.ts";
import { kill } from "../support/engines.ts";
import { jobsIn } from "../support/model.ts";
import { until } from "../support/wait.ts";

const KILLS = Number(process.env.SIDEBAND_TEST_KILLS ?? 6);
const SEED = process.env.SIDEBAND_TEST_SEED ?? "1";
/** A fresh set of Sessions after this many kills keeps the requests small in a long run. */
const KILLS_PER_SET = 10;

let draws = 0;
const below = (limit) => createHash("sha256").update(`${SEED} ${draws++}`).digest().readUInt32BE() % limit;
const pick = (items) => items[below(items.length)];

/** One random action of a user. It records only what DSH acknowledged. */
async function act(dsh, sessions, jobs) {
  const from = pick(sessions);
  const choice = below(10);
  if (choice < 3) {
    await dsh.queue(from, `Prompt ${draws}.`);
  } else if (choice < 8) {
    const to = pick(sessions.filter((session) => session !== from));
    const { text } = await dsh.command(
      from,
      `/sideband ${to} --last 2 --delivery ${pick(["quiet", "wakeup"])}`,
    );
    const id = text.match(/^Sideband queued: (sb-[0-9a-f-]{36})/)?.[1];
    if (id) jobs.push({ id, from, to });
  } else if (jobs.length > 0) {
    const job = pick(jobs.slice(-3));
    job.cancelAsked = true;
    if ((await dsh.command(job.from, `/sideband cancel ${job.id}`)).kind === "success") job.cancelWon = true;
  }
  await sleep(below(40));
}

async function killAmidWork(dsh, sessions, jobs, victim) {
  let alive = true;
  // Counted in actions, so that a slow machine has as much in flight as a fast one.
  let actions = 5 + below(30);
  const due = Promise.withResolvers();
  const work = async () => {
    while (alive) {
      if (actions-- === 0) setTimeout(due.resolve, below(50));
      await act(dsh, sessions, jobs).catch((error) => assert.ok(!alive, error));
    }
  };
  const users = Promise.all([work(), work()]);
  await Promise.race([users, due.promise]);
  alive = false;
  if (victim !== "DSH") kill(dsh.engines());
  if (victim !== "engine") await dsh.restart("SIGKILL");
  await users;
}

/** Prompts every Session until no job is under way, and checks each against its target's model. */
async function audit(dsh, sessions, jobs) {
  const ends = new Map();
  await until("every job to end", async () => {
    for (const session of sessions) await dsh.prompt(session, `Drain ${draws++}.`);
    for (const { id } of jobs.filter(({ id }) => !ends.has(id))) {
      const [, state] = (await dsh.cli("status", id)).stdout.split(/\s/);
      assert.ok(state, `${id} is lost`);
      if (["received", "cancelled", "failed"].includes(state)) ends.set(id, state);
    }
    return ends.size === jobs.length;
  });
  const history = new Map();
  for (const session of sessions) history.set(session, jobsIn(await dsh.prompt(session, "The last word.")));
  const everSeen = new Set(
    dsh.model.requests.splice(0).flatMap((request) => {
      const seen = jobsIn(request);
      assert.equal(new Set(seen).size, seen.length, "a capsule came twice");
      return seen;
    }),
  );
  for (const { id, to, cancelAsked, cancelWon } of jobs) {
    if (cancelWon || (cancelAsked && ends.get(id) === "cancelled")) {
      assert.deepEqual([ends.get(id), everSeen.has(id)], ["cancelled", false], id);
    } else {
      assert.deepEqual([ends.get(id), history.get(to).includes(id)], ["received", true], id);
    }
  }
}

test(`none lost, none doubled, and every Session loads, over ${KILLS} kills`, async (t) => {
  const dsh = await startDsh(t);
  for (const kind of ["turn", "summary"]) {
    dsh.model.on(kind, () => ({ text: "Some words", hold: sleep(below(60)), rest: " and more." }));
  }
  const all = [];
  for (let killed = 0; killed < KILLS; ) {
    const sessions = await Promise.all(
      [1, 2, 3, 4].map((index) => dsh.session(`Session ${index}`, "Hello.")),
    );
    const jobs = [];
    do {
      await killAmidWork(dsh, sessions, jobs, ["DSH", "engine", "both"][killed % 3]);
    } while (++killed < KILLS && killed % KILLS_PER_SET !== 0);
    await audit(dsh, sessions, jobs);
    all.push(...jobs);
  }
  assert.ok(all.length > 0);
  const { status, stdout, stderr } = await dsh.cli("verify");
  assert.equal(status, 0, stdout + stderr);
  t.diagnostic(
    `${all.length} jobs, ${all.filter(({ cancelWon }) => cancelWon).length} cancels won, seed ${SEED}`,
  );
});
