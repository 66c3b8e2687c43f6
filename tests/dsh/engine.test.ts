/** How the plugin finds its engine, and keeps DSH working when the engine is in trouble. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { prepareDsh, startDsh } from "../support/dsh.ts";
import { kill } from "../support/engines.ts";
import { jobsIn, turnOf } from "../support/model.ts";
import { until } from "../support/wait.ts";

/** Makes DSH run this shell script in place of `sideband start`. `$REAL` is the executable, `$SCRATCH` the folder. */
function wrapStart(dsh, script) {
  dsh.env.SIDEBAND_BINARY = join(dsh.folder, "wrapped-sideband");
  const draft = `${dsh.env.SIDEBAND_BINARY}.draft`;
  writeFileSync(draft, `#!/bin/sh\nREAL='${dsh.binary}'\nSCRATCH='${dsh.folder}'\n${script}\n`, {
    mode: 0o755,
  });
  renameSync(draft, dsh.env.SIDEBAND_BINARY);
}

/** Makes DSH connect to `serve` in the engine's place, after the shell command `first`. */
async function impersonate(t, dsh, serve, first = "true") {
  const socket = join(dsh.folder, "stand-in.sock");
  const server = createServer((plugin) => serve(plugin.on("error", () => undefined)));
  t.after(() => server.close());
  await once(server.listen(socket), "listening");
  wrapStart(dsh, `${first} && echo '${JSON.stringify({ socket })}'`);
}

/** Stands between DSH and the real engine. Text of the engine's that `isFatal` picks is lost, and the engine killed. */
async function intercept(t, dsh, isFatal = (_text) => false) {
  const heard = { requests: "" };
  const relay = (plugin) => {
    const started = JSON.parse(readFileSync(join(dsh.folder, "started"), "utf8"));
    const engine = connect(started.socket).on("error", () => undefined);
    engine.on("close", () => plugin.destroy());
    engine.on("data", (text) => (isFatal(String(text)) ? kill([started.process]) : plugin.write(text)));
    plugin.on("data", (text) => {
      heard.requests += text;
    });
    plugin.pipe(engine);
  };
  await impersonate(t, dsh, relay, 'env > "$SCRATCH/environment"; "$REAL" "$@" > "$SCRATCH/started"');
  return heard;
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
  wrapStart(dsh, "echo 'libfoo.so is missing' >&2; exit 127");
  await dsh.start();
  const source = await dsh.session("Source", "Prompts still work.");
  const says = (pattern) =>
    until(pattern.source, async () => pattern.test(await dsh.refused(source, "status")));
  await says(/status 127: libfoo\.so is missing/);
  assert.match(dsh.output, /Sideband is not running: .*libfoo\.so is missing/);
  wrapStart(dsh, "echo 'not JSON'");
  await says(/executable printed something that is not JSON/);
  let babble = "not JSON\n";
  await impersonate(t, dsh, (plugin) => plugin.resume().write(babble));
  await says(/broke the protocol: it sent a line that is not JSON/);
  babble = Buffer.alloc(70_000_000);
  await says(/broke the protocol: .* over 64 MB/);
  rmSync(dsh.env.SIDEBAND_BINARY);
  writeFileSync(dsh.env.SIDEBAND_BINARY, "", { mode: 0o644 });
  await says(/cannot be run.*EACCES/);
  await dsh.prompt(source, "And still.");
  wrapStart(dsh, 'exec "$REAL" "$@"');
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

test("DSH attaches to an engine that runs already, once it answers; the engine leaves after DSH", async (t) => {
  const dsh = await prepareDsh(t);
  const started = JSON.parse((await dsh.cli("start", "--json")).stdout);
  // A client keeps the engine from leaving while DSH boots.
  const client = connect(started.socket).on("error", () => undefined);
  await once(client, "connect");
  process.kill(started.process, "SIGSTOP");
  await dsh.start();
  const source = await dsh.session("Source", "Prompts still work.");
  assert.match(
    await dsh.refused(source, "status"),
    /still starting, and another process may be using its store/,
  );
  process.kill(started.process, "SIGCONT");
  await handoffWorks(dsh, source);
  client.destroy();
  assert.deepEqual(dsh.engines(), [started.process]);
  await dsh.stop();
  await until("the engine to leave", () => dsh.engines().length === 0);
});

test("a turn that starts while the engine is restarting waits for its mail", async (t) => {
  const dsh = await prepareDsh(t);
  // The start goes on a little after the turn's, by which time the turn is asking for its mail.
  wrapStart(dsh, 'while [ -e "$SCRATCH/wait" ]; do sleep 0.05; done; sleep 0.2; exec "$REAL" "$@"');
  await dsh.start();
  const [source, target] = [await dsh.session("Source", "Use fact-redis."), await dsh.session("Target")];
  const job = await dsh.send(source, target, "delivered");
  writeFileSync(join(dsh.folder, "wait"), "");
  kill([await dsh.enginePid()]);
  await until("the engine's end to be noticed", () => dsh.output.includes("its engine has stopped"));
  await dsh.queue(target, "At once.");
  await until("the turn", async () => (await dsh.events(target)).some(({ type }) => type === "turn/start"));
  rmSync(join(dsh.folder, "wait"));
  assert.deepEqual(jobsIn(await dsh.model.request(turnOf(target))), [job]);
});

test("a command whose answer is lost with the engine is asked again, and makes one job", async (t) => {
  const dsh = await prepareDsh(t);
  let acknowledgements = 0;
  await intercept(t, dsh, (text) => text.includes("Sideband queued") && ++acknowledgements === 1);
  await dsh.start();
  await handoffWorks(dsh, await dsh.session("Source", "Only fact-once."));
  assert.equal(acknowledgements, 2);
  assert.equal((await dsh.cli("status")).stdout.match(/^sb-/gm).length, 1);
});

test("the engine inherits no variable, and hears nothing of turns that have no mail", async (t) => {
  const dsh = await prepareDsh(t, { env: { DATABASE_URL: "made-up" } });
  const heard = await intercept(t, dsh);
  await dsh.start();
  const source = await dsh.session("Source", "One.", "Two.");
  await dsh.sideband(source, "help");
  assert.doesNotMatch(readFileSync(join(dsh.folder, "environment"), "utf8"), /made-up|^DSH_|^HOME=/m);
  assert.deepEqual(heard.requests.match(/(?<="method":")\w+/g), ["hello", "attach", "command"]);
});

test("a store that is deleted under a running DSH loses no job that is acknowledged afterwards", async (t) => {
  const dsh = await startDsh(t);
  const source = await dsh.session("Source", "Use fact-redis.");
  await dsh.sideband(source, "status");
  rmSync(dsh.store, { recursive: true });
  await handoffWorks(dsh, source);
  assert.equal((await dsh.cli("status")).stdout.match(/^sb-/gm).length, 1);
});

test("DSH and the command line agree on the store that SIDEBAND_HOME names", async (t) => {
  const dsh = await startDsh(t, { env: { SIDEBAND_HOME: "~/elsewhere" } });
  await handoffWorks(dsh, await dsh.session("Source", "Use fact-redis."));
  assert.deepEqual([join(dsh.folder, "elsewhere/sideband.db"), dsh.store].map(existsSync), [true, false]);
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
