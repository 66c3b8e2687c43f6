/** The audit commands beside real DSH: the record is what happened, and a bad store harms nothing. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "node:test";
import { startDsh } from "../support/dsh.ts";
import { capsules, jobsIn } from "../support/model.ts";
import { until } from "../support/wait.ts";

async function cli(dsh, ...args) {
  const { status, stdout, stderr } = await dsh.cli(...args);
  assert.equal(status, 0, `sideband ${args.join(" ")}: ${stderr}`);
  return stdout;
}

function storeHolds(dsh, text) {
  const files = readdirSync(dsh.store, { withFileTypes: true }).filter((entry) => entry.isFile());
  return files.some(({ name }) => readFileSync(join(dsh.store, name)).includes(text));
}

function chat(dsh, content) {
  writeFileSync(join(dsh.workspace, "chat.json"), JSON.stringify([{ role: "user", content }]));
  return "chat.json";
}

test("replay gives the bytes that the target's model received, with DSH running or not", async (t) => {
  const dsh = await startDsh(t);
  const awkward = "数据库 🙂 \u001b[31mred\u001b[0m \u202eback\r\n\tline\u2028two \u0007 </sideband_capsule>";
  dsh.model.on("summary", `## Overview\n- ${awkward}  \n`);
  const [source, target] = [await dsh.session("Source “一”", `Keep ${awkward}`), await dsh.session("Target")];
  const jobs = [
    await dsh.send(source, `${target} --focus "two\nlines\u001b[2J"`, "delivered"),
    await dsh.send(source, `${target} --all --no-model`, "delivered"),
  ];
  const received = capsules(await dsh.prompt(target, "Read.")).map((capsule) => `${capsule}\n`);
  await dsh.reaches(jobs[1], "received");
  await dsh.api("session.rename", { sessionId: source, title: "Renamed since" });
  const replays = () => Promise.all(jobs.map((job) => cli(dsh, "replay", job)));
  const requests = dsh.model.all("summary").length;

  assert.deepEqual(await replays(), received);
  assert.match(await cli(dsh, "log", jobs[0]), /"Source “一”" to .*"Target"[\s\S]*claimed by .*\n.*received/);
  await cli(dsh, "rebuild");
  assert.deepEqual(jobsIn(await dsh.prompt(target, "Again.")), jobs);
  await dsh.stop("SIGKILL");
  await dsh.stopEngine();
  assert.deepEqual(await replays(), received);
  assert.equal(dsh.model.all("summary").length, requests);

  const manual = readFileSync(join(import.meta.dirname, "../../docs/audit.md"), "utf8");
  const script = ["--input-type=module", "-e", manual.match(/```js\n([^`]|`(?!``))*/)[0].slice(6)];
  const check = (input) => execFileSync(process.execPath, script, { input, encoding: "utf8", stdio: "pipe" });
  const exported = await cli(dsh, "export", "--text");
  assert.equal(check(exported).trim(), JSON.parse(await cli(dsh, "verify", "--json")).head);
  assert.throws(() => check(exported.replace("quiet", "wakeup")), /event 1 is bad/);
});

test("send, cancel and forget reach the running engine, and retention follows a reload", async (t) => {
  const dsh = await startDsh(t);
  const [target, engine] = [await dsh.session("Target"), await dsh.enginePid()];
  const send = async (content) => {
    const [job] = (await cli(dsh, "send", chat(dsh, content), "--to", "target")).match(/sb-[0-9a-f-]{36}/);
    await dsh.reaches(job, "delivered");
    return job;
  };
  const [withdrawn, read, kept] = [
    await send("Mind the otter."),
    await send("Mind the heron."),
    await send("Mind the ibis."),
  ];
  assert.match((await dsh.cli("forget", withdrawn)).stderr, /cancel it first/);
  assert.equal(await cli(dsh, "cancel", withdrawn), `Sideband job cancelled: ${withdrawn}\n`);
  assert.deepEqual(jobsIn(await dsh.prompt(target, "Read.")), [read, kept]);
  await dsh.reaches(kept, "received");

  for (const job of [withdrawn, read]) assert.match(await cli(dsh, "forget", job), /target's copy stays/);
  assert.deepEqual(
    ["otter", "heron", "ibis"].map((word) => storeHolds(dsh, `the ${word}`)),
    [false, false, true],
  );
  assert.match(await dsh.sideband(target, `show ${read}`), /Its text has been erased/);
  assert.match((await dsh.prompt(target, "Still there?")).text, /heron/);
  assert.equal(await dsh.enginePid(), engine);

  dsh.configure({ settings: { retainTextDays: 0 } });
  await until("retention to erase the last job", () => !storeHolds(dsh, "the ibis"));
  assert.match(await cli(dsh, "verify"), /^Verified: \d+ events, 0 stored texts/);
});

const faults = {
  newer: [
    /format 3.*upgrade Sideband/,
    (database) => {
      using db = new DatabaseSync(database);
      db.exec("PRAGMA user_version = 3");
    },
  ],
  "cut-off": [
    /store is damaged/,
    (database) => writeFileSync(database, readFileSync(database).subarray(0, 9000)),
  ],
};

for (const [kind, [message, spoil]] of Object.entries(faults)) {
  test(`a ${kind} store harms no Session and is left alone; put back, it delivers what waited`, async (t) => {
    const dsh = await startDsh(t);
    const [source, target] = [await dsh.session("Source", "Only fact-stored."), await dsh.session("Target")];
    const job = await dsh.send(source, target, "delivered");
    await dsh.stop();
    await dsh.stopEngine();
    const database = join(dsh.store, "sideband.db");
    const db = new DatabaseSync(database);
    db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    db.close();
    const sound = readFileSync(database);
    spoil(database);
    const spoilt = readFileSync(database);

    await dsh.start();
    assert.deepEqual(jobsIn(await dsh.prompt(target, "Prompts still work.")), []);
    assert.match(await dsh.refused(source, `send ${target}`), message);
    assert.ok(readFileSync(database).equals(spoilt));

    writeFileSync(database, sound);
    await until(
      "the engine to start",
      async () => (await dsh.command(source, "/sideband status")).kind === "success",
    );
    assert.deepEqual(jobsIn(await dsh.prompt(target, "Read.")), [job]);
  });
}
