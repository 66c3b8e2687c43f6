/** `sideband setup`, `doctor` and `remove`, against the real Claude Code and Codex. */
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { HOSTS, type Machine, startMachine } from "./support/machine.ts";

const LIMIT = { timeout: 240_000 };
const USERS_HOOKS =
  '{\r\n\t"hooks": {\r\n\t\t"UserPromptSubmit": [\r\n\t\t\t{ "hooks": [{ "type": "command", "command": "true" }] }\r\n\t\t]\r\n\t}\r\n}';

/** Every file under `folder`, with its text. */
function contents(folder: string) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const paths = entries.map((entry) => join(entry.parentPath, entry.name)).sort();
  return paths.map((path) => [path, statSync(path).isFile() && readFileSync(path, "utf8")]);
}

/** What a user reads, without this machine's paths and the versions. */
const plain = (machine: Machine, text: string) =>
  text.replaceAll(machine.home, "~").replace(/\d+\.\d+\.\d+/g, "N");

async function doctor(machine: Machine) {
  const { status, stdout } = await machine.run("sideband", ["doctor"]);
  return { status, text: plain(machine, stdout) };
}

test("after setup a handoff arrives in both hosts, and remove restores the files", LIMIT, async (t) => {
  const machine = await startMachine(t);
  const [hooks, config] = ["hooks.json", "config.toml"].map((name) => join(machine.folders.codex, name));
  writeFileSync(hooks, USERS_HOOKS);
  await machine.trustCodexHooks();
  const usersConfig = readFileSync(config, "utf8");

  const done = plain(machine, await machine.sideband("setup"));
  assert.equal(
    done,
    `Created ~/.dsh/sideband/bin/sideband: the program
Created ~/.claude/skills/sideband/.claude-plugin/plugin.json: the plugin
Created ~/.claude/skills/sideband/hooks/hooks.json: the plugin
Created ~/.claude/skills/sideband/hooks/register.ts: the plugin
Created ~/.claude/skills/sideband/hooks/api.ts: the plugin
Created ~/.claude/skills/sideband/hooks/installation.ts: the plugin
Created ~/.claude/skills/sideband/.mcp.json: the plugin
Changed ~/.codex/hooks.json: the hooks for Stop and UserPromptSubmit
Changed ~/.codex/config.toml: the MCP server sideband

Restart Claude Code and Codex, so that open conversations load Sideband.
Codex runs a hook only once you have approved it. Start \`codex\`, and trust Sideband's hooks when it asks, or under \`/hooks\`.
\`sideband doctor\` tries each part.
`,
  );
  assert.match(await machine.sideband("setup"), /^Sideband is already set up in Claude Code and Codex\.\n/);
  assert.equal((await machine.sideband("export")).match(/"ConfigWritten"/g).length, 9);

  assert.deepEqual(await doctor(machine), {
    status: 1,
    text: `ok    Program: ~/.dsh/sideband/bin/sideband runs, and is version N.
ok    PATH: \`sideband\` is on it.
ok    Claude Code hook: Claude Code N loads the plugin.
ok    Claude Code tools: The MCP server starts, and the engine answers.
FAULT Codex hook: Codex skips Sideband's hooks until you trust them.
      Fix: Start \`codex\`, and trust Sideband's hooks when it asks, or under \`/hooks\`.
ok    Codex tools: The MCP server starts, and the engine answers.
`,
  });
  const claude = await machine.turn("claude-code", "Keep fact-tern.");
  const refused = await machine.run("sideband", ["continue", "codex", "--from", claude.address]);
  assert.equal(refused.status, 1);
  assert.match(
    refused.stderr,
    /would not get the capsule: Codex skips Sideband's hooks until you trust them\./,
  );

  // An upgrade replaces the program, and leaves the approval.
  await machine.trustCodexHooks();
  const program = join(machine.store, "bin/sideband");
  rmSync(program);
  writeFileSync(program, "#!/bin/sh\necho sideband 0.1.0\n", { mode: 0o755 });
  assert.match(plain(machine, await machine.sideband("setup")), /^Changed ~\/\S+: the program\n\n/);
  assert.equal((await doctor(machine)).status, 0);

  const codex = await machine.turn("codex", "Keep fact-wren.");
  const turns = { "claude-code": claude, codex };
  for (const host of HOSTS) {
    const [source, fact] = host === "codex" ? [claude, "fact-tern"] : [codex, "fact-wren"];
    await machine.sideband("send", "--from", source.address, "--to", turns[host].address);
    const { request } = await machine.turn(host, "Go on.", { resume: turns[host].id });
    assert.equal(request.text.match(new RegExp(`^- ${fact}$`, "gm"))?.length, 1, host);
  }
  await machine.sideband("continue", "codex", "--from", claude.address);
  const servers = await machine.run("claude", ["mcp", "list"]);
  assert.match(servers.stdout, /^plugin:sideband:sideband: .*Connected$/m);
  assert.match((await machine.run("codex", ["mcp", "list"])).stdout, /^sideband .* enabled/m);

  await machine.sideband("remove");
  assert.equal(readFileSync(hooks, "utf8"), USERS_HOOKS);
  assert.equal(readFileSync(config, "utf8"), usersConfig);
  assert.deepEqual([join(machine.folders["claude-code"], "skills/sideband"), program].filter(existsSync), []);
  assert.equal(await machine.sideband("remove"), "There is nothing to remove.\n");
});

