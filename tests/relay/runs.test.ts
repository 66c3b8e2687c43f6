/** Runs, and the limits on them. */
import assert from "node:assert/strict";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { startDsh } from "../support/dsh.ts";
import { turnOf } from "../support/model.ts";
import { connect, logged, PERSON, SECRET } from "./client.ts";

const dsh = await startDsh({ after }, { plugins: PERSON });
const { workspace, model } = dsh;
const users = await dsh.session("The user's own");
const about = (text: string) => (request) => request.kind === "turn" && request.last.includes(text);

async function preset(session: string): Promise<string> {
  return (await dsh.summary(session)).projections.values.permissions.currentValue;
}

/** A run whose first model request is open until `release`. */
async function held(t, mcp, task: string) {
  const hold = model.hold(about(task), "So far");
  t.after(hold.release);
  const run = await mcp.call("start_run", { task, workspace });
  await hold.reached();
  return { ...run, release: hold.release };
}

test("a run gives its answer, read-only, and a second continues its Session", async (t) => {
  const mcp = await connect(t, dsh);
  model.next(about("Count the files"), { reasoning: "private", text: `There are 3. Use ${SECRET}` });
  const run = await mcp.run({ task: `Count the files with ${SECRET}`, workspace });
  assert.deepEqual([run.state, run.answer, run.reason], ["succeeded", "There are 3. Use [redacted]", null]);
  assert.equal(model.all(turnOf(run.sessionId, SECRET)).length, 1, "DSH gets the task as written");
  assert.ok(!logged(dsh).texts.join().includes(SECRET));
  assert.equal(
    (await dsh.summary(run.sessionId)).projections.values.title,
    "codex: Count the files with [redacted]",
  );
  assert.equal(await preset(run.sessionId), "read-only");
  assert.deepEqual(logged(dsh).types(run.runId), ["RunRequested", "RunStarted", "RunEnded"]);

  const next = await mcp.run({
    task: "And now?",
    workspace,
    sessionId: run.sessionId,
    permission: "workspace-write",
  });
  assert.deepEqual([next.state, next.answer, next.sessionId], ["succeeded", "Noted.", run.sessionId]);
  assert.match((await model.request(about("And now?"))).text, /There are 3/);
  assert.equal(await preset(run.sessionId), "workspace-write");
  assert.deepEqual(await mcp.call("get_run", { runId: run.runId }), run);
  const { runs } = await mcp.call("list_runs");
  assert.deepEqual(runs.slice(0, 2), [
    { ...next, answer: null },
    { ...run, answer: null },
  ]);
  assert.match(await mcp.refused("steer_run", { runId: run.runId, task: "More" }), /succeeded/);
  assert.match(await mcp.refused("cancel_run", { runId: run.runId }), /succeeded/);
});

test("a read-only run cannot write, and one with workspace-write can", async (t) => {
  const mcp = await connect(t, dsh);
  for (const permission of [undefined, "workspace-write"]) {
    const file_path = join(workspace, `made-${permission}.txt`);
    model.next(about(file_path), { tool: { name: "write", arguments: { file_path, content: "x" } } });
    assert.equal((await mcp.run({ task: `Write ${file_path}`, workspace, permission })).state, "succeeded");
    assert.equal(existsSync(file_path), permission !== undefined);
  }
});

test("a run outlives its client, takes a steer, and its wait times out without harm", async (t) => {
  const first = await connect(t, dsh);
  const { runId, sessionId, release } = await held(t, first, "Slow work");
  const abandoned = first.result("wait_run", { runId });
  assert.equal(await first.close(), 0);
  assert.match((await abandoned).content[0].text, /the run goes on/);

  const mcp = await connect(t, dsh);
  assert.equal((await mcp.call("wait_run", { runId, timeoutMs: 20 })).state, "running");
  assert.match(await mcp.refused("start_run", { task: "Too", workspace, sessionId }), /still going/);
  model.next(about("Use tabs"), "Tabs it is.");
  await mcp.call("steer_run", { runId, task: "Use tabs" });
  const waiting = mcp.call("wait_run", { runId, timeoutMs: 999_999 });
  release();
  const { state, answer } = await waiting;
  assert.deepEqual([state, answer], ["succeeded", "Tabs it is."]);
  assert.deepEqual(logged(dsh).types(runId).slice(2), ["SteerRequested", "SteerSettled", "RunEnded"]);
});

