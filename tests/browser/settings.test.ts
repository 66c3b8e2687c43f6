/** The settings card. */
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { startDsh } from "../support/dsh.ts";
import { Model } from "../support/model.ts";
import { until } from "../support/wait.ts";
import { assertFocusKept, assertNamed, button, hasFocus, openSettings, shows, startBrowser } from "./page.ts";

const dsh = await startDsh(
  { after },
  { settings: { defaultLastMessages: 7 }, env: { OWN_KEY: "also-made-up" } },
);
const open = await startBrowser({ after }, dsh);
const session = await dsh.session("Setting", "Remember fact-set.");

const openCard = (page) => openSettings(page, dsh);

async function save(card) {
  await button(card, "Save").click();
  await shows(card, "Saved, and in effect.");
  await assertFocusKept(card.page());
}

let sends = 0;
/** The capsule of a new job, which reuses no earlier summary. */
async function nextCapsule() {
  const job = await dsh.send(session, `agent:codex --focus send ${++sends}`, "delivered");
  return (await dsh.cli("show", job)).stdout;
}

test("what is saved takes effect at once, survives a restart, and can be reset", async (t) => {
  const page = await open(t, "Setting");
  let card = await openCard(page);
  await assertNamed(card);
  assert.equal(await card.getByLabel("Default scope").inputValue(), "7");
  const engine = await dsh.enginePid();
  await card.getByLabel("Summarizer").selectOption({ label: "DeepSeek-V4-Pro" });
  await card.getByLabel("Default scope").fill("3");
  await save(card);
  const inForce = /Scope: last 3 visible.*Summarizer: \S+\/deepseek-v4-pro/s;
  assert.match(await nextCapsule(), inForce);
  assert.equal(await dsh.enginePid(), engine);

  await page.goto("about:blank");
  await dsh.restart();
  assert.match(await nextCapsule(), inForce);
  await page.goto(dsh.pageUrl);
  card = await openCard(page);
  assert.equal(await card.getByLabel("Default scope").inputValue(), "3");

  const finished = await dsh.send(session, "agent:cursor", "delivered");
  await dsh.sideband(session, `cancel ${finished}`);
  await card.getByLabel("Keep text for (days)").fill("0");
  await button(card, "Save").click();
  await shows(card.getByRole("alertdialog"), "The text of every finished handoff will be erased now");
  await page.keyboard.press("Enter");
  assert.doesNotMatch(await dsh.sideband(session, `status ${finished}`), /Text: erased/);
  await button(card, "Save").click();
  await button(card, "Save and erase").click();
  await until("retention", async () =>
    /Text: erased/.test(await dsh.sideband(session, `status ${finished}`)),
  );

  await button(card, "Reset").click();
  await shows(card.getByRole("alertdialog"), "All of these settings go back");
  assert.match(await nextCapsule(), inForce);
  await button(card, "Reset").click();
  await shows(card, "Saved, and in effect.");
  assert.equal(await card.getByLabel("Keep text for (days)").inputValue(), "");
  assert.match(await nextCapsule(), /Scope: last 7 visible.*Summarizer: \S+\/deepseek-flash/s);
});

