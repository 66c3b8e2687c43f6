/** The live rows, and the one request behind them. */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startDsh } from "../support/dsh.ts";
import { capsules } from "../support/model.ts";
import { until } from "../support/wait.ts";
import { assertNamed, assertNoIds, button, cardTo, composerOf, enter, shows, startBrowser } from "./page.ts";

const dsh = await startDsh({ after }, { settings: { maxInputChars: 1000, maxRetainedJobs: 10 } });
const { model } = dsh;
const open = await startBrowser({ after }, dsh);
const summaryOf = (word) => (request) => request.kind === "summary" && request.text.includes(word);

test("a row shows progress over parts, and Cancel stops the job", async (t) => {
  const prompts = ["one", "two", "three"].map((word) => `fact-${word} ${"Some more words. ".repeat(45)}`);
  const source = await dsh.session("Long", ...prompts);
  const target = await dsh.session("Patient", "Hello.");
  const page = await open(t, "Long");
  // The parts are asked for in an order of the engine's own, and the first goes alone.
  const [second, third] = [Promise.withResolvers(), Promise.withResolvers()];
  model.next(
    "summary",
    "One part.",
    { hold: second.promise, rest: "Another part." },
    { hold: third.promise },
  );
  await composerOf(page).fill("/sideband @Patient --all");
  await page.keyboard.press("Enter");
  const card = cardTo(page, "Patient");
  await shows(card, "Summarizing", "1 of 3 parts");
  second.resolve();
  await shows(card, "2 of 3 parts");
  await assertNamed(card);
  await button(card, "Cancel").click();
  await shows(card, "Cancelled", "The target never saw it.");
  await until("the model call to be aborted", () => model.all("summary")[2].aborted);
  assert.deepEqual(capsules(await dsh.prompt(target, "Anything?")), []);
  await assertNoIds(page);

  await dsh.sideband(source, "help");
  await page.getByRole("button", { name: /^sideband.*hands a summary/ }).click();
  await shows(page.getByRole("region", { name: "sideband" }), "--focus TEXT");
  await dsh.refused(source, "new --lats 5");
  await page.getByRole("button", { name: /did you mean --last/ }).waitFor();
});

test("a failed job gives its reason and its fix, and both kinds of retry resume it", async (t) => {
  const source = await dsh.session("Failing", "Always keep fact-failed in mind.");
  await dsh.session("Hopeful", "Hello.");
  const page = await open(t, "Failing");
  const mend = model.on(summaryOf("fact-failed"), { status: 401, error: "<i>key</i> revoked" });
  await dsh.sendAll(source, '"Hopeful" agent:codex');
  const [card, other] = [cardTo(page, "Hopeful"), cardTo(page, "Codex")];
  await shows(card, "Failed", "refused the API key", "<i>key</i> revoked", "Check the API key");
  await assertNoIds(page);

  await button(other, "Retry without a model").click();
  await button(other, "View").click();
  await shows(page.getByRole("dialog", { name: "Handoff to Codex" }), "No model", "fact-failed");
  await page.keyboard.press("Escape");
  mend();
  await button(card, "Retry").click();
  await shows(card, "Delivered");
  await button(card, "Open Hopeful").click();
  await page.locator("header").getByText("Hopeful").waitFor();
});

