/** The picker, the form and the preview. */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startDsh } from "../support/dsh.ts";
import { capsules, turnOf } from "../support/model.ts";
import { hire } from "./hire.ts";
import {
  assertNamed,
  assertNoIds,
  button,
  cardTo,
  hasFocus,
  openPicker,
  shows,
  startBrowser,
  tabTo,
} from "./page.ts";

const dsh = await startDsh({ after });
const { model } = dsh;
const open = await startBrowser({ after }, dsh);

test("bare /sideband lists the other Sessions, and a choice sends with the defaults and starts no turn", async (t) => {
  const source = await dsh.session("Picking", "Remember fact-picked.");
  const target = await dsh.session("Resting", "Hello.");
  await dsh.api("workspace.archiveSession", { sessionId: await dsh.session("Shelved", "Hello.") });
  await hire(dsh, target, "Ada");
  const busy = await dsh.session("Busy");
  const turn = model.hold(turnOf(busy));
  await dsh.queue(busy, "Work.");
  await turn.reached();
  const page = await open(t, "Picking");
  const [turns, logged] = [model.all(turnOf(source)).length, (await dsh.events(source)).length];

  async function pick(filter) {
    const list = await openPicker(page);
    await shows(list, "New Session", /Busy\s+Running/, /Resting\s+Idle/);
    const offered = await list.getByRole("option").count();
    await page.getByRole("textbox", { name: "Filter options" }).fill(filter);
    await page.keyboard.press("Enter");
    await list.waitFor({ state: "hidden" });
    return offered;
  }
  assert.equal(await pick("rest"), 3);
  await shows(cardTo(page, "Resting"), "Delivered");
  await pick("new");
  await shows(cardTo(page, "Handoff: Picking"), "Delivered");
  await assertNoIds(page);
  turn.release();

  assert.equal(model.all(turnOf(source)).length, turns);
  const added = (await dsh.events(source)).slice(logged).map(({ type }) => type);
  assert.deepEqual(added, ["command/run", "command/done", "command/run", "command/done"]);
  const [capsule] = capsules(await dsh.prompt(target, "Go on."));
  assert.match(capsule, /Delivery option: quiet\n.*Scope: last 12 visible messages\n.*fact-picked/s);
  await shows(cardTo(page, "Resting"), "Received");
});

