/** The manual's examples, run as they are written, in real DSH. */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, existsSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { prepareDsh, startDsh } from "../support/dsh.ts";
import { ROOT } from "../support/install.ts";
import { capsules } from "../support/model.ts";

const PAGES = globSync(["README*.md", "docs/*.md"], { cwd: ROOT }).map((name) => ({
  name,
  text: readFileSync(join(ROOT, name), "utf8"),
}));
const BLOCKS = PAGES.flatMap(({ name, text }) =>
  Array.from(text.matchAll(/^```(\w*)\n(.*?)^```$/gms), ([, language, code]) => ({ name, language, code })),
);
/** What the manual writes for a job of the reader's, and for the reader's model server. */
const [JOB, ENDPOINT] = ["6e9d", "http://localhost:8080/v1"];
/** tests/agents runs these commands, in Claude Code and Codex. */
const NEEDS_AN_AGENT = /^(setup|doctor|remove)\b|^continue (claude|codex)|(^|\s)(claude|claude-code|codex):/;

const dsh = await startDsh({ after });
cpSync(join(ROOT, "examples"), join(dsh.workspace, "examples"), { recursive: true });
const source = await dsh.session("Checkout timeouts", "Never push to main.");
const target = await dsh.session("DB migration", "Hello.");

/** A job that the verb fits. */
async function jobFor(verb: string): Promise<string> {
  if (verb === "approve" || verb === "retry") return dsh.send(source, `${target} --preview`, "review");
  const job = await dsh.send(source, target, "delivered");
  if (verb === "forget") await dsh.sideband(source, `cancel ${job}`);
  return job;
}

function examples(pattern: RegExp): [string, string][] {
  const found = BLOCKS.flatMap(({ name, code }) =>
    Array.from(code.matchAll(pattern), ([, line]) => [name, line]),
  );
  assert.ok(found.length >= 10);
  return found.filter(([, line]) => !NEEDS_AN_AGENT.test(line));
}

for (const [page, line] of examples(/^\/sideband (.*)$/gm)) {
  test(`${page}: /sideband ${line}`, async () => {
    const [verb] = line.split(" ");
    const job = await jobFor(verb);
    await dsh.sideband(["inbox", "dismiss"].includes(verb) ? target : source, line.replace(JOB, job));
  });
}

for (const [page, line] of examples(/^(?:\$ )?(?:sideband|cargo run -q --) ([a-z].*)$/gm)) {
  test(`${page}: sideband ${line}`, async () => {
    const job = await jobFor(line.split(" ")[0]);
    const command = `"${dsh.binary}" ${line.replace(JOB, job).replace(ENDPOINT, dsh.model.url)}`;
    const { stdout } = await promisify(execFile)("sh", ["-c", command], { cwd: dsh.workspace, env: dsh.env });
    assert.notEqual(stdout.trim(), "");
  });
}

for (const { name, code } of BLOCKS.filter(({ language }) => language === "yaml")) {
  test(`${name}: the settings with ${code.match(/config:\s+(\w+)/)[1]} give a handoff`, async (t) => {
    const own = await prepareDsh(t);
    writeFileSync(join(own.home, "profiles/web/cordis.patch.yml"), code.replace(ENDPOINT, own.model.url));
    await own.start();
    const job = await own.send(await own.session("Source", "Hello."), "new", "delivered");
    assert.match(
      (await own.cli("show", job)).stdout,
      new RegExp(`Summarizer: .*${code.match(/model: (.*)/)[1]}`),
    );
  });
}

test("the sample capsule has the lines of a real one", async () => {
  const reader = await dsh.session("Reader", "Hello.");
  await dsh.send(source, `${reader} --last 16 --focus risks`, "delivered");
  const [real] = capsules(await dsh.prompt(reader, "Go on."));
  const { code } = BLOCKS.find(({ code }) => code.startsWith("[Sideband recalled context]"));
  const labels = (capsule: string) => capsule.split("<sideband_capsule>")[0].replace(/: .*/g, "");
  assert.equal(labels(code), labels(real));
});

test("every setting is in the manual, with its default", () => {
  const schema = JSON.parse(
    readFileSync(join(ROOT, "plugin-bridge/dsh/generated/settings.schema.json"), "utf8"),
  );
  const rows = PAGES.find(({ name }) => name.endsWith("configuration.md")).text.split("\n");
  for (const [key, { default: value }] of Object.entries(schema.properties)) {
    const cells = rows
      .map((row) => row.split(" | "))
      .find(([first, rest]) => rest && first.includes(`\`${key}\``));
    assert.equal(cells?.[1].replace(/[,`]/g, ""), String(value ?? "unset") || "empty", key);
  }
});

test("every link leads to a page and a heading that exist", () => {
  const anchor = (heading: string) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d -]/gu, "")
      .replaceAll(" ", "-");
  for (const { name, text } of PAGES) {
    for (const [link, file, hash] of text.matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const path = file ? join(ROOT, dirname(name), file) : join(ROOT, name);
      assert.ok(existsSync(path), `${name}: ${link}`);
      const headings =
        hash && Array.from(readFileSync(path, "utf8").matchAll(/^#+ (.*)$/gm), ([, it]) => anchor(it));
      assert.ok(!hash || headings.includes(hash), `${name}: ${link}`);
    }
  }
});