test("a dry run and a refusal write nothing", LIMIT, async (t) => {
  const machine = await startMachine(t);
  const before = contents(machine.home);
  assert.match(
    await machine.sideband("setup", "--dry-run"),
    /^(Would .*\n){9}Dry run: nothing was written\.\n$/,
  );
  assert.match((await doctor(machine)).text, /^FAULT Setup: .*\n +Fix: Run `sideband setup`\.\n$/);
  assert.deepEqual(contents(machine.home), before);

  const obstacles = [
    [".codex/hooks.json", '{"hooks": ', /hooks\.json was left untouched: line 1: not valid JSON/],
    [".claude/skills/sideband/SKILL.md", "Mine.", /sideband was left untouched: setup did not make it/],
  ] as const;
  mkdirSync(join(machine.home, ".claude/skills/sideband"), { recursive: true });
  for (const [name, text, complaint] of obstacles) {
    writeFileSync(join(machine.home, name), text);
    const untouched = contents(machine.home);
    const { status, stderr } = await machine.run("sideband", ["setup"]);
    assert.equal(status, 1);
    assert.match(stderr, complaint);
    assert.deepEqual(contents(machine.home), untouched);
  }
});

test("the doctor names each way in which a hook is off, in a store with an odd path", LIMIT, async (t) => {
  const machine = await startMachine(t);
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code would expand it.
  const store = join(machine.home, "it's ${HOME} 库");
  Object.assign(machine.env, { SIDEBAND_HOME: store });
  await machine.sideband("setup", "claude", "codex");
  await machine.trustCodexHooks();
  delete machine.env.SIDEBAND_HOME;
  const copy = join(store, "bin/sideband");
  const faults = async () => {
    const { checks } = JSON.parse((await machine.run(copy, ["--json", "doctor"])).stdout);
    return checks.filter(({ verdict }) => verdict === "fault").map(({ message }) => plain(machine, message));
  };

  await machine.run("claude", ["plugin", "disable", "sideband@skills-dir"]);
  await machine.run("codex", ["features", "disable", "hooks"]);
  assert.deepEqual(await faults(), ["The plugin is switched off.", "Hooks are switched off in Codex."]);

  await machine.run("codex", ["features", "enable", "hooks"]);
  writeFileSync(join(machine.folders["claude-code"], "settings.json"), '{"disableAllHooks": true}');
  assert.deepEqual(await faults(), ["`disableAllHooks` in ~/.claude/settings.json turns the plugin off."]);
  await machine.run(copy, ["stop"]);
});
