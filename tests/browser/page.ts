/** DSH's page in the Chromium on PATH. A test fails if its page logs an error or reaches for another host. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chromium, type Locator, type Page } from "playwright-core";
import type { Dsh } from "../support/dsh.ts";
import { cleanEnvironment } from "../support/install.ts";
import { until } from "../support/wait.ts";

const AN_ID = /sb-[0-9a-f]{8}|session[-:][0-9a-f]{8}|(room|agent):\w/;

/** Returns the function that opens a page, and in it the Session with a title. */
export async function startBrowser(hooks, dsh: Dsh) {
  const browser = await chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    env: cleanEnvironment(dsh.folder),
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  hooks.after(() => browser.close());
  let greeted = false;

  return async function open(t, title: string, { expected = /$^/, ...options } = {}): Promise<Page> {
    const context = await browser.newContext({
      locale: "en-US",
      viewport: { width: 1200, height: 800 },
      ...options,
    });
    const page = await context.newPage();
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.stack));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("request", (request) => {
      if (!/^(http:\/\/127\.0\.0\.1:|data:|blob:)/.test(request.url()))
        errors.push(`fetched ${request.url()}`);
    });
    t.after(async () => {
      await context.close();
      assert.deepEqual(
        errors.filter((error) => !expected.test(error)),
        [],
      );
    });
    await page.goto(dsh.pageUrl);
    // DSH shows its notice once per home.
    if (!greeted) await page.getByRole("button", { name: /^(Continue|继续)$/ }).click();
    greeted = true;
    await enter(page, title);
    return page;
  };
}

/** Opens a Session from the sidebar. */
export async function enter(page: Page, title: string): Promise<void> {
  const row = page
    .getByRole("treeitem")
    .filter({ has: page.getByText(title, { exact: true }) })
    .last();
  const folded = page.getByRole("treeitem", { expanded: false });
  const more = page.getByRole("button", { name: /^Show \d+ more|^展开其余/ });
  await until(`${title} in the sidebar`, async () => {
    if (await row.isVisible()) return true;
    // Not `click`, which would wait in vain if DSH has unfolded the group by itself meanwhile.
    await folded.or(more).evaluateAll(([first]) => first?.click());
  });
  await row.click();
  await page.locator("header").getByText(title, { exact: true }).first().waitFor();
}

export const button = (within: Page | Locator, name: string) =>
  within.getByRole("button", { name, exact: true });

export const cardTo = (page: Page, title: string) =>
  page.getByRole("article", { name: `Handoff to ${title}` }).last();

export const inboxOf = (page: Page) => page.getByRole("region", { name: "Sideband inbox" });

/** Waits until the element's visible text holds each of `texts`. */
export async function shows(element: Locator, ...texts: (string | RegExp)[]): Promise<void> {
  let seen = "";
  await until(
    () => `${texts.join(" and ")} in:\n${seen}`,
    async () => {
      seen = await element.innerText();
      return texts.every((text) => (typeof text === "string" ? seen.includes(text) : text.test(seen)));
    },
  );
}

export async function assertNoIds(page: Page, part = page.locator("body")): Promise<void> {
  assert.doesNotMatch((await part.allInnerTexts()).join("\n"), AN_ID);
}

/** Every control inside has an accessible name. */
export async function assertNamed(element: Locator): Promise<void> {
  const nameless = /^\s*- (button|checkbox|radio|textbox|spinbutton|combobox|progressbar|dialog)(?! ")/m;
  assert.doesNotMatch(await element.ariaSnapshot(), nameless);
}

/** Presses Tab until the element has the focus. */
export async function tabTo(element: Locator): Promise<void> {
  for (let presses = 0; presses < 80; presses++) {
    if (await hasFocus(element)) return;
    await element.page().keyboard.press("Tab");
  }
  assert.fail(`Tab never reaches ${element}`);
}

export const hasFocus = (element: Locator) => element.evaluate((it) => it === document.activeElement);

/** The focus is somewhere that the keyboard can go on from. */
export async function assertFocusKept(page: Page): Promise<void> {
  await until("the focus to be off the body", () =>
    page.evaluate(() => document.activeElement !== document.body),
  );
}

export const composerOf = (page: Page) => page.locator("textarea, [contenteditable=true]").first();

/** Opens the list of the bare command. */
export async function openPicker(page: Page): Promise<Locator> {
  await composerOf(page).pressSequentially("/sideband");
  await page.getByRole("option", { name: /sideband/ }).waitFor();
  await page.keyboard.press("Enter");
  const list = page.getByRole("listbox", { name: "/sideband matches" });
  await list.getByRole("option").first().waitFor();
  return list;
}

/** Opens the form, and ticks the targets whose names start so. */
export async function openForm(page: Page, ...targets: string[]): Promise<Locator> {
  await button(page, "Hand off").click();
  const form = page.getByRole("dialog", { name: "Hand off this conversation" });
  await form.getByRole("checkbox", { name: /^New Session/ }).waitFor();
  for (const name of targets) await form.getByRole("checkbox", { name: new RegExp(`^${name}`) }).check();
  return form;
}

export async function openSettings(page: Page, dsh: Dsh): Promise<Locator> {
  if (dsh.generation === "rc8") {
    await page.getByRole("button", { name: /^(Settings|设置)$/ }).click();
    await page
      .getByRole("dialog")
      .getByRole("button", { name: /^(Plugins|插件)$/ })
      .click();
    await page.getByRole("listitem", { name: "Sideband" }).getByRole("button").click();
  } else {
    await page
      .getByRole("navigation")
      .getByRole("button", { name: /^(Plugins|插件)$/ })
      .click();
    await page.getByRole("button", { name: /^(View|查看).*sideband/i }).click();
  }
  const card = page.getByRole("region", { name: /^Sideband (settings|设置)$/ });
  await card.getByRole("combobox").first().waitFor();
  return card;
}

/** The plugin carries out the page's next request for `method`, and its reply never arrives. */
export async function loseReply(page: Page, method: string): Promise<void> {
  const lose = async (route): Promise<void> => {
    await route.fetch();
    await route.abort();
  };
  await page.route(`**/sideband*/${method}`, lose, { times: 1 });
}
