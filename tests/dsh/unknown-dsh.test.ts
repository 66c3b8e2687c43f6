/** On a DSH that Sideband does not know, it delivers nothing twice, harms nothing, and says which versions work. */
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { startDsh, testPlugins } from "../support/dsh.ts";
import { jobsIn, turnOf } from "../support/model.ts";
import { until } from "../support/wait.ts";

const reshaping = (config = {}) => ({ [Object.keys(testPlugins("reshape"))[0]]: config });
const dsh = await startDsh({ after }, { generation: "current", plugins: reshaping({ rootBySymbol: true }) });
const source = await dsh.session("Source", "We settled on fact-postgres.");
const note = join(dsh.home, "sideband-off.json");

/** Every way of asking gives the cause and the versions that work. */
async function assertOff(cause: RegExp) {
  const reply = await until("Sideband to be off", async () => {
    const { kind, text } = await dsh.command(source, "/sideband status");
    return kind === "error" && text;
  });
  assert.match(
    reply,
    /^Sideband is off: .*\nIt works on the web profile of DSH 0\.2\.1-rc\.2 and 0\.1\.0-rc\.8\./,
  );
  assert.match(reply, cause);
  assert.equal((await dsh.command(source, "/relay-setup")).text, reply);
  assert.equal((await dsh.callPlugin("sideband", "choices", { session: source })).error.message, reply);
  const doctor = await dsh.cli("relay", "doctor", "--json");
  assert.deepEqual([doctor.status, JSON.parse(doctor.stdout).warnings[0]], [1, reply]);
}

async function reshaped(kind: string): Promise<string> {
  const session = await dsh.session(kind, "Hello.");
  await dsh.command(session, `/reshape ${kind}`);
  return session;
}

/** A prompt whose turn may fail. */
async function tryPrompt(session: string) {
  await dsh.queue(session, "This may fail.");
  await dsh.idle(session);
}

test("with the root context behind a symbol, as after 0.2.1, a handoff arrives", async () => {
  const target = await dsh.session("Rootless", "Hello.");
  const job = await dsh.send(source, target, "delivered");
  assert.deepEqual(jobsIn(await dsh.prompt(target, "Read.")), [job]);
});

for (const kind of ["renamed-event", "nested-message", "own-ids"]) {
  test(`a log in which the receipt cannot be found (${kind}) causes no second copy`, async () => {
    const target = await reshaped(kind);
    const job = await dsh.send(source, target, "delivered");
    await dsh.prompt(target, "One.");
    await dsh.killEngine();
    // More mail makes each turn ask the log again about the first.
    const next = await dsh.send(source, `${target} --last 1`, "delivered");
    await dsh.prompt(target, "Two.");
    assert.deepEqual(jobsIn(await dsh.prompt(target, "Three.")), [job, next]);
    assert.doesNotMatch((await dsh.cli("log", job)).stdout, /received|back in the inbox/i);
  });
}

test("a log that shows no turn gets no capsule, and the capsule waits for a DSH that is understood", async () => {
  const target = await reshaped("no-known-event");
  const job = await dsh.send(source, target, "delivered");
  assert.deepEqual(jobsIn(await dsh.prompt(target, "Prompts still work.")), []);
  await assertOff(/log in a form that Sideband does not know/);
  await dsh.restart();
  assert.deepEqual(jobsIn(await dsh.prompt(target, "Now.")), [job]);
  assert.ok(!existsSync(note));
});

for (const [kind, flag] of [
  ["unstorable-capsule", "--quiet"],
  ["unstorable-wake", "--wakeup"],
]) {
  test(`a message that DSH cannot store (${kind}) is not added again until a version changes`, async () => {
    const target = await reshaped(kind);
    const job = await dsh.send(source, `${target} ${flag}`, "delivered");
    if (flag === "--quiet") await tryPrompt(target);
    await assertOff(/could not store a message from Sideband \(.*producer-owned source kind/);

    await dsh.restart("SIGKILL");
    await dsh.command(target, `/reshape ${kind}`);
    for (const text of ["Saved again.", "And again."])
      assert.deepEqual(jobsIn(await dsh.prompt(target, text)), []);
    await assertOff(/could not store/);

    await dsh.stop();
    writeFileSync(note, readFileSync(note, "utf8").replace('"holdsFor":"DSH 0.2.1', '"holdsFor":"DSH 0.2.0'));
    await dsh.start();
    await dsh.prompt(target, "After the upgrade.");
    await dsh.reaches(job, "received");
    const last = await dsh.prompt(target, "Once more.");
    assert.deepEqual([jobsIn(last), last.text.includes("And again.")], [[job], true]);
  });
}

test("a DSH that no longer asks before a step is named", async () => {
  const target = await dsh.session("Unasked", "Hello.");
  await dsh.restart();
  await dsh.command(target, "/reshape no-hook");
  await dsh.prompt(target, "Prompts still work.");
  await assertOff(/without asking Sideband/);
  await dsh.restart();
});

test("with a function missing, nothing is started or delivered, and the Sessions work", async () => {
  const target = await dsh.session("Patient", "Hello.");
  const job = await dsh.send(source, target, "delivered");
  await dsh.stop();
  dsh.configure({ plugins: reshaping({ lacks: "cancel" }) });
  await dsh.start();
  assert.deepEqual(jobsIn(await dsh.prompt(target, "Prompts still work.")), []);
  await assertOff(/lacks sessionController\.cancel\./);
  assert.deepEqual(dsh.engines(), []);
  dsh.model.next(turnOf(target), { tool: { name: "relay_doctor", arguments: {} } });
  await dsh.prompt(target, "Ask the doctor.");
  assert.match(dsh.model.all(turnOf(target)).at(-1).last, /Sideband is off: .*0\.2\.1-rc\.2/s);
  await dsh.reaches(job, "delivered");
});
