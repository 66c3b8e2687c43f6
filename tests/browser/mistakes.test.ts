/** What keeps a slip of the hand or of the network from sending twice, unreviewed or to the wrong place. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { startDsh } from "../support/dsh.ts";
import { until } from "../support/wait.ts";
import {
  assertFocusKept,
  button,
  cardTo,
  hasFocus,
  loseReply,
  openForm,
  openPicker,
  shows,
  startBrowser,
} from "./page.ts";

const dsh = await startDsh({ after });
const { model } = dsh;
const open = await startBrowser({ after }, dsh);
const expected = /net::ERR_|onSelect failed .* DSH cannot be reached/;
const jobsOf = async (session) => (await dsh.sideband(session, "status")).match(/^sb-\S+ \w+/gm) ?? [];
const bodyOf = async (job) => (await dsh.cli("show", job)).stdout.match(/<sideband_capsule>\n(.*)\n<\//s)[1];

test("Sessions with one title are told apart and found by folder, time and first prompt", async (t) => {
  const source = await dsh.session("Choosing", "Remember fact-chosen.");
  const twins = [await dsh.session("Twin", "Fix the login."), await dsh.session("Twin", "Fix the billing.")];
  for (const folder of ["a/app", "b/app"]) await dsh.sessionIn(join(dsh.folder, folder), "Twin");
  const long = "Move the last of the billing jobs off the old cluster in the region called";
  for (const end of ["east", "west"]) await dsh.session(`${long} ${end}`);
  const page = await open(t, "Choosing");
  const form = await openForm(page);
  const rows = form.locator("label").filter({ hasText: "Twin" });
  assert.equal(new Set(await rows.allInnerTexts()).size, 4);
  await shows(form, "a/app", "b/app", /\d\d:\d\d:\d\d/);
  assert.ok(await form.getByText(`${long} west`).evaluate((it) => it.scrollWidth <= it.clientWidth));
  await form.getByRole("textbox", { name: "Filter targets" }).fill("login twin");
  await rows.click();
  await button(form, "Hand off").click();
  await shows(cardTo(page, "Twin"), "Delivered");
  assert.match(await dsh.sideband(source, "status"), new RegExp(twins[0]));

  const options = (await openPicker(page)).getByRole("option");
  assert.match(await options.nth(1).innerText(), /Fix the login/, "the one used last comes first");
  assert.equal(new Set(await options.allInnerTexts()).size, await options.count());
});

test("a send whose reply is lost can be pressed again, in the form and in the picker", async (t) => {
  const source = await dsh.session("Doubting", "Remember fact-doubted.");
  await dsh.session("Once", "Hello.");
  const page = await open(t, "Doubting", { expected });
  const form = await openForm(page, "Once");
  await loseReply(page, "handOff");
  await button(form, "Hand off").click();
  await shows(form.getByRole("alert"), "this may have been sent");
  assert.ok(await form.getByRole("checkbox", { name: /^Codex/ }).isDisabled());
  await button(form, "Hand off").click();
  await form.waitFor({ state: "hidden" });
  assert.equal((await jobsOf(source)).length, 1);

  const list = await openPicker(page);
  await loseReply(page, "handOff");
  await list.getByRole("option", { name: /^Once/ }).click();
  await page.getByText("DSH cannot be reached.").waitFor();
  await list.getByRole("option", { name: /^Once/ }).click();
  await list.waitFor({ state: "hidden" });
  assert.equal((await jobsOf(source)).length, 2);
  await page.getByRole("article").nth(1).waitFor();
  assert.equal(await page.getByRole("article").count(), 2);

  await loseReply(page, "act");
  const failed = page.waitForEvent("requestfailed", (request) => request.url().endsWith("/act"));
  await button(cardTo(page, "Once"), "Cancel").click();
  await failed;
  await shows(cardTo(page, "Once"), "Cancelled");
  await page.getByRole("alert").waitFor({ state: "hidden" });
});

test("a slow send shows that it is busy, and the form stays until it is over", async (t) => {
  await dsh.session("Slow", "Remember fact-slow.");
  const page = await open(t, "Slow");
  const gate = Promise.withResolvers<void>();
  await page.route("**/sideband/handOff", (route) => gate.promise.then(() => route.continue()));
  const form = await openForm(page, "Codex");
  await button(form, "Hand off").click();
  await button(form, "Handing off…").waitFor();
  assert.ok(await button(form, "Cancel").isDisabled());
  await page.keyboard.press("Escape");
  await button(form, "Close").click();
  assert.ok(await form.isVisible());
  gate.resolve();
  await shows(cardTo(page, "Codex"), "Delivered");
  await form.waitFor({ state: "hidden" });
});

test("the arrows move through the targets, Enter ticks, and a wrong count is told at its field", async (t) => {
  const source = await dsh.session("Typing", "Remember fact-typed.");
  const page = await open(t, "Typing");
  const form = await openForm(page);
  await page.keyboard.type("c reads inbox");
  for (const key of ["ArrowDown", "ArrowDown", "ArrowUp", "Enter"]) await page.keyboard.press(key);
  const first = form.getByRole("checkbox").first();
  assert.ok((await first.isChecked()) && (await hasFocus(first)));
  await form.getByRole("radio", { name: "Latest messages" }).press("Enter");
  await form.getByRole("checkbox", { name: "Let me review it first" }).press("Enter");
  const count = form.getByRole("textbox", { name: "Number of messages" });
  await count.fill("0");
  await button(form, "Hand off").click();
  await shows(form.getByRole("alert"), "Enter a whole number from 1 to");
  await until("the focus at the count", () => hasFocus(count));
  assert.deepEqual(await jobsOf(source), []);
});