test("a wrong value gets its fix at its field, and a good endpoint gets its key, also after its address changes", async (t) => {
  const card = await openCard(await open(t, "Setting"));
  await card.getByLabel("Summarizer").selectOption({ label: "An OpenAI-compatible endpoint" });
  await card.getByLabel("Model name").fill(" local-model ");
  await card.getByLabel("API key variable").fill("OWN_KEY");
  await card.getByLabel("Endpoint URL").fill("http://127.0.0.1:1/v1");
  for (const [label, wrong, fix] of [
    ["Endpoint URL", "localhost:11434/v1", "Start the address with its scheme: http://localhost:11434/v1"],
    ["Endpoint URL", "http://127.0.0.1:99999/v1", "Enter a web address"],
    ["Endpoint URL", "http://me:secret@127.0.0.1:1/v1", "Take the user name and password out"],
    ["Model name", " ", "Enter the model's name"],
    ["API key variable", "$MY_KEY", "Enter the name alone: MY_KEY"],
    ["API key variable", "sk-made-up", "not the key itself"],
    ["API key variable", "madeupkey1234", "DSH's environment has no such variable"],
    ["Default scope", "2.5", "Enter a whole number from 1 to"],
    ["Keep text for (days)", "-1", "Enter a whole number from 0 to"],
  ]) {
    const field = card.getByLabel(label);
    const right = await field.inputValue();
    await field.fill(wrong);
    await button(card, "Save").click();
    await shows(card.getByRole("alert"), fix);
    assert.equal(
      await card.getByRole("alert").getAttribute("id"),
      await field.getAttribute("aria-describedby"),
    );
    await until(`the focus at ${label}`, () => hasFocus(field));
    await field.fill(right);
  }
  assert.doesNotMatch(dsh.savedSettings(), /local-model/);

  for (const endpoint of [await Model.start(), await Model.start()]) {
    t.after(() => endpoint.close());
    await card.getByLabel("Endpoint URL").fill(endpoint.url);
    await save(card);
    assert.match(await nextCapsule(), /Summarizer: local-model \(endpoint\)/);
    assert.equal(endpoint.requests[0].headers.authorization, "Bearer also-made-up");
  }
});

test("relay shows the doctor's result, and for a host first the change and then writes it", async (t) => {
  const file = join(dsh.folder, ".cursor/mcp.json");
  mkdirSync(join(dsh.folder, ".cursor"));
  const before = JSON.stringify({ mcpServers: { other: { command: "private-command" } } });
  writeFileSync(file, before);
  writeFileSync(join(dsh.folder, ".claude.json"), "{ broken");
  const relay = (await openCard(await open(t, "Setting"))).getByRole("region", { name: "MCP clients" });
  await shows(relay, "Ready to connect", /Sideband \d/);

  await button(relay, "Set up Cursor").click();
  const change = relay.getByRole("region", { name: "Change for Cursor" });
  await shows(change, "SIDEBAND_HOST");
  assert.ok((await change.innerText()).startsWith(file));
  assert.doesNotMatch(await change.innerText(), /private-command/);
  assert.equal(readFileSync(file, "utf8"), before);
  assert.ok(!existsSync(join(dsh.home, "profiles/codex")));
  const meanwhile = JSON.stringify({
    mcpServers: { ...JSON.parse(before).mcpServers, "dsh-relay": { command: "by-hand" } },
  });
  writeFileSync(file, meanwhile);
  await button(relay, "Write this change").click();
  await shows(relay, "Nothing was written: the file has changed since.", /^- +"command"/m);
  assert.equal(readFileSync(file, "utf8"), meanwhile);
  // This edit is to a value that the diff hides.
  writeFileSync(file, meanwhile.replace("by-hand", "again"));
  const planned = relay.page().waitForResponse("**/sideband-setup/plan");
  await button(relay, "Write this change").click();
  await planned;
  await relay.locator("[aria-busy=false]").waitFor();
  assert.match(readFileSync(file, "utf8"), /again/);
  await button(relay, "Write this change").click();
  await shows(relay, "Written. Restart Cursor");
  const { other, ...added } = JSON.parse(readFileSync(file, "utf8")).mcpServers;
  assert.deepEqual([other.command, Object.values(added)[0].env.SIDEBAND_HOST], ["private-command", "cursor"]);

  await button(relay, "Set up Claude Code").click();
  await shows(relay.getByRole("alert"), ".claude.json");
  await button(relay, "Set up Codex").click();
  await shows(relay, ".codex/config.toml");
  await button(relay, "Cancel").click();
  await button(relay, "Set up Cursor").click();
  await shows(relay, "Cursor is already set up.");
  assert.ok(!existsSync(join(dsh.folder, ".codex")));
});

test("a card in a second tab follows a save, and keeps what was typed there", async (t) => {
  const page = await open(t, "Setting");
  const second = await page.context().newPage();
  await second.goto(dsh.pageUrl);
  const [card, other] = [await openCard(page), await openCard(second)];
  await other.getByLabel("Keep text for (days)").fill("90");
  await card.getByLabel("Default scope").fill("21");
  await save(card);
  await until("the other card", async () => (await other.getByLabel("Default scope").inputValue()) === "21");
  assert.equal(await other.getByLabel("Keep text for (days)").inputValue(), "90");
});
