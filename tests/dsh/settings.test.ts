import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { prepareDsh, startDsh } from "../support/dsh.ts";
import { capsules, jobsIn, Model } from "../support/model.ts";
import { until } from "../support/wait.ts";

test("a bad setting fails the load and names its key, even with no executable", async (t) => {
  const dsh = await prepareDsh(t);
  dsh.env.SIDEBAND_BINARY = join(dsh.folder, "absent");
  dsh.configure({
    settings: {
      concurrency: 65,
      maxInputChar: 1,
      allowRoomTargets: "yes",
      maxLastMessages: 5,
      provider: "p",
    },
    relay: { host: "vim", launcher: "curl", mcpConfigPath: "relative.json" },
  });
  // rc.8 exits; later versions go on without the row.
  await dsh.start().catch(() => undefined);
  for (const problem of [
    "concurrency must be <= 64",
    "maxInputChar is not a setting",
    "allowRoomTargets must be boolean",
    "defaultLastMessages must be <= 5, the value of maxLastMessages",
    "model must be set too",
    "host must be one of codex, cursor, claude-code",
    "launcher must be one of dsh, npx, direct",
    "mcpConfigPath must match",
  ]) {
    await until(
      () => `${problem} in:\n${dsh.output}`,
      () => dsh.output.includes(problem),
    );
  }
});

test("a bad setting in one row keeps the other from running the engine on the defaults", async (t) => {
  const dsh = await startDsh(t, { generation: "current", relay: { allowedWorkspaceRoot: ["/narrow"] } });
  const source = await dsh.session("Source", "Prompts still work.");
  assert.equal(
    await dsh.refused(source, "status"),
    "Sideband is not running: its configuration is invalid: row relay: allowedWorkspaceRoot is not a setting.",
  );
  dsh.configure({});
  await until(
    "the correction",
    async () => (await dsh.command(source, "/sideband status"))?.kind === "success",
  );
});

test("the rows share one engine, which follows their edits and goes with the last of them", async (t) => {
  const dsh = await startDsh(t);
  const source = await dsh.session("Source", "One.", "Two.");
  const target = await dsh.session("Target");
  const engine = await dsh.enginePid();
  const ask = (line) => dsh.command(source, `/sideband ${line}`);

  dsh.configure({
    settings: { defaultLastMessages: 2, maxLastMessages: 3, provider: "deepseek-official", model: "other" },
  });
  await until("the new limit", async () => /\b3\b/.test((await ask("nobody --last 600"))?.text));
  const first = await dsh.send(source, target, "delivered");
  assert.equal(dsh.model.all("summary").at(-1).body.model, "other");

  dsh.configure({ settings: false });
  await until("the command to go", async () => !(await ask("help")));
  assert.match(capsules(await dsh.prompt(target, "Read."))[0], /^Scope: last 2 visible messages$/m);
  assert.deepEqual(dsh.engines(), [engine]);

  dsh.configure({ settings: false, relay: false });
  await until("the engine to go", () => dsh.engines().length === 0);
  await dsh.prompt(target, "Prompts still work.");

  dsh.configure({ relay: false });
  await until("the command to return", () => ask("help"));
  const second = await dsh.send(source, target, "delivered");
  assert.deepEqual(jobsIn(await dsh.prompt(target, "Read again.")), [first, second]);
  assert.equal(dsh.engines().length, 1);
});

test("an endpoint gets the key that apiKeyEnv names, also after an edit, and the key is never stored", async (t) => {
  const endpoint = await Model.start();
  t.after(() => endpoint.close());
  const env = { FIRST_KEY: "first-made-up-value", SECOND_KEY: "second-made-up-value" };
  const settings = { endpoint: endpoint.url, model: "local", apiKeyEnv: "FIRST_KEY" };
  const dsh = await startDsh(t, { env, settings });
  const [source, target] = [await dsh.session("Source", "Use fact-redis."), await dsh.session("Target")];
  await dsh.send(source, target, "delivered");

  dsh.configure({ settings: { ...settings, apiKeyEnv: "SECOND_KEY" } });
  await dsh.settingIs("apiKeyEnv", "SECOND_KEY");
  await dsh.send(source, `${target} --focus again`, "delivered");

  const keys = endpoint.requests.map(({ headers }) => headers.authorization);
  assert.deepEqual(keys, [`Bearer ${env.FIRST_KEY}`, `Bearer ${env.SECOND_KEY}`]);
  assert.deepEqual(dsh.model.all("summary"), []);
  for (const file of readdirSync(dsh.store, { withFileTypes: true }).filter((entry) => entry.isFile())) {
    assert.ok(!readFileSync(join(dsh.store, file.name)).includes("made-up-value"), file.name);
  }
});

test("a key in the place of apiKeyEnv is refused by the card, and never reaches the store", async (t) => {
  const endpoint = await Model.start();
  t.after(() => endpoint.close());
  const [inRow, inCard] = ["Zq7Lm2Vx9Tb4Rk8Wn3Hc6Yd1Fs5Gp0Ja", "correcthorse"];
  const dsh = await startDsh(t, { settings: { endpoint: endpoint.url, model: "local", apiKeyEnv: inRow } });
  const refusal = await dsh.callPlugin("sideband-setup", "save", { changes: { apiKeyEnv: inCard } });
  assert.match(JSON.stringify(refusal), /never the key itself/);
  await dsh.send(await dsh.session("Source", "Use fact-redis."), "agent:codex", "delivered");

  const card = await dsh.callPlugin("sideband-setup", "settings", {});
  const files = readdirSync(dsh.store, { withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map(({ name }) => readFileSync(join(dsh.store, name), "latin1"));
  for (const text of [JSON.stringify([refusal, card]), dsh.output, ...stored]) {
    assert.ok(!text.includes(inRow) && !text.includes(inCard));
  }
});

test("a new concurrency holds at once, and no call is made again for it", async (t) => {
  const dsh = await startDsh(t, { settings: { concurrency: 1 } });
  const source = await dsh.session("Source", "Hello.");
  const hold = dsh.model.hold("summary");
  const jobs = [];
  for (const focus of ["a", "b", "c"]) jobs.push(await dsh.send(source, `agent:codex --focus ${focus}`));
  await hold.reached();
  assert.match(await dsh.sideband(source, `status ${jobs[2]}`), / queued /);
  dsh.configure({ settings: { concurrency: 3 } });
  await hold.reached(3);
  hold.release();
  for (const job of jobs) await dsh.reaches(job, "delivered");
  assert.equal(dsh.model.all("summary").length, 3);
});