test("the second half of a double click on Review sends nothing and closes nothing", async (t) => {
  const source = await dsh.session("Hasty", "Remember fact-hasty.");
  await dsh.send(source, "agent:codex --preview", "review");
  const page = await open(t, "Hasty");
  await page.setViewportSize({ width: 760, height: 800 });
  await button(cardTo(page, "Codex"), "Review").dblclick({ delay: 100 });
  const dialog = page.getByRole("dialog");
  await shows(dialog, "fact-hasty");
  for (const name of ["Send", "Discard", "Close"])
    await button(dialog, name).dispatchEvent("click", { detail: 2 });
  await button(dialog, "Edit").click();
  await dialog.getByRole("textbox").waitFor();
  assert.match((await jobsOf(source))[0], / review$/);
});

test("one edit serves every target of a send unless that is unticked, and is never lost unasked", async (t) => {
  const source = await dsh.session("Editing", "Remember fact-private.");
  const jobs = await dsh.sendAll(source, "agent:codex agent:cursor --preview");
  for (const job of jobs) await dsh.reaches(job, "review");
  const page = await open(t, "Editing");
  const dialog = page.getByRole("dialog");
  const too = dialog.getByRole("checkbox", { name: "Make the same edit for Cursor" });
  async function edit(text) {
    await button(dialog, "Edit").click();
    await dialog.getByRole("textbox").fill(text);
  }
  async function save() {
    await button(dialog, "Save edit").click();
    await button(dialog, "Edit").waitFor();
    return [await bodyOf(jobs[0]), await bodyOf(jobs[1])];
  }
  await button(cardTo(page, "Codex"), "Review").click();
  await edit("Public.");
  assert.ok(await too.isChecked());
  assert.deepEqual(await save(), ["Public.", "Public."]);
  await edit("For Codex.");
  await too.uncheck();
  assert.deepEqual(await save(), ["For Codex.", "Public."]);

  async function declines(name, loss) {
    await button(dialog, name).click();
    await shows(dialog.getByRole("alertdialog"), loss);
    await page.keyboard.press("Escape");
    await assertFocusKept(page);
  }
  await declines("Summarize again", "Your edit will be lost");
  await declines("Discard", "your edit goes with it");
  await edit("Half a thought");
  await shows(dialog, "This edit does not change what waits for Cursor.");
  await declines("Drop edit", "What you typed will be lost.");
  assert.equal(await dialog.getByRole("textbox").inputValue(), "Half a thought");
  assert.equal(await bodyOf(jobs[0]), "For Codex.");
  await button(dialog, "Discard").click();
  await button(dialog.getByRole("alertdialog"), "Discard").click();
  await shows(cardTo(page, "Codex"), "Cancelled");
  await assertFocusKept(page);
});

test("a failure or a review whose card is out of sight shows above the composer, until it is put away", async (t) => {
  const source = await dsh.session("Elsewhere", "Remember fact-elsewhere.");
  const page = await open(t, "Elsewhere");
  const sign = page.getByRole("region", { name: "Handoffs that need you" });
  await page.getByRole("tab", { name: "Trajectory" }).click();
  model.next("summary", { status: 402, error: "Insufficient Balance" });
  await dsh.send(source, "agent:codex", "failed");
  await dsh.send(source, "agent:cursor --preview", "review");
  await shows(sign, "2 handoffs from here need you", "Insufficient Balance", "Ready for review");
  await page.getByRole("tab", { name: "Chat" }).click();
  await sign.waitFor({ state: "hidden" });

  await dsh.prompt(source, "A line.\n".repeat(80));
  await button(sign, "Review").click();
  await button(page.getByRole("dialog"), "Send").click();
  await shows(sign, "1 handoff from here needs you");
  await button(sign, "Put away").click();
  await sign.waitFor({ state: "hidden" });
  await page.reload();
  await page.getByRole("button", { name: /^Handoff to Codex.*Failed/ }).click();
  await button(cardTo(page, "Codex"), "Retry").click();
  await shows(cardTo(page, "Codex"), "Delivered");
});

test("an error goes once DSH is back", async (t) => {
  const source = await dsh.session("Offline", "Remember fact-offline.");
  await dsh.send(source, "agent:codex", "delivered");
  const page = await open(t, "Offline", { expected });
  const card = cardTo(page, "Codex");
  await shows(card, "Delivered");
  await page.route("**/sideband/*", (route) => route.abort());
  await dsh.send(source, "agent:cursor");
  await button(card, "Cancel").click();
  await shows(card.getByRole("alert"), "DSH cannot be reached.");
  await page.getByText("Handoffs may be out of date.").waitFor();
  await page.unrouteAll();
  await until("no error", async () => (await page.getByRole("alert").count()) === 0);
});
