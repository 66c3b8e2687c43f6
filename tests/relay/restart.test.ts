/** Runs across the death of the engine and of DSH: settled from DSH's log, and never prompted twice. */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startDsh } from "../support/dsh.ts";
import { until } from "../support/wait.ts";
import { connect, logged } from "./client.ts";

const dsh = await startDsh({ after });
const { workspace, model } = dsh;
await dsh.session("Registers the workspace");
const about = (text: string) => (request) => request.kind === "turn" && request.last.includes(text);

test("a run goes on through a new engine and a reload of the plugin", async (t) => {
  const [mcp, hold] = [await connect(t, dsh), model.hold(about("Steady work"), "All", " done.")];
  const { runId } = await mcp.call("start_run", { task: "Steady work", workspace });
  await hold.reached();
  await dsh.killEngine();
  assert.equal((await (await mcp.ready()).call("get_run", { runId })).state, "running");
  dsh.configure({ settings: false, relay: false });
  await until("the engine to leave, with the MCP server still open", () => dsh.engines().length === 0);
  hold.release();
  dsh.configure({});
  const { state, answer } = await (await mcp.ready()).call("wait_run", { runId });
  assert.deepEqual([state, answer, model.all(about("Steady work")).length], ["succeeded", "All done.", 1]);
});

for (const signal of ["SIGTERM", "SIGKILL"] as const) {
  test(`after ${signal} the run has failed, its steer never runs, and its Session can be continued`, async (t) => {
    const task = `Work until ${signal}`;
    const [mcp, hold] = [await connect(t, dsh), model.hold(about(task))];
    const { runId, sessionId } = await mcp.call("start_run", { task, workspace });
    await hold.reached();
    await mcp.call("steer_run", { runId, task: "A stale steer" });
    await dsh.restart(signal);
    const { state, reason } = await (await mcp.ready()).call("wait_run", { runId });
    assert.equal(state, "failed");
    assert.match(reason, /DSH stopped in the middle of the turn.*never read 1 steer/);
    assert.equal((await mcp.run({ task: `After ${signal}`, workspace, sessionId })).state, "succeeded");
    assert.doesNotMatch((await model.request(about(`After ${signal}`))).text, /A stale steer/);
    assert.equal(model.all(about(task)).length, 1);
  });
}

test("an engine that dies just after the intent leaves a run that tells the truth", async (t) => {
  const mcp = await connect(t, dsh, "cursor");
  for (let round = 0; round < 4; round++) {
    const [task, engine] = [`Racing work ${round}`, await dsh.enginePid()];
    const before = logged(dsh).events.length;
    const started = mcp.result("start_run", { task, workspace });
    await until("the intent", () => logged(dsh).events.length > before);
    process.kill(engine, "SIGKILL");
    await started;
    const [{ runId }] = (await (await mcp.ready()).call("list_runs")).runs;
    const { state } = await mcp.call("wait_run", { runId });
    assert.ok(state === "succeeded" || state === "failed", state);
    assert.equal(model.all(about(task)).length, state === "succeeded" ? 1 : 0);
  }
});
