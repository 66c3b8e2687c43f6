/** One home, first under rc.8 and then under the current DSH. */
import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { startDsh, testPlugins } from "../support/dsh.ts";
import { jobsIn, turnOf } from "../support/model.ts";
import { until } from "../support/wait.ts";

const settings = { defaultLastMessages: 5 };
const dsh = await startDsh({ after }, { generation: "rc8", settings, plugins: testPlugins("gate") });
const { model } = dsh;
const source = await dsh.session("Source", "We settled on fact-postgres.");
const gate = async (verb) => (await dsh.command(source, `/gate ${verb}`)).text;
const setup = async (method, params?) => (await dsh.callPlugin("sideband-setup", method, params)).value;
const inForce = async () => {
  const { settings } = await setup("settings");
  return [settings.defaultLastMessages, settings.retainTextDays ?? null];
};

await setup("save", { changes: { defaultLastMessages: 7, retainTextDays: 30 } });

const quiet = await dsh.session("Quiet", "Hello.");
const read = await dsh.send(source, quiet, "delivered");
await dsh.prompt(quiet, "Read.");
const waiting = await dsh.send(source, `${quiet} --last 1`, "delivered");

const busy = await dsh.session("Busy");
const turn = model.hold(turnOf(busy, "long task"), "Working");
await dsh.queue(busy, "Do the long task.");
await turn.reached();
const waking = await dsh.send(source, `${busy} --wakeup`, "delivered");

// Its capsule is logged, but the engine never hears. The upgrade then drops the 300 chunks ahead of it.
model.next("turn", { text: Array(300).fill("word ") });
const unsettled = await dsh.session("Unsettled", "Say a lot.");
const claimed = await dsh.send(source, unsettled, "delivered");
await gate("arm gated");
await dsh.queue(unsettled, "A gated prompt.");
await until("a turn to reach the gate", async () => (await gate("status")) === "closed");
const engine = await dsh.enginePid();
process.kill(engine, "SIGSTOP");
await gate("open");
await model.request(turnOf(unsettled, "gated"));

process.kill(dsh.pid, "SIGSTOP");
process.kill(engine, "SIGKILL");
await dsh.stop("SIGKILL");
turn.release();
dsh.generation = "current";
await dsh.start();

test("a capsule that waited arrives once, beside the one that was read before", async () => {
  assert.deepEqual(jobsIn(await dsh.prompt(quiet, "What is new?")), [read, waiting]);
  await dsh.reaches(waiting, "received");
});

test("a wake that waited starts its turn", async () => {
  await dsh.reaches(waking, "received");
  await dsh.idle(busy);
  assert.deepEqual(model.all(turnOf(busy)).map(jobsIn), [[], [waking]]);
});

test("an open claim is settled from the renumbered log, with no second copy", async () => {
  await dsh.reaches(claimed, "received");
  assert.deepEqual(jobsIn(await dsh.prompt(unsettled, "Once more.")), [claimed]);
});

test("Sessions of the old format are found by their titles", async () => {
  await dsh.send(quiet, '"Source"', "delivered");
});

test("saved settings stay in force, follow an edit of their file, and reset to the row's for good", async () => {
  assert.deepEqual(await inForce(), [7, 30]);
  assert.equal(dsh.savedSettings(), "defaultLastMessages: 7\nretainTextDays: 30\n");
  const file = join(dsh.home, "sideband-settings.yaml");
  writeFileSync(file, "\ufeffdefaultLastMessages: 9 # by hand\r\n");
  await until("the edit", async () => (await inForce())[0] === 9);
  writeFileSync(file, "defaultLastMessages: many\n");
  await until("the complaint", () => /sideband-settings\.yaml: defaultLastMessages must be/.test(dsh.output));
  assert.deepEqual(await inForce(), [9, null]);

  // Someone who upgraded DSH before Sideband has only the file that DSH renamed.
  await dsh.stop();
  rmSync(file);
  await dsh.start();
  assert.deepEqual(await inForce(), [7, 30]);
  await setup("save", { changes: null });
  await dsh.restart();
  assert.deepEqual(await inForce(), [5, null]);
});
