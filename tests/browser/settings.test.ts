/** The settings card. */
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { startDsh } from "../support/dsh.ts";
import { Model } from "../support/model.ts";
import { until } from "../support/wait.ts";
import { assertNamed, button, enter, shows, startBrowser, tabTo } from "./page.ts";

const dsh = await startDsh(
  { after },
  { settings: { defaultLastMessages: 7 }, env: { OWN_KEY: "also-made-up" } },
);
const open = await startBrowser({ after }, dsh);
const session = await dsh.session("Setting", "Remember fact-set.");

async function openCard(page) {
  await button(page, "Settings").click();
  await button(page.getByRole("dialog"), "Plugins").click();
  const card = page.getByRole("listitem", { name: "Sideband" });
  await tabTo(card.getByRole("button", { name: /^Sideband/ }));
  await page.keyboard.press("Enter");
  await shows(card, "Summarizer");
  return card;
}

async function save(card) {
  await button(card, "Save").click();
  await shows(card, "Saved, and in effect.");
}

let sends = 0;
/** The capsule of a new job, which reuses no earlier summary. */
async function nextCapsule() {
  const job = await dsh.send(session, `agent:codex --focus send ${++sends}`, "delivered");
  return dsh.sideband(session, `show ${job}`);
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
  await page.goto(dsh.url);
  await enter(page, "Setting");
  card = await openCard(page);
  assert.equal(await card.getByLabel("Default scope").inputValue(), "3");

  const finished = await dsh.send(session, "agent:cursor", "delivered");
  await dsh.sideband(session, `cancel ${finished}`);
  await card.getByLabel("Keep text for (days)").fill("0");
  await save(card);
  await until("retention", async () =>
    /Text: erased/.test(await dsh.sideband(session, `status ${finished}`)),
  );

  await button(card, "Reset").click();
  await button(card, "Reset").waitFor({ state: "hidden" });
  assert.equal(await card.getByLabel("Keep text for (days)").inputValue(), "");
  assert.match(await nextCapsule(), /Scope: last 7 visible.*Summarizer: \S+\/deepseek-v4-flash/s);
});

test("a bad endpoint is not saved, and a good one gets its key, also after its address changes", async (t) => {
  const card = await openCard(await open(t, "Setting"));
  await card.getByLabel("Summarizer").selectOption({ label: "An OpenAI-compatible endpoint" });
  await card.getByLabel("Model name").fill(" local-model ");
  await card.getByLabel("API key variable").fill("OWN_KEY");
  // The schema lets this one through; only the engine knows that the port is out of range.
  await card.getByLabel("Endpoint URL").fill("http://127.0.0.1:99999/v1");
  await card.locator("form").evaluate((form) => form.setAttribute("novalidate", ""));
  await button(card, "Save").click();
  await shows(card.getByRole("alert"), /^Not saved: .*endpoint/);
  assert.doesNotMatch(readFileSync(join(dsh.home, "settings.yaml"), "utf8"), /local-model/);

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
  await shows(relay, "Ready to connect", `Node ${process.version}`);

  await button(relay, "Set up Cursor").click();
  const change = relay.getByRole("region", { name: "Change for Cursor" });
  await shows(change, "SIDEBAND_HOST");
  assert.ok((await change.innerText()).startsWith(file));
  assert.doesNotMatch(await change.innerText(), /private-command/);
  assert.equal(readFileSync(file, "utf8"), before);
  assert.ok(!existsSync(join(dsh.home, "profiles/codex")));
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
