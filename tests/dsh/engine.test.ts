/** The plugin's care of its engine, and of DSH when the engine is in trouble. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { prepareDsh, startDsh } from "../support/dsh.ts";
import { jobsIn, turnOf } from "../support/model.ts";
import { until } from "../support/wait.ts";

/** Makes DSH start this shell script, in which `$REAL` is the executable, in the engine's place. */
function wrapEngine(dsh, script) {
  dsh.env.SIDEBAND_BINARY = join(dsh.folder, "wrapped-sideband");
  writeFileSync(dsh.env.SIDEBAND_BINARY, `#!/bin/sh\nREAL='${dsh.binary}'\n${script}\n`, { mode: 0o755 });
}

async function handoffWorks(dsh, source) {
  const target = await dsh.session("Target");
  const job = await dsh.send(source, target, "delivered");
  assert.deepEqual(jobsIn(await dsh.prompt(target, "Read.")), [job]);
}

test("with the executable missing, DSH boots, prompts work and /sideband says what is wrong", async (t) => {
  const dsh = await prepareDsh(t);
  const folder = dirname(dsh.binary);
  const foreign = join(folder, "../aix-ppc64");
  renameSync(folder, foreign);
  await dsh.start();
  const source = await dsh.session("Source", "Prompts still work.");
  const here = `${process.platform}-${process.arch}`;
  assert.match(
    await dsh.refused(source, "status"),
    new RegExp(`built for aix-ppc64, and this machine is ${here}`),
  );
  renameSync(foreign, join(dsh.folder, "aside"));
  assert.match(await dsh.refused(source, "status"), /executable is missing: .*Install the plugin again/);
  assert.doesNotMatch(dsh.output, /without its mail/);

  renameSync(join(dsh.folder, "aside"), folder);
  await handoffWorks(dsh, source);
});

test("an engine that cannot run, crashes or babbles is reported, and harms nothing", async (t) => {
  const dsh = await prepareDsh(t);
  wrapEngine(dsh, "echo 'libfoo.so is missing' >&2; exit 127");
  await dsh.start();
  const source = await dsh.session("Source", "Prompts still work.");
  const says = (pattern) =>
    until(pattern.source, async () => pattern.test(await dsh.refused(source, "status")));
  const replace = (script) => {
    rmSync(dsh.env.SIDEBAND_BINARY);
    wrapEngine(dsh, script);
  };
  await says(/status 127: libfoo\.so is missing/);
  assert.match(dsh.output, /sideband: libfoo\.so is missing/);
  replace("echo 'not JSON'; cat >/dev/null");
  await says(/not JSON/);
  replace("head -c 70000000 /dev/zero");
  await says(/over 64 MB/);
  rmSync(dsh.env.SIDEBAND_BINARY);
  writeFileSync(dsh.env.SIDEBAND_BINARY, "", { mode: 0o644 });
  await says(/cannot be run.*EACCES/);
  await dsh.prompt(source, "And still.");
  replace('exec "$REAL" "$@"');
  await handoffWorks(dsh, source);
});

test("a damaged store is named by /sideband and left as it is", async (t) => {
  const dsh = await prepareDsh(t);
  const [database, junk] = [join(dsh.store, "sideband.db"), "This is no database. ".repeat(500)];
  mkdirSync(dsh.store, { mode: 0o700 });
  writeFileSync(database, junk);
  await dsh.start();
  const source = await dsh.session("Source", "Prompts still work.");
  assert.match(await dsh.refused(source, "status"), /^Sideband is not running: .*(damaged|not a database)/);
  assert.equal(readFileSync(database, "utf8"), junk);
});