test("the form works by keyboard, sends to a Session and a client, and keeps the focus as typed", async (t) => {
  const source = await dsh.session("Leading", "Remember fact-formed.");
  const target = await dsh.session("Following", "Hello.");
  const page = await open(t, "Leading");
  const { keyboard } = page;
  const trigger = button(page, "Hand off");
  const form = page.getByRole("dialog", { name: "Hand off this conversation" });

  await tabTo(trigger);
  await keyboard.press("Enter");
  await shows(form, "Sessions", "MCP clients");
  await assertNamed(form);
  await assertNoIds(page, form);
  assert.ok(await button(form, "Hand off").isDisabled());
  await tabTo(form.getByRole("textbox", { name: "Focus" }));
  const focus = String.raw`"C:\repo\" --all 「it's」 <b>@Resting</b>`;
  await keyboard.insertText(focus);
  await tabTo(button(form, "Cancel"));
  await keyboard.press("Tab");
  assert.ok(await hasFocus(button(form, "Close")), "Tab stays in the dialog");
  await keyboard.press("Escape");
  await form.waitFor({ state: "hidden" });
  assert.ok(await hasFocus(trigger));

  await keyboard.press("Enter");
  for (const name of [/^Following/, /^Cursor/]) {
    await tabTo(form.getByRole("checkbox", { name }));
    await keyboard.press("Space");
  }
  await tabTo(form.getByRole("textbox", { name: "Number of messages" }));
  await keyboard.type("40");
  await keyboard.press("Enter");
  await form.waitFor({ state: "hidden" });
  await page.reload();
  await shows(cardTo(page, "Following"), "Delivered", "until its next turn");
  await shows(cardTo(page, "Cursor"), "Delivered", "until it reads it");
  await assertNoIds(page, page.getByRole("article"));

  const [capsule] = capsules(await dsh.prompt(target, "Go on."));
  assert.ok(capsule.includes(`Scope: last 40 visible messages\nFocus: ${focus}\n`), capsule);
  assert.doesNotMatch(JSON.stringify(await dsh.events(source)), /「it's」/);
});

test("the form can wake its target, and a refusal stays in the form and leaves no row", async (t) => {
  await dsh.session("Waking", "Remember fact-woken.");
  const target = await dsh.session("Sleeping", "Hello.");
  const page = await open(t, "Waking");
  const form = page.getByRole("dialog");
  const tick = (name) => form.getByRole("checkbox", { name }).click();

  await button(page, "Hand off").click();
  await tick(/^Codex/);
  await form.getByRole("textbox", { name: "Filter targets" }).fill("sleep");
  await tick(/^Sleeping/);
  assert.equal(await form.getByRole("checkbox", { name: /^(Codex|Sleeping|Waking|Cursor)/ }).count(), 2);
  await form.getByRole("radio", { name: "Whole conversation" }).check();
  await form.getByRole("radio", { name: "Start a turn now" }).check();
  await button(form, "Hand off to 2").click();
  await shows(form.getByRole("alert"), /^Codex cannot be woken: it reads its inbox itself\.$/);
  await tick(/^Codex/);
  await button(form, "Hand off").dblclick();
  await shows(cardTo(page, "Sleeping"), "Received");
  assert.match(capsules(model.all(turnOf(target)).at(-1))[0], /Scope: all visible.*fact-woken/s);

  await button(page, "Hand off").click();
  await tick(/^Sleeping/);
  await form.getByRole("radio", { name: "Since the last handoff" }).check();
  await button(form, "Hand off").click();
  await shows(form.getByRole("alert"), /^Nothing is new since the last handoff to Sleeping\.$/);
  await button(form, "Cancel").click();
  assert.equal(await page.getByRole("article").count(), 1);
});

test("a preview can be read, written anew, edited and sent, or discarded", async (t) => {
  const source = await dsh.session("Drafting", "Remember fact-drafted.");
  const target = await dsh.session("Reading", "Hello.");
  const page = await open(t, "Drafting");
  const dialog = page.getByRole("dialog");
  const card = cardTo(page, "Reading");
  const editor = dialog.getByRole("textbox", { name: "Capsule text" });

  await button(page, "Hand off").click();
  await dialog.getByRole("checkbox", { name: /^Reading/ }).check();
  await dialog.getByRole("checkbox", { name: "Let me review it first" }).check();
  await button(dialog, "Hand off").click();
  await button(card, "Review").click();
  await shows(dialog, "Ready for review", "fact-drafted");
  await assertNamed(dialog);
  await assertNoIds(page);
  model.next("summary", "A second attempt.");
  await button(dialog, "Summarize again").click();
  await shows(dialog, "Ready for review", "A second attempt.");

  await button(dialog, "Edit").click();
  await editor.fill(" ");
  await button(dialog, "Send").click();
  await shows(dialog.getByRole("alert"), "The capsule would be empty");
  const secret = ["ghp", "a1B2c3D4e5".repeat(4).slice(0, 36)].join("_");
  await editor.fill(`Deploy with ${secret} today.`);
  await page.keyboard.press("Escape");
  await button(card, "Review").click();
  await button(dialog, "Save edit").click();
  await shows(dialog, "Deploy with [redacted] today.", "1 secret redacted", "Edited by the sender");
  await button(dialog, "Edit").click();
  await editor.fill(`${await editor.inputValue()} Not tomorrow.`);
  assert.deepEqual(capsules(await dsh.prompt(target, "Anything yet?")), []);
  await button(dialog, "Send").click();
  await shows(card, "Delivered");

  const discarded = await dsh.send(source, `session:${target} --preview`, "review");
  await button(card, "Review").click();
  await button(dialog, "Discard").click();
  await shows(card, "Cancelled");
  await dsh.reaches(discarded, "cancelled");
  const received = capsules(await dsh.prompt(target, "And now?"));
  assert.equal(received.length, 1);
  assert.match(
    received[0],
    /Edited by the sender: yes\n.*>\nDeploy with \[redacted\] today\. Not tomorrow\.\n</s,
  );
});
