import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { startDsh, testPlugins } from "../support/dsh.ts";
import { capsules, turnOf } from "../support/model.ts";

const dsh = await startDsh(
  { after },
  { settings: { maxCaptureChars: 300_000 }, plugins: testPlugins("grow", "streams") },
);
const { model } = dsh;
const target = await dsh.session("Target");

/** Sends, and returns the transcript entries that the summarizer was given for it. */
async function captured(source, flags = "", to = target) {
  const earlier = model.all("summary").length;
  await dsh.send(source, `${to} ${flags}`, "delivered");
  const entries = ({ last }) =>
    Array.from(last.matchAll(/<sideband_(user|assistant)>\n(.*?)\n<\/sideband_\1>/gs));
  return model
    .all("summary")
    .slice(earlier)
    .flatMap(entries)
    .map(([, role, text]) => `${role}: ${text}`);
}

test("only visible text is captured: no instructions, plugin context, reasoning or tools", async () => {
  writeFileSync(join(dsh.workspace, "AGENTS.md"), "hidden-instructions");
  writeFileSync(join(dsh.workspace, "notes.txt"), "hidden-result");
  const source = await dsh.session("Mixed");
  await dsh.send(await dsh.session("Other", "fact-hidden"), source, "delivered");
  const tool = { name: "read", arguments: { file_path: join(dsh.workspace, "notes.txt") } };
  model.next(turnOf(source), { reasoning: "hidden-reasoning", text: "Let me look.", tool }, "I read it.");
  await dsh.prompt(source, "Read the notes.");
  const seen = model.all(turnOf(source)).at(-1).text;
  for (const hidden of ["hidden-instructions", "hidden-result", "fact-hidden"])
    assert.ok(seen.includes(hidden));

  assert.deepEqual(await captured(source, "--all"), [
    "user: Read the notes.",
    "assistant: Let me look.",
    "assistant: I read it.",
  ]);
});

test("a /goal is captured in the user's words, without DSH's rounds or the words that only control it", async () => {
  const source = await dsh.session("Driven");
  const turn = model.hold(turnOf(source), "On it.");
  await dsh.command(source, "/goal migrate billing; never touch the ledger table");
  await turn.reached();
  await dsh.streamed(source, "On it.");
  for (const line of ["/goal", "/goal edit migrate billing and refunds", "/goal clear"])
    await dsh.command(source, line);
  turn.release();
  await dsh.idle(source);
  assert.deepEqual(await captured(source, "--all"), [
    "user: /goal migrate billing; never touch the ledger table",
    "user: /goal edit migrate billing and refunds",
    "assistant: On it.",
  ]);
});

test("--last takes the newest messages, and nothing said after the command", async () => {
  const source = await dsh.session("Counted", "One.", "Two.", "Three.");
  const summary = model.hold("summary");
  const entries = captured(source, "--last 3");
  await summary.reached();
  await dsh.prompt(source, "Four.");
  summary.release();
  assert.deepEqual(await entries, ["assistant: Noted.", "user: Three.", "assistant: Noted."]);
});

test("after /compact, the original messages are captured and the checkpoint is not", async () => {
  const originals = [`First. ${"Filler. ".repeat(300)}End.`, "Second."];
  const source = await dsh.session("Compacted", ...originals);
  assert.equal((await dsh.command(source, "/compact")).kind, "success");
  assert.doesNotMatch((await dsh.prompt(source, "Third.")).text, /Filler/);
  const expected = [...originals, "Third."].flatMap((text) => [`user: ${text}`, "assistant: Noted."]);
  assert.deepEqual(await captured(source, "--all"), expected);
});

test("partial output is that of the running attempt, without its reasoning", async () => {
  const source = await dsh.session("Retried");
  const { promise, resolve } = Promise.withResolvers();
  const second = { reasoning: "Thinking.", text: ["Second ", "attempt"], hold: promise, rest: " ends." };
  model.next(turnOf(source), { text: "First attempt", cut: true }, second);
  await dsh.queue(source, "Try twice.");
  await dsh.streamed(source, '"attempt"');
  assert.deepEqual(await captured(source), ["user: Try twice.", "assistant: Second attempt"]);
  resolve();
});

test("--new sends what this target has not been sent, partial output again once it is whole", async () => {
  const source = await dsh.session("Growing", "Old news.");
  const turn = model.hold(turnOf(source, "Middle"), "Half", " and half.");
  await dsh.queue(source, "Middle news.");
  await dsh.streamed(source, "Half");
  assert.equal((await captured(source, "--new")).length, 4);
  turn.release();
  await dsh.prompt(source, "Fresh news.");
  const fresh = ["assistant: Half and half.", "user: Fresh news.", "assistant: Noted."];
  assert.deepEqual(await captured(source, "--new"), fresh);
  assert.match(await dsh.refused(source, `${target} --new`), /new/i);
  assert.equal((await captured(source, "--new", await dsh.session("Latecomer"))).length, 6);
});

test("half an emoji and Unicode line separators cross the pipe in both directions", async () => {
  const source = await dsh.session("Odd text", "Broken \ud83d here,\u2028 whole 😀 there.");
  const reader = await dsh.session("Odd reader");
  model.next("summary", "Half \ude00 and\u2029 whole 😀.");
  const [entry] = await captured(source, "", reader);
  assert.match(entry, /^user: Broken \ufffd here,\s+whole 😀 there\.$/);
  assert.match(capsules(await dsh.prompt(reader, "Read."))[0], /Half \ufffd and\s+whole 😀\./);
});

test("past maxCaptureChars the oldest text is left out, on a character boundary, and the header says so", async () => {
  model.next("turn", `${"😀 ".repeat(160_000)}fact-newest`);
  const source = await dsh.session("Huge", "fact-oldest");
  const reader = await dsh.session("Huge reader");
  const text = (await captured(source, "--all", reader)).join("\n");
  assert.ok(text.includes("fact-newest") && !text.includes("fact-oldest") && !text.includes("\ufffd"));
  const [header] = capsules(await dsh.prompt(reader, "Read."))[0].split("<sideband_capsule>");
  assert.match(header, /omitted|left out/i);
});

test("a Session of thousands of messages is read whole and in order, page after page", async () => {
  const { text: source } = await dsh.command(await dsh.session("Seed", "Hello."), "/grow 1500");
  const turns = Array.from({ length: 1500 }, (_, index) => `user: Turn ${index + 1}.`);
  const entries = await captured(source, "--all");
  assert.equal(entries.length, 3000);
  // The parts are summarized side by side, so only the order within each is known.
  assert.deepEqual(entries.filter((entry) => entry.startsWith("user")).sort(), turns.toSorted());
  assert.deepEqual(entries.slice(entries.indexOf(turns[0])).slice(0, 3), [
    turns[0],
    "assistant: Noted.",
    turns[1],
  ]);
});

test("a Session with no visible text is refused", async () => {
  assert.match(await dsh.refused(await dsh.session("Empty"), target), /no visible|nothing/i);
});
