/** What users do to a prompt after its hook has run, in the real terminal UIs. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { until } from "../support/wait.ts";
import { Chat } from "./support/chat.ts";
import { addOtherHook, copies, eventsOf, reaches, sendNote, setUp } from "./support/handoffs.ts";
import { HOSTS, startMachine } from "./support/machine.ts";

for (const host of HOSTS) {
  test(`${host}: the model has a capsule once, whatever became of the prompt that took it`, async (t) => {
    const machine = await startMachine(t);
    const otherHook = addOtherHook(machine, host);
    await setUp(machine, host);
    const { id, address } = await machine.turn(host, "Hello");
    const chat = await Chat.open(machine, host, { resume: id });
    const jobs: string[] = [];
    const send = async (text: string) => jobs[jobs.push(await sendNote(machine, address, text)) - 1];
    const hasEachOnce = async (prompt: string) => {
      const request = await chat.ask(prompt);
      assert.deepEqual(
        jobs.map((job) => copies(request, job)),
        jobs.map(() => 1),
      );
      await reaches(machine, jobs.at(-1), "JobReceived");
    };

    // First, since Codex cannot rewind a thread in which a prompt has been lost.
    await t.test("a rewind past it", async () => {
      const job = await send("Early note");
      await hasEachOnce("To be rewound");
      await chat.rewind("To be rewound");
      await hasEachOnce("After the rewind");
      assert.ok(!machine.model.all("turn").at(-1).text.includes("To be rewound"));
      const again = ["CapsuleRewound", "CapsuleClaimed", "JobReceived"];
      assert.deepEqual(await eventsOf(machine, job), ["CapsuleClaimed", "JobReceived", ...again]);
    });

    await t.test("Esc while another hook runs", async () => {
      const job = await send("First note");
      await chat.enter("STALL here");
      await otherHook.stalls();
      // Codex runs its hooks side by side. The mod has its turn after the others.
      if (host === "codex") await reaches(machine, job, "CapsuleClaimed");
      await chat.shows(/esc to interrupt/);
      await chat.interrupt();
      otherHook.release();
      if (host === "claude-code") await chat.discard("STALL here");
      await hasEachOnce("After the stall");
      await chat.shows(/a handoff joins this prompt\. From terminal: First note/);
    });

    await t.test("Esc before the first token", async () => {
      const job = await send("Second note");
      const answer = await chat.startTurn("Never answered");
      assert.equal(copies(answer.held[0], job), 1);
      await until("its record", () =>
        readFileSync(machine.transcripts(host, id).at(-1), "utf8").includes(job),
      );
      await chat.interrupt();
      answer.release();
      if (host === "claude-code") await chat.discard("Never answered");
      await hasEachOnce("After the silence");
    });

    await t.test("Esc mid-answer", async () => {
      const job = await send("Third note");
      const answer = await chat.startTurn("Half answered", "The first half.\n\nAnd\n");
      await chat.shows(/The first half/);
      await chat.interrupt();
      answer.release();
      await hasEachOnce("After the half");
      assert.deepEqual(await eventsOf(machine, job), ["CapsuleClaimed", "JobReceived"]);
    });

    await t.test("two prompts typed mid-turn", async () => {
      const answer = await chat.startTurn("A long task");
      const job = await send("Fourth note");
      await chat.enter("One more thing");
      await chat.enter("And another");
      await chat.shows(host === "codex" ? /↳ And another/ : /And another[\s\S]*Queued/);
      answer.release();
      await chat.answered("And another");
      assert.equal(copies(machine.model.all("turn").at(-1), job), 1);
      await hasEachOnce("After the queue");
    });

    if (host === "claude-code") {
      await t.test("a prompt typed mid-turn, and taken back", async () => {
        const answer = await chat.startTurn("Another long task");
        const job = await send("Fifth note");
        await chat.enter("Second thoughts");
        await reaches(machine, job, "CapsuleClaimed");
        await chat.shows(/Press up to edit queued/);
        chat.terminal.press("Up");
        await chat.discard("Second thoughts");
        answer.release();
        await chat.idle();
        await hasEachOnce("After the retraction");
      });
    }

    await t.test("a compaction is no rewind", async () => {
      const history = () => Promise.all(jobs.map((job) => eventsOf(machine, job)));
      const before = await history();
      await chat.enter("/compact");
      await chat.shows(/compacted/i);
      await chat.idle();
      const request = await chat.ask("After the compaction");
      assert.equal(copies(request, jobs[0]), 0);
      assert.deepEqual(await history(), before);
    });
    await machine.sideband("verify");
  });
}