test("one request serves all rows, and only this Session's changes end it", async (t) => {
  const source = await dsh.session("Watched", "Remember fact-watched.");
  const stranger = await dsh.session("Stranger", "Remember fact-strange.");
  const jobs = await dsh.sendAll(source, "agent:codex agent:cursor agent:claude-code");
  for (const job of jobs) await dsh.reaches(job, "delivered");
  const page = await open(t, "Stranger");
  const [asked, waiting] = [[], new Set()];
  page.on("request", (request) => {
    if (!request.url().includes("/sideband/") || request.postDataJSON().payload.session !== source) return;
    asked.push(request.url());
    waiting.add(request);
  });
  for (const end of ["requestfinished", "requestfailed"]) page.on(end, (request) => waiting.delete(request));
  await enter(page, "Watched");
  await shows(cardTo(page, "Cursor"), "Delivered");
  await until("the long poll", () => asked.length === 2 && waiting.size === 1);

  await dsh.send(stranger, "agent:codex", "delivered");
  await dsh.send(stranger, `session:${source} --preview`, "review");
  assert.equal(asked.length, 2);
  await dsh.sideband(source, `cancel ${jobs[1]}`);
  await shows(cardTo(page, "Cursor"), "Cancelled");
  await until("the next poll", () => asked.length === 3 && waiting.size === 1);

  const hide = (value) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await hide(true);
  await until("a hidden tab to let go", () => waiting.size === 0);
  await dsh.sideband(source, `cancel ${jobs[0]}`);
  await hide(false);
  await shows(cardTo(page, "Codex"), "Cancelled");
  await enter(page, "Stranger");
  await until("a Session that was left to let go", () => waiting.size === 0);
});

test("rows are right after the engine's death and a restart, past the listed jobs, and in a fork", async (t) => {
  const source = await dsh.session("Lasting", "Remember fact-lasting.");
  const target = await dsh.session("Faraway", "Hello.");
  const expected = /net::ERR_|WebSocket/;
  const page = await open(t, "Lasting", { expected });
  const card = cardTo(page, "Faraway");
  const summary = model.hold(summaryOf("fact-lasting"));
  await dsh.send(source, `session:${target}`);
  await shows(card, "Summarizing");
  await dsh.killEngine();
  summary.release();
  await shows(card, "Delivered");

  for (let count = 0; count < 4; count++)
    await dsh.sendAll(source, "agent:codex agent:cursor agent:claude-code");
  await dsh.prompt(source, "One more turn, for the fork to start from.");
  await dsh.stop();
  await shows(page.getByRole("alert"), "Handoffs may be out of date. DSH cannot be reached.");
  await dsh.start();
  await page.goto(dsh.pageUrl);
  await enter(page, "Lasting");
  await shows(card, "Delivered");
  await dsh.prompt(target, "Go on.");
  await shows(card, "Received", "fact-lasting");

  const { sessionId } = await dsh.api("session.fork", { sessionId: source });
  await dsh.api("session.rename", { sessionId, title: "Offshoot" });
  await enter(page, "Offshoot");
  await page.getByText("Sent from the Session that this one was forked from.").first().waitFor();
  assert.equal(await page.getByRole("article").count(), 0);
});

test("a shown capsule and a focus come from the engine, so DSH's log has neither, and forget leaves no copy", async (t) => {
  const source = await dsh.session("Showing", "Hello.");
  const page = await open(t, "Showing");
  model.next("summary", "The vault opens at dawn.");
  const job = await dsh.send(source, "agent:codex --preview --focus the vault's hours", "review");
  await dsh.sideband(source, `show ${job}`);
  await dsh.sideband(source, `status ${job}`);
  await shows(cardTo(page, "Codex"), "The vault opens at dawn.", "Focus: the vault's hours");
  await page.getByRole("button", { name: /^Handoff to Codex.*vault/ }).click();
  await shows(page.getByRole("region", { name: "Capsule text" }), "The vault opens at dawn.");
  await page.getByRole("button", { name: `${job} review` }).click();
  await shows(page.getByRole("region", { name: "sideband", exact: true }), "Focus: the vault's hours");
  assert.doesNotMatch(JSON.stringify(await dsh.events(source)), /vault/);

  await dsh.sideband(source, `cancel ${job}`);
  model.next("summary", { status: 401, error: "no vault for you" });
  const failed = await dsh.send(source, "agent:cursor --focus the vault's key", "failed");
  for (const id of [job, failed]) assert.equal((await dsh.cli("forget", id)).status, 0);
  for (const name of ["Codex", "Cursor"]) await shows(cardTo(page, name), "Its text has been erased.");
  assert.doesNotMatch(await page.locator("body").innerHTML(), /vault/);
});
