/** A short pass over all that differs between generations of DSH's page. It runs on each of them. */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { prepareDsh, testPlugins } from "../support/dsh.ts";
import { hire } from "./hire.ts";
import {
  button,
  cardTo,
  composerOf,
  enter,
  inboxOf,
  openForm,
  openPicker,
  openSettings,
  shows,
  startBrowser,
} from "./page.ts";

const dsh = await prepareDsh({ after });
const hasRooms = dsh.generation === "rc8";
if (hasRooms) dsh.configure({ plugins: testPlugins("rooms") });
await dsh.start();
const open = await startBrowser({ after }, dsh);

test("every part has its place: picker, rows, inbox, received row, tab and settings", async (t) => {
  const source = await dsh.session("Giving", "Remember fact-given.");
  await dsh.session("Taking", "Hello.");
  const page = await open(t, "Giving");
  await (await openPicker(page)).getByRole("option", { name: /^Taking/ }).click();
  await shows(cardTo(page, "Taking"), "Delivered");
  assert.ok(await button(page, "Hand off").locator("svg").isVisible());
  const job = (await dsh.sideband(source, "status")).split(" ")[0];
  await dsh.sideband(source, `show ${job}`);
  await page.getByRole("button", { name: /^Handoff to Taking/ }).click();
  await shows(page.getByRole("region", { name: "Capsule text" }), "fact-given");

  await button(cardTo(page, "Taking"), "Open Taking").click();
  await button(inboxOf(page), "Run now").click();
  await page.getByRole("button", { name: /^Handoff from Giving.*fact-given/ }).click();
  await shows(page.getByRole("region", { name: "Capsule text" }), "fact-given");
  if (dsh.generation === "rc8") {
    // There our row stands in front of DSH's own, which must still draw all other context.
    await page
      .getByRole("button", { name: /^Context injection/ })
      .first()
      .click();
    await page.locator("[data-context-injection-body]").waitFor();
  }
  await page.getByRole("tab", { name: "Handoffs" }).click();
  await shows(page.getByRole("region", { name: "Received" }), "Giving");

  const card = await openSettings(page, dsh);
  await card.getByLabel("Default scope").fill("5");
  await button(card, "Save").click();
  await shows(card, "Saved, and in effect.", "MCP clients");
  assert.match(await dsh.sideband(source, "help"), /default: 5/);
});

test("Escape ends an IME's composition, and only then closes the form", async (t) => {
  await dsh.session("Composing", "Hello.");
  const page = await open(t, "Composing");
  const form = await openForm(page);
  const filter = form.getByRole("textbox", { name: "Filter targets" });
  await filter.dispatchEvent("keydown", { key: "Escape", isComposing: true });
  await filter.fill("codex");
  await shows(form, "Codex");
  await page.keyboard.press("Escape");
  await form.waitFor({ state: "hidden" });
});

test(hasRooms ? "the form sends to a Room" : "the page offers no Rooms", async (t) => {
  const source = await dsh.session("Leading", "Remember fact-crew.");
  const page = await open(t, "Leading");
  if (!hasRooms) {
    await composerOf(page).pressSequentially("/sideband");
    await page.getByRole("option", { name: /sideband/ }).waitFor();
    assert.doesNotMatch(await page.locator("body").innerText(), /\brooms?\b/i);
    assert.doesNotMatch(await (await openForm(page)).innerText(), /\brooms?\b/i);
    return;
  }
  const member = await hire(dsh, source, "Ben");
  const { room } = JSON.parse((await dsh.command(source, "/room create --name Crew")).text);
  const form = await openForm(page, "Crew");
  await button(form, "Hand off").click();
  await shows(form.getByRole("alert"), /^Crew has no members\.$/);
  await dsh.command(source, `/room attach ${room.id} --session ${member} --name Ben`);
  await button(form, "Hand off").click();
  await shows(cardTo(page, "Crew"), /Ben: (delivered|received)/);
});

test("where DSH lacks a service, a module, a component or a call, its page works and has none of ours", async (t) => {
  await dsh.session("Unknown", "Hello, stranger.");
  const page = await open(t, "Unknown", { expected: /this DSH's page lacks|decorateRetired/ });
  // For the plugin, a name that it has wrong is a name that DSH has changed.
  for (const name of ['"commandUi', "dsh-client-ui-primitives", "DisclosureRow", "commandUi.decorate"]) {
    let renamed = false;
    await page.route(/dsh-sideband-relay\/client\.js/, async (route) => {
      const response = await route.fetch();
      const body = (await response.text()).replace(
        /id: "dsh-sideband-relay".*?module\.exports; \} \}\);/s,
        (ours) => {
          renamed = ours.includes(name);
          return ours.replaceAll(name, `${name}Retired`);
        },
      );
      await route.fulfill({ response, body });
    });
    await page.reload();
    await enter(page, "Unknown");
    await page.getByText("Hello, stranger.").first().waitFor();
    assert.ok(renamed, name);
    assert.equal(
      await button(page, "Hand off")
        .or(page.getByRole("tab", { name: "Handoffs" }))
        .count(),
      0,
      name,
    );
    await page.unrouteAll();
  }
});
