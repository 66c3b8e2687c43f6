/** `sideband hook` by itself, on a transcript that the real Codex has written. */
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { test } from "node:test";
import { eventsOf, jobIn, sendNote, statusOf } from "./support/handoffs.ts";
import { startMachine } from "./support/machine.ts";

async function prepare(t) {
  const machine = await startMachine(t);
  const target = await machine.turn("codex", "Hello");
  const [transcript] = machine.transcripts("codex", target.id);
  /** What the hook prints at a prompt in a new turn. */
  async function prompt(fields = {}, env = {}) {
    const usual = {
      session_id: target.id,
      transcript_path: transcript,
      cwd: machine.project,
      prompt: "Go on",
    };
    const input = JSON.stringify({ ...usual, turn_id: crypto.randomUUID(), ...fields });
    const { status, stdout } = await machine.run("sideband", ["hook", "codex", "prompt"], { input, env });
    assert.equal(status, 0);
    return stdout ? JSON.parse(stdout) : undefined;
  }
  return { machine, target, transcript, prompt };
}

test("only a prompt of the conversation itself takes its mail, and one turn takes it once", async (t) => {
  const { machine, target, prompt } = await prepare(t);
  assert.equal(await prompt(), undefined, "there is no store yet");
  const job = await sendNote(machine, target.address, "Port 8443");
  for (const other of [
    { agent_id: "sub" },
    { cursor_version: "2" },
    { transcript_path: null },
    { session_id: 7 },
  ]) {
    assert.equal(await prompt(other), undefined);
  }
  assert.equal(await prompt({}, { SIDEBAND_SUMMARIZER: "1" }), undefined);
  assert.deepEqual(await eventsOf(machine, job), []);

  const { capsule } = await statusOf(machine, job);
  const delivery = {
    systemMessage: "Sideband: a handoff joins this prompt. From terminal: Port 8443",
    hookSpecificOutput: { hookEventName: "UserPromptSubmit", additionalContext: capsule },
  };
  assert.deepEqual(await prompt({ turn_id: "first" }), delivery);
  assert.equal(await prompt({ turn_id: "first" }), undefined);
  assert.equal((await statusOf(machine, job)).state, "delivered", "printing proves nothing");
  assert.deepEqual(await prompt({ turn_id: "second" }), delivery);
});

test("the user is told that a handoff is on its way, and once that it has failed", async (t) => {
  const { machine, target, prompt } = await prepare(t);
  const source = await machine.turn("codex", "The port is 8443");
  const failure = Promise.withResolvers<{ status: number }>();
  machine.model.on("summary", () => failure.promise);
  const endpoint = ["--endpoint", machine.model.url, "--model", "scripted"];
  const sending = machine.run("sideband", [
    "send",
    "--from",
    source.address,
    "--to",
    target.address,
    ...endpoint,
  ]);
  await machine.model.request("summary");
  const from = `Sideband: a handoff from ${source.address}`;
  assert.deepEqual(await prompt(), {
    systemMessage: `${from} is still on its way, and will join a later prompt.`,
  });

  failure.resolve({ status: 401 });
  await sending;
  const job = jobIn(await machine.sideband("status"));
  assert.deepEqual(await prompt(), { systemMessage: `${from} has failed, and will not arrive: ${job}` });
  assert.equal(await prompt(), undefined);
});

for (const [what, record] of Object.entries({
  "a record in no known format": () => ({ entry: "from a later version" }),
  "the capsule in a new kind of record": (capsule: string) => ({ type: "hook_note", payload: { capsule } }),
})) {
  test(`after ${what}, a capsule is neither received nor offered again`, async (t) => {
    const { machine, target, transcript, prompt } = await prepare(t);
    const job = await sendNote(machine, target.address, "Port 8443");
    const { additionalContext } = (await prompt()).hookSpecificOutput;
    appendFileSync(transcript, `${JSON.stringify(record(additionalContext))}\n`);
    assert.equal(await prompt(), undefined);
    const { state, reason } = await statusOf(machine, job);
    assert.equal(state, "delivered");
    assert.match(reason, /^it is not known whether the target has it, so it is not offered again/);
  });
}
