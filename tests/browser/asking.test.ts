/** Notes, questions, originals and other hosts' conversations, in the page. */
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { prepareDsh } from "../support/dsh.ts";
import { capsules, turnOf } from "../support/model.ts";
import { saveClaudeCode } from "../support/transcripts.ts";
import {
  assertNamed,
  assertNoIds,
  button,
  cardTo,
  enter,
  openForm,
  openPicker,
  openSettings,
  shows,
  startBrowser,
} from "./page.ts";

const dsh = await prepareDsh({ after });
mkdirSync(join(dsh.folder, ".claude"));
await dsh.start();
const open = await startBrowser({ after }, dsh);

test("the form sends a note, and asks another Session, whose answer shows with no turn", async (t) => {
  const asker = await dsh.session("Asking", "Hello.");
  const other = await dsh.session("Knowing", "We chose fact-keyset.");
  const page = await open(t, "Asking");
  const form = page.getByRole("dialog");
  const turns = dsh.model.all("turn").length;

  await openForm(page, "Knowing");
  // A Session of this workspace shows no folder.
  await shows(form, /Knowing\s+Idle · \w+ \d/);
  await form.getByRole("radio", { name: "Send a note" }).check();
  assert.ok(await button(form, "Send note").isDisabled());
  await form.getByRole("textbox", { name: "Note" }).fill('--all "of it"\nis frozen');
  await button(form, "Send note").click();
  await shows(cardTo(page, "Knowing"), "Delivered");

  await openForm(page, "New Session");
  await form.getByRole("radio", { name: "Ask another conversation" }).check();
  assert.ok(await button(form, "Ask").isDisabled());
  await form.getByRole("radio", { name: /^Knowing/ }).check();
  await form.getByRole("textbox", { name: "Question" }).fill("Which pagination?");
  await assertNamed(form);
  await button(form, "Ask").click();
  await shows(
    page.getByRole("article", { name: "Answer from Knowing" }),
    "Question: Which pagination?",
    "fact-keyset",
  );
  await assertNoIds(page);

  assert.equal(dsh.model.all("turn").length, turns);
  assert.doesNotMatch(JSON.stringify(await dsh.events(asker)), /frozen|pagination|fact-keyset/);
  assert.ok(capsules(await dsh.prompt(other, "Go on."))[0].includes('--all "of it"\nis frozen'));
});

test("an untouched scope reaches back to the latest request, and the row says what was left out", async (t) => {
  const source = await dsh.session("Toiling", "An old matter.");
  const step = { text: "Working.", tool: { name: "todo_write", arguments: { todos: [] } } };
  dsh.model.next(turnOf(source), ...Array(13).fill(step));
  await dsh.prompt(source, "Migrate to fact-cursors.");
  const target = await dsh.session("Relieving");
  const page = await open(t, "Toiling");
  await button(await openForm(page, "Relieving"), "Hand off").click();
  await shows(cardTo(page, "Relieving"), "Delivered");
  await page.getByText("Earlier messages were left out.").waitFor();
  assert.match(capsules(await dsh.prompt(target, "Go on."))[0], /fact-cursors/);
});

test("an edit turns originals off unless they are kept, and only a click recalls them", async (t) => {
  await dsh.session("Keeping", "The queue is called osprey-7.");
  const target = await dsh.session("Recalling", "Hello.");
  const page = await open(t, "Keeping");
  const dialog = page.getByRole("dialog");
  for (const keeps of [false, true]) {
    await openForm(page, "Recalling", "Searchable originals", "Let me review");
    await button(dialog, "Hand off").click();
    await button(page.getByRole("article"), "Review").click();
    await shows(dialog, "The receiver can search the original messages");
    await button(dialog, "Edit").click();
    await dialog.getByRole("textbox", { name: "Capsule text" }).fill("See the queue.");
    if (keeps) await dialog.getByRole("checkbox", { name: /^Still let the receiver search/ }).check();
    await button(dialog, "Send").click();
    await shows(cardTo(page, "Recalling"), "Delivered");
  }
  const [without, kept] = capsules(await dsh.prompt(target, "Go on."));
  assert.doesNotMatch(without, /^Originals:/m);
  const [, job] = kept.match(/^Originals: .* recall (sb-\S+)/m);
  const uses = async () => (await dsh.cli("log", job)).stdout.match(/ recalled by /g).length;

  await dsh.sideband(target, `recall ${job} queue`);
  await enter(page, "Recalling");
  const row = page.getByRole("article", { name: "Originals from Keeping" });
  await button(row, "Message 1").click();
  await shows(row, "osprey-7");
  await page.reload();
  await row.getByRole("textbox").fill("nowhere");
  assert.equal(await uses(), 2);
  await page.keyboard.press("Enter");
  await shows(row, "Nothing matches.");
  assert.doesNotMatch(JSON.stringify(await dsh.events(target)), /osprey|nowhere/);
  await dsh.cli("forget", job);
  await shows(page.getByRole("article", { name: /^Originals from/ }), "Its text has been erased.");
});

test("the settings card sets what the model may send", async (t) => {
  await dsh.session("Setting", "Hello.");
  const page = await open(t, "Setting");
  const card = await openSettings(page, dsh);
  await card.getByRole("combobox", { name: "Handoffs by the model" }).selectOption("Never");
  await button(card, "Save").click();
  await dsh.settingIs("agentSends", "off");
});

test("among a thousand conversations of Claude Code, one is found by how it begins, in Chinese too", async (t) => {
  for (let index = 0; index < 1000; index++) {
    saveClaudeCode(dsh.folder, join(dsh.folder, `project-${index % 200}`), `Look into ticket T${index}x.`);
  }
  await dsh.session("Seeking", "Hello.");
  const page = await open(t, "Seeking", { locale: "zh-CN" });
  await button(page, "交接").click();
  const form = page.getByRole("dialog");
  await shows(form, "还有 950 个");
  await form.getByRole("textbox", { name: "筛选目标" }).fill("claude project-7 t407x");
  const row = form.getByRole("checkbox", { name: /^Claude Code/ });
  await row.check();
  await shows(row.locator(".."), /已关闭 · project-7 · .*\d\d:\d\d:\d\d · “Look into ticket T407x\.”/);
  await button(form, "交接").click();
  await shows(page.getByRole("article", { name: /^交接给 Claude Code/ }), "已送达");

  const english = await open(t, "Seeking");
  const list = await openPicker(english);
  await english.getByRole("textbox", { name: "Filter options" }).fill("T999x");
  await shows(list.getByRole("option").first(), "Claude Code", "project-199");
});