test("while another engine holds the store, turns go on and commands say so; then it takes over", async (t) => {
  const dsh = await prepareDsh(t);
  const other = spawn(dsh.binary, ["serve", "--store", dsh.store], { env: dsh.env });
  t.after(() => other.kill());
  const params = {
    settings: {},
    relay: null,
    installation: { dshHome: dsh.home, binary: dsh.binary },
    apiKey: null,
  };
  other.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
  await once(other.stdout, "data");
  await dsh.start();
  const source = await dsh.session("Source", "Prompts still work.");
  assert.match(await dsh.refused(source, "status"), /another process may be using its store/);
  other.stdin.end();
  await handoffWorks(dsh, source);
});

test("a turn that starts while the engine is restarting waits for its mail", async (t) => {
  const dsh = await prepareDsh(t);
  // The start goes on a little after the turn's, by which time the turn is asking for its mail.
  wrapEngine(dsh, 'while [ -e "$HOME/wait" ]; do sleep 0.05; done; sleep 0.4; exec "$REAL" "$@"');
  await dsh.start();
  const [source, target] = [await dsh.session("Source", "Use fact-redis."), await dsh.session("Target")];
  const job = await dsh.send(source, target, "delivered");
  writeFileSync(join(dsh.folder, "wait"), "");
  process.kill(await dsh.enginePid(), "SIGKILL");
  await until("the engine's end to be noticed", () => dsh.output.includes("ended with SIGKILL"));
  await dsh.queue(target, "At once.");
  await until("the turn", async () => (await dsh.events(target)).some(({ type }) => type === "turn/start"));
  rmSync(join(dsh.folder, "wait"));
  assert.deepEqual(jobsIn(await dsh.model.request(turnOf(target))), [job]);
});

test("a command whose answer is lost with the engine is asked again, and makes one job", async (t) => {
  const dsh = await prepareDsh(t);
  // The first engine's output ends just before the acknowledgement, and the engine with it.
  const first = `exec "$REAL" "$@" > "$HOME/pipe"`;
  const filter = `{ sed -u '/Sideband queued/Q' < "$HOME/pipe"; kill -KILL $$; } &`;
  wrapEngine(dsh, `if mkfifo "$HOME/pipe" 2>/dev/null; then ${filter} ${first}; fi; exec "$REAL" "$@"`);
  await dsh.start();
  await handoffWorks(dsh, await dsh.session("Source", "Only fact-once."));
  assert.match(dsh.output, /ended with SIGKILL/);
  assert.equal((await dsh.cli("status")).stdout.match(/^sb-/gm).length, 1);
});

test("the engine inherits no secrets, and hears nothing of turns that have no mail", async (t) => {
  const dsh = await prepareDsh(t, { env: { DATABASE_URL: "made-up", HTTPS_PROXY: "http://127.0.0.1:9" } });
  wrapEngine(dsh, 'env > "$HOME/environment"; tee "$HOME/requests" | "$REAL" "$@"');
  await dsh.start();
  const source = await dsh.session("Source", "One.", "Two.");
  await dsh.sideband(source, "help");
  const environment = readFileSync(join(dsh.folder, "environment"), "utf8");
  assert.match(environment, /^HTTPS_PROXY=/m);
  assert.doesNotMatch(environment, /made-up|^DSH_/m);
  const methods = () => readFileSync(join(dsh.folder, "requests"), "utf8").match(/(?<="method":")\w+/g);
  await until("the command to be recorded", () => methods().includes("command"));
  assert.deepEqual(methods(), ["initialize", "command"]);
});

test("a command that names no job is not carried out by a second engine", async (t) => {
  const dsh = await startDsh(t);
  const source = await dsh.session("Source", "Hello.");
  const job = await dsh.send(source, "agent:codex --preview", "review");
  process.kill(await dsh.enginePid(), "SIGSTOP");
  const answer = dsh.refused(source, "approve");
  const commands = async () => (await dsh.events(source)).filter(({ type }) => type === "command/run");
  await until("the command to reach the engine", async () => (await commands()).length === 2);
  await dsh.killEngine();
  assert.match(await answer, /restarted during this `approve`, which may have taken effect/);
  await dsh.reaches(job, "review");
});