test("a cancel stops the turn and withdraws its steer, and leaves the user's queued prompt alone", async (t) => {
  const mcp = await connect(t, dsh);
  const { runId, sessionId } = await held(t, mcp, "Doomed work");
  await mcp.call("steer_run", { runId, task: "A doomed steer" });
  await dsh.queue(sessionId, "The user's follow-up");
  const { state, reason } = await mcp.call("cancel_run", { runId });
  assert.deepEqual([state, reason], ["cancelled", "the client cancelled it; the model never read 1 steer"]);
  const { text } = await dsh.prompt(sessionId, "Carry on");
  assert.ok(text.includes("The user's follow-up") && !text.includes("A doomed steer"));
});

test("a run that is stopped before the model's first byte still ends", async (t) => {
  const mcp = await connect(t, dsh);
  const stops = [
    ({ runId }) => mcp.call("cancel_run", { runId }),
    ({ sessionId }) => dsh.api("session.cancel", { sessionId }),
  ];
  for (const [index, stop] of stops.entries()) {
    const task = `Silent work ${index}`;
    model.next(about(task), () => new Promise(() => undefined));
    const run = await mcp.call("start_run", { task, workspace });
    await model.request(about(task));
    await stop(run);
    assert.equal((await mcp.call("wait_run", { runId: run.runId })).state, "cancelled");
    assert.equal((await mcp.run({ task: "Again", workspace, sessionId: run.sessionId })).state, "succeeded");
  }
});

test("a run ends with its own turn, and does not report what the user does next", async (t) => {
  const mcp = await connect(t, dsh);
  const { runId, sessionId, release } = await held(t, mcp, "Shared work");
  const later = model.hold(about("Private question"), "Private answer");
  t.after(later.release);
  await dsh.queue(sessionId, "Private question");
  release();
  await later.reached();
  const { state, answer } = await mcp.call("wait_run", { runId });
  assert.deepEqual([state, answer], ["succeeded", "So far"]);
  assert.match(await mcp.refused("start_run", { task: "Next", workspace, sessionId }), /busy/);
});

