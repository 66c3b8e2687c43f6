/** Sending from inside a conversation, and waking one, in the real terminal UIs. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { killEnginesIn } from "../support/engines.ts";
import { Chat } from "./support/chat.ts";
import {
  arrives,
  copies,
  eventsOf,
  jobIn,
  reaches,
  sendNote,
  setUp,
  statusOf,
  WAKE_LINE,
} from "./support/handoffs.ts";
import { HOSTS, startMachine } from "./support/machine.ts";

test("/sideband in Claude Code sends and pulls, also mid-turn, and its model sees none of it", async (t) => {
  const machine = await startMachine(t);
  await setUp(machine, ...HOSTS);
  const codex = await machine.turn("codex", "The queue is called fact-queue");
  const chat = await Chat.open(machine, "claude-code");
  await chat.ask("The port is fact-port");

  const answer = await chat.startTurn("A long task");
  await chat.enter(`/sideband ${codex.address}`);
  const sent = jobIn((await chat.shows(/queued: sb-\S+/))[0]);
  await arrives(machine, sent);
  assert.equal(answer.held[0].aborted, false);
  answer.release();
  await chat.idle();

  await chat.enter(`/sideband pull ${codex.address}`);
  await chat.shows(/will join your next prompt\.[\s\S]*- fact-queue/);
  assert.equal(machine.model.all("turn").length, 3, "neither conversation has taken a turn for it");

  const request = await chat.ask("Go on");
  assert.equal(request.text.match(/- fact-queue/g).length, 1);
  assert.ok(!request.text.includes(sent) && !request.text.includes("/sideband pull"));
  const inCodex = await machine.turn("codex", "And here?", { resume: codex.id });
  assert.match(inCodex.request.text, /<sideband_capsule>[\s\S]*- fact-port/);
});

test("!sideband in Codex sends with no turn, and shows its model no text of the capsule", async (t) => {
  const machine = await startMachine(t);
  await setUp(machine, ...HOSTS);
  const other = await machine.turn("codex", "Hello");
  const shared = await sendNote(machine, "agent:codex", "For whoever comes next");
  const chat = await Chat.open(machine, "codex");
  assert.equal(copies(await chat.ask("The port is fact-port"), shared), 1);
  assert.equal(copies(await machine.model.request("title"), shared), 0);
  await reaches(machine, shared, "JobReceived");
  await chat.enter(`!sideband ${other.address}`);
  const job = jobIn((await chat.shows(/queued: sb-\S+/))[0]);
  await arrives(machine, job);
  assert.equal(machine.model.all("turn").length, 2);

  assert.doesNotMatch((await chat.ask("Go on")).text, /- fact-port/);
  const { request } = await machine.turn("codex", "And here?", { resume: other.id });
  assert.equal(copies(request, job), 1);
  assert.match(request.text, /- fact-port/);
});

for (const host of HOSTS) {
  test(`${host}: a wakeup starts one turn in an open conversation, and none in a closed one`, async (t) => {
    const machine = await startMachine(t);
    await setUp(machine, host);
    const { id, address } = await machine.turn(host, "Hello");
    const wake = (text: string) => sendNote(machine, address, text, "--delivery", "wakeup");
    const wakes = () => machine.model.all(({ kind, last }) => kind === "turn" && last.includes(WAKE_LINE));

    const early = await wake("While it is closed");
    const { delivery, reason } = await statusOf(machine, early);
    assert.deepEqual(
      [delivery, reason],
      ["quiet", "not woken: the conversation is closed or out of reach, so it waits for the next prompt"],
    );
    const chat = await Chat.open(machine, host, { resume: id });
    assert.equal(copies(await chat.ask("Back again"), early), 1);

    const job = await wake("While it is idle");
    await chat.answered("the wakeup");
    assert.equal(copies(wakes()[0], job), 1);
    await reaches(machine, job, "JobReceived");
    assert.deepEqual(await eventsOf(machine, job), ["WakeSent", "CapsuleClaimed", "JobReceived"]);

    // Two wakeups and three engines, while a turn runs, make one more turn.
    const answer = await chat.startTurn("A long task");
    const late = [await wake("While it is busy"), await wake("And again")];
    await reaches(machine, late[1], "WakeSent");
    await machine.sideband("stop");
    await machine.sideband("start");
    await killEnginesIn(machine.root);
    await machine.sideband("start");
    answer.release();
    await reaches(machine, late[1], "JobReceived");
    await chat.answered("the wakeup[^]*Re: the wakeup");
    const request = await chat.ask("Last of all");
    assert.deepEqual(
      [early, job, ...late].map((each) => copies(request, each)),
      [1, 1, 1, 1],
    );
    assert.equal(wakes().length, 2);
  });
}
