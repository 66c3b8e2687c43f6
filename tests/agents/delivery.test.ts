/** Quiet delivery into the real hosts, headless. */
import assert from "node:assert/strict";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { enginesIn, killEnginesIn } from "../support/engines.ts";
import { until } from "../support/wait.ts";
import { addOtherHook, copies, eventsOf, reaches, sendNote, setUp, statusOf } from "./support/handoffs.ts";
import { ended, HOSTS, signal, startMachine } from "./support/machine.ts";

for (const host of HOSTS) {
  test(`${host}: long capsules come whole with the next prompt, once, and only to their target`, async (t) => {
    const machine = await startMachine(t);
    await setUp(machine, host);
    const [target, other] = [await machine.turn(host, "Hello"), await machine.turn(host, "Hi")];
    // Past both hosts' limits for an ordinary hook, in characters and in bytes.
    const long = Array.from({ length: 700 }, (_, line) => `第 ${line} 行 says "<b>" \\ 😀 no more.`).join(
      "\n",
    );
    const jobs = [
      await sendNote(machine, target.address, long),
      await sendNote(machine, target.address, "Port 8443"),
    ];

    const elsewhere = await machine.turn(host, "Anything?", { resume: other.id });
    assert.doesNotMatch(elsewhere.request.text, /Sideband job/);
    const { request } = await machine.turn(host, "Go on", { resume: target.id });
    for (const job of jobs) {
      const { capsule } = await statusOf(machine, job);
      assert.ok(request.text.includes(capsule.trim()), `${job} is whole`);
      await reaches(machine, job, "JobReceived");
      assert.deepEqual(await eventsOf(machine, job), ["CapsuleClaimed", "JobReceived"]);
    }
    assert.ok(request.text.includes(long));

    await machine.sideband("stop");
    const later = await machine.turn(host, "And then", { resume: target.id });
    assert.deepEqual(
      jobs.map((job) => copies(later.request, job)),
      [1, 1],
    );
    assert.deepEqual(enginesIn(machine.root), [], "a prompt with no mail starts no engine");
    assert.equal(machine.model.requests.length, 5, "delivery takes no turn");
  });

  test(`${host}: a capsule survives another hook's block, and kills of the host and of the engine`, async (t) => {
    const machine = await startMachine(t);
    addOtherHook(machine, host);
    await setUp(machine, host);
    const { id, address } = await machine.turn(host, "Hello");
    const arrivesOnce = async (job: string) => {
      const { request } = await machine.turn(host, "Go on", { resume: id });
      assert.equal(copies(request, job), 1);
      assert.equal((await statusOf(machine, job)).state, "received");
    };

    const blocked = await sendNote(machine, address, "After a block");
    assert.equal((await machine.turn(host, "BLOCK this", { resume: id })).request, undefined);
    await arrivesOnce(blocked);

    // Claude Code writes its transcript after the request has left, so the two kills find it in both states.
    for (const waitsForRecord of [false, true]) {
      const job = await sendNote(machine, address, `Killed, recorded: ${waitsForRecord}`);
      const isRecorded = () => readFileSync(machine.transcripts(host, id).at(-1), "utf8").includes(job);
      const child = machine.startTurn(host, "Doomed", { resume: id });
      let sent = 0;
      machine.model.next("turn", async (request) => {
        sent = copies(request, job);
        if (waitsForRecord) await until("the capsule's record", isRecorded);
        signal(-child.pid, "SIGKILL");
        await killEnginesIn(machine.root);
        return "Too late.";
      });
      await ended(child);
      await until("the engine's end", () => enginesIn(machine.root).length === 0);
      assert.equal(sent, 1);
      await arrivesOnce(job);
    }

    const unheard = await sendNote(machine, address, "The engine dies before the receipt");
    machine.model.next("turn", async () => {
      await killEnginesIn(machine.root);
      return "Noted.";
    });
    await machine.turn(host, "Take it", { resume: id });
    await arrivesOnce(unheard);
    await machine.sideband("verify");
  });

  test(`${host}: a frozen, broken or missing Sideband lets the prompt through, and loses nothing`, async (t) => {
    const machine = await startMachine(t);
    await setUp(machine, host);
    const { id, address } = await machine.turn(host, "Hello");
    const job = await sendNote(machine, address, "Port 8443");
    const goesThrough = async (prompt: string) => {
      const { status, request } = await machine.turn(host, prompt, { resume: id });
      assert.deepEqual([status, request.last, copies(request, job)], [0, prompt, 0]);
    };

    const { process: engine } = JSON.parse(await machine.sideband("start", "--json"));
    signal(engine, "SIGSTOP");
    await goesThrough("The engine is frozen").finally(() => killEnginesIn(machine.root));

    const database = join(machine.store, "sideband.db");
    await machine.sideband("start");
    await machine.sideband("stop");
    renameSync(database, `${database}.kept`);
    writeFileSync(database, "This is no database. ".repeat(100));
    await goesThrough("The store is broken");
    renameSync(`${database}.kept`, database);

    const executable = join(machine.store, "bin/sideband");
    renameSync(executable, `${executable}.kept`);
    await goesThrough("The program is missing");
    renameSync(`${executable}.kept`, executable);

    assert.equal(copies((await machine.turn(host, "All is well", { resume: id })).request, job), 1);
  });
}

test("Claude Code gets a capsule at its limit whole, and a longer one fails", async (t) => {
  const machine = await startMachine(t);
  await setUp(machine, "claude-code");
  writeFileSync(join(machine.store, "config.toml"), "maxSummaryChars = 100000\n");
  const { id, address } = await machine.turn("claude-code", "Hello");
  const words = (length: number) => "Plain words. ".repeat(10_000).slice(0, length);
  const refused = await machine.run("sideband", ["note", address, words(99_990)]);
  assert.match(refused.stderr, /the capsule is longer than it can take whole/);

  const job = await sendNote(machine, address, words(99_000));
  const { request } = await machine.turn("claude-code", "Go on", { resume: id });
  assert.ok(request.text.includes((await statusOf(machine, job)).capsule.trim()));
  assert.equal(request.text.match(/Sideband job:/g).length, 1);
});