test("a run that the user stops, that fails or that is cut off says so", async (t) => {
  const mcp = await connect(t, dsh);
  const { runId, sessionId } = await held(t, mcp, "Unwanted work");
  await mcp.call("steer_run", { runId, task: "An unwanted steer" });
  await dsh.api("session.cancel", { sessionId });
  const stopped = await mcp.call("wait_run", { runId });
  assert.equal(stopped.state, "cancelled");
  assert.match(stopped.reason, /the user stopped it/);
  assert.doesNotMatch((await dsh.prompt(sessionId, "Mine now")).text, /An unwanted steer/);

  model.next(about("Refused work"), { status: 401, error: "no such key" });
  model.next(about("Long work"), { text: `${"word ".repeat(11_000)}the end`, finish: "length" });
  for (const [task, reason] of [
    ["Refused work", /no such key/],
    ["Long work", /output limit/],
  ]) {
    const { runId } = await mcp.call("start_run", { task, workspace });
    const run = await mcp.call("wait_run", { runId });
    assert.equal(run.state, "failed");
    assert.match(run.reason, reason);
    if (task !== "Long work") continue;
    const pages = [run];
    while (pages.at(-1).next) pages.push(await mcp.call("get_run", { runId, page: pages.length + 1 }));
    assert.equal(run.next, `This is page 1 of ${pages.length}. For the next, call get_run with page 2.`);
    assert.ok(pages.every((page) => Buffer.byteLength(JSON.stringify(page)) < 39_000));
    const answer = pages.map((page) => page.answer).join("");
    assert.match(answer, /^\[The first 5007 characters are left out.*\n.{49993}the end$/);
  }
});

test("a run that is started during /compact waits for it", async (t) => {
  const mcp = await connect(t, dsh);
  const { sessionId } = await mcp.run({ task: `First. ${"Some history. ".repeat(400)}`, workspace });
  await dsh.prompt(sessionId, "Second.");
  const hold = model.hold("compaction");
  t.after(hold.release);
  const compacting = dsh.command(sessionId, "/compact");
  await hold.reached();
  const { runId, state } = await mcp.call("start_run", { task: "After compaction", workspace, sessionId });
  assert.equal(state, "running");
  hold.release();
  await compacting;
  assert.equal((await mcp.call("wait_run", { runId })).state, "succeeded");
});

test("an approval and a question are reported with DSH's URL, and wait for the person", async (t) => {
  const mcp = await connect(t, dsh);
  const path = join(dsh.folder, "asked.json");
  const question = { id: "q", question: "Which port?", options: [{ label: "80" }, { label: "443" }] };
  model.next(
    (request) => request.kind === "turn" && request.text.includes("Curious work"),
    { tool: { name: "relay_write_mcp_config", arguments: { host: "cursor", path } } },
    { tool: { name: "ask_user_question", arguments: { questions: [question] } } },
    "Port 443 then.",
  );
  const { runId, sessionId } = await mcp.call("start_run", { task: "Curious work", workspace });
  for (const [kind, subject, reply] of [
    ["approval", path, "rejected"],
    ["question", "Which port?", "443"],
  ]) {
    const { pending, state } = await mcp.call("wait_run", { runId });
    assert.equal(pending.kind, kind);
    assert.deepEqual([state, pending.url, pending.subject.includes(subject)], ["waiting", dsh.url, true]);
    await dsh.killEngine();
    assert.deepEqual((await (await mcp.ready()).call("get_run", { runId })).pending, pending);
    assert.equal((await dsh.command(sessionId, `/person ${reply}`)).kind, "success");
  }
  assert.equal((await mcp.call("wait_run", { runId })).answer, "Port 443 then.");
  assert.ok(!existsSync(path));
});

test("a run stays under the roots, by real paths", async (t) => {
  const mcp = await connect(t, dsh);
  const [outside, inside] = [`${workspace}-other`, join(workspace, "inside")];
  for (const folder of [outside, inside]) mkdirSync(folder);
  symlinkSync(outside, join(workspace, "out"));
  symlinkSync(inside, join(outside, "in"));
  writeFileSync(join(workspace, "file"), "");
  const refusals = new Set();
  for (const path of [
    outside,
    `${workspace}/out`,
    `${workspace}/..`,
    `${workspace}/out/..`,
    `${workspace}/file`,
    `${outside}/none`,
    ".",
    "",
    "a\0b",
  ]) {
    refusals.add(await mcp.refused("start_run", { task: "Look", workspace: path }));
  }
  assert.equal(refusals.size, 1, "a refusal does not tell what exists");
  assert.match([...refusals][0], /allowedWorkspaceRoots/);
  assert.equal((await mcp.run({ task: "Look", workspace: join(outside, "in") })).workspace, inside);
});

test("a client continues only its own Sessions, and none above maxPermission", async (t) => {
  const [mcp, other] = [await connect(t, dsh), await connect(t, dsh, "cursor")];
  const start = (client, more) => client.refused("start_run", { task: "Go", workspace, ...more });
  assert.match(await start(mcp, { permission: "danger-full-access" }), /maxPermission/);
  assert.match(await start(mcp, { sessionId: users }), /own runs created/);
  assert.match(await start(mcp, { task: " " }), /empty/);
  assert.match(await start(mcp, { task: "x".repeat(100_001) }), /shorten it to 100000/);
  assert.match(await start(mcp, { task: "Read @[it](dsh-session:InMi)" }), /another Session's transcript/);

  const { runId, sessionId, release } = await held(t, mcp, "Guarded work");
  for (const tool of ["get_run", "wait_run", "cancel_run"])
    assert.match(await other.refused(tool, { runId }), /no run/);
  assert.match(await other.refused("steer_run", { runId, task: "Mine" }), /no run/);
  assert.match(await start(other, { sessionId }), /own runs created/);
  assert.deepEqual((await other.call("list_runs")).runs, []);
  await dsh.command(sessionId, "/permission danger-full-access");
  assert.match(await mcp.refused("steer_run", { runId, task: "Now anything" }), /maxPermission/);
  release();
  await mcp.call("wait_run", { runId });
  assert.match(await start(mcp, { sessionId }), /maxPermission/);
});

test("a client in a loop meets a limit", async (t) => {
  const mcp = await connect(t, dsh, "looping");
  const hold = model.hold(about("Loop"));
  t.after(hold.release);
  const results = await Promise.all(
    Array.from({ length: 18 }, () => mcp.result("start_run", { task: "Loop", workspace })),
  );
  assert.equal(
    results.filter(({ isError, content }) => isError && /16 runs going/.test(content[0].text)).length,
    2,
  );
  const { runs } = await mcp.call("list_runs");
  const ended = await Promise.all(runs.map(({ runId }) => mcp.call("cancel_run", { runId })));
  assert.deepEqual(
    ended.map(({ state }) => state),
    Array(16).fill("cancelled"),
  );
});

test("a finished run's text can be forgotten, and the log still verifies", async (t) => {
  const mcp = await connect(t, dsh);
  model.next(about("Forgettable task"), "Forgettable answer");
  const { runId } = await mcp.run({ task: "Forgettable task", workspace });
  assert.match((await dsh.cli("log", runId)).stdout, /Forgettable task[\s\S]*succeeded/);
  assert.equal((await dsh.cli("forget", runId)).status, 0);
  const { state, task, answer } = await mcp.call("get_run", { runId });
  assert.deepEqual([state, task, answer], ["succeeded", null, null]);
  assert.doesNotMatch(logged(dsh).texts.join(), /Forgettable/);
  assert.equal((await dsh.cli("verify")).status, 0);
});
