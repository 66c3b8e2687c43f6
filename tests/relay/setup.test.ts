/** Relay setup from DSH and from the command line, and the block that it writes. */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { prepareDsh, startDsh } from "../support/dsh.ts";
import { turnOf } from "../support/model.ts";
import { until } from "../support/wait.ts";
import { logged, Mcp, PERSON, SECRET } from "./client.ts";

const dsh = await prepareDsh({ after });
const configured = join(dsh.folder, "configured.json");
dsh.configure({ relay: { host: "cursor", mcpConfigPath: configured, launcher: "dsh" }, plugins: PERSON });
await dsh.start();

const hash = (text) => createHash("sha256").update(text).digest("hex");
const written = (dsh, path) =>
  logged(dsh)
    .events.filter(({ type, data }) => type === "ConfigWritten" && data.path === path)
    .map(({ data }) => data);

/** Has the model call a tool, and returns the result that the model then reads. */
async function modelCalls(session: string, name: string, args: object, meanwhile = async () => {}) {
  dsh.model.next(turnOf(session), { tool: { name, arguments: args } });
  const earlier = dsh.model.all(turnOf(session)).length;
  await dsh.queue(session, `Call ${name}`);
  await meanwhile();
  const { messages } = await dsh.model.request(turnOf(session), earlier + 2);
  await dsh.idle(session);
  return messages.findLast(({ role }) => role === "tool").text;
}

test("the written block starts with only its own env, in a project that DSH rejects, and runs a task", async (t) => {
  const dsh = await startDsh(t);
  const project = join(dsh.folder, "project");
  await dsh.sideband(await dsh.sessionIn(project, "Project"), "status");
  writeFileSync(join(project, ".env"), "PYTHONPATH=src\n");
  for (const launcher of [[], ["--launcher", "direct"]]) {
    assert.equal((await dsh.cli("relay", "setup", "--host", "claude-code", ...launcher)).status, 0);
    const block = JSON.parse(readFileSync(join(dsh.folder, ".claude.json"), "utf8")).mcpServers["dsh-relay"];
    const direct = launcher.length > 0 || dsh.generation === "current";
    assert.equal(block.args.slice(-2).join(" "), direct ? "mcp" : "--profile codex");
    const mcp = await new Mcp(t, block, project).greet();
    dsh.model.next("turn", "Forty-two.");
    const { state, answer } = await mcp.run({ task: "What is the answer?", workspace: project });
    assert.deepEqual([state, answer], ["succeeded", "Forty-two."]);
    const report = await mcp.call("doctor");
    assert.deepEqual([report.inbox, report.project], ["agent:claude-code", project]);
    assert.equal(await mcp.close(), 0);
  }
});

test("/relay-setup writes the configured file once, records hashes only, and rejects input", async () => {
  const session = await dsh.session("Command");
  const before = `{ "mcpServers": { "other": { "env": { "TOKEN": "${SECRET}" } } } }`;
  writeFileSync(configured, before);
  assert.deepEqual(await dsh.command(session, "/relay-setup now"), {
    kind: "error",
    text: "The /relay-setup command does not accept extra input.",
  });
  for (const line of ["/relay-setup", "/relay-setup  "]) {
    const { kind, text } = await dsh.command(session, line);
    assert.equal(kind, "success");
    assert.ok(
      text.startsWith("DSH Relay is loaded in this Web profile. It does not run the MCP stdio server here."),
    );
  }
  const after = hash(readFileSync(configured));
  assert.deepEqual(written(dsh, configured), [
    { path: configured, before: hash(before), after, host: "cursor", removal: false },
  ]);
  for (const name of ["package.json", "cordis.patch.yml"]) {
    assert.equal(written(dsh, join(dsh.home, "profiles/codex", name)).length, 1);
  }
  assert.ok(!JSON.stringify(logged(dsh)).includes(SECRET));
});

test("relay_doctor reports without the credentials, and the skill names the workflow", async () => {
  const session = await dsh.session("Doctor");
  const report = JSON.parse(await modelCalls(session, "relay_doctor", {}));
  assert.deepEqual(
    [report.ok, report.launcher.direct, report.launcher.exists, report.launcher.shell],
    [true, true, true, false],
  );
  assert.deepEqual(Object.keys(report.credentials), ["path", "exists"]);
  await dsh.queue(session, "/dsh-relay");
  await dsh.model.request(
    (request) => request.session === session && request.text.includes("then `wait_run`"),
  );
});

test("relay_write_mcp_config asks first, except for mcpConfigPath, with no path, or with full access", async () => {
  const [session, path] = [await dsh.session("Tool"), join(dsh.folder, "tool.json")];
  const write = (args, meanwhile?) => modelCalls(session, "relay_write_mcp_config", args, meanwhile);
  const answer = (outcome) => async () => {
    const { text } = await until("an approval", async () => {
      const pending = await dsh.command(session, "/person");
      return pending.kind === "success" && pending;
    });
    assert.ok(text.includes(path) && !existsSync(path));
    await dsh.command(session, `/person ${outcome}`);
  };
  const link = join(dsh.workspace, "innocent.json");
  symlinkSync(path, link);
  assert.match(await write({ host: "cursor", path: link }, answer("rejected")), /rejected/);
  assert.ok(!existsSync(path));
  const { config, ...result } = JSON.parse(await write({ host: "cursor", path }, answer("allowed-once")));
  assert.deepEqual(result, { written: true, path, host: "cursor", serverName: "dsh-relay" });
  assert.deepEqual(JSON.parse(readFileSync(path, "utf8")).mcpServers["dsh-relay"], config);

  assert.equal(JSON.parse(await write({ host: "cursor", path: configured })).written, true);
  assert.equal(JSON.parse(await write({ host: "codex" })).written, false);
  assert.match(await write({ host: "cursor", path: "mcp.json" }), /must be absolute/);
  assert.match(await write({ host: "vim" }), /`codex`, `cursor`, `claude-code`/);
  rmSync(path);
  await dsh.command(session, "/permission danger-full-access");
  assert.equal(JSON.parse(await write({ host: "cursor", path })).written, true);
  assert.equal(written(dsh, path).length, 2);
});

test("with no DSH ever run, the command line previews, writes, diagnoses and removes", async (t) => {
  const dsh = await prepareDsh(t);
  const file = join(dsh.folder, ".codex/config.toml");
  const relay = (...args) => dsh.cli("relay", ...args);
  assert.match((await relay("doctor")).stdout, /No host is set up yet/);
  assert.match(
    (await relay("setup", "--host", "codex", "--dry-run")).stdout,
    /^\+\[mcp_servers\.dsh-relay\]$/m,
  );
  assert.ok(!existsSync(file) && !existsSync(dsh.store));
  assert.equal((await relay("setup", "--host", "vim")).status, 2);

  mkdirSync(join(file, ".."));
  writeFileSync(file, "model = \n");
  const broken = await relay("setup", "--host", "codex");
  assert.deepEqual([broken.status, /left untouched: line 1/.test(broken.stderr)], [1, true]);
  writeFileSync(file, 'model = "m" # mine\n');
  assert.match((await relay("setup", "--host", "Codex")).stdout, /^Wrote .*config\.toml$/m);
  assert.match(
    (await relay("setup", "--host", "codex", "--path=~/.codex/config.toml")).stdout,
    /already has/,
  );
  const stopped = await relay("doctor");
  assert.equal(stopped.status, 0);
  assert.match(stopped.stdout, /Connected\. DSH is not running/);

  assert.match((await relay("remove", "--host", "codex")).stdout, /^Removed/);
  assert.equal(readFileSync(file, "utf8"), 'model = "m" # mine\n');
  assert.match((await relay("remove", "--host", "codex")).stdout, /has no MCP server/);
  assert.deepEqual(
    written(dsh, file).map(({ removal }) => removal),
    [false, true],
  );
});

test("doctor starts the entries that setup wrote, wherever they are, and names a stale path", async () => {
  const path = join(dsh.workspace, ".mcp.json");
  const check = async () => {
    const { status, stdout } = await dsh.cli("relay", "doctor", "--json");
    const { ok, hosts } = JSON.parse(stdout);
    return [status, ok, hosts.find((it) => it.path === path)?.status];
  };
  await dsh.cli("relay", "setup", "--host", "claude-code", "--path", ".mcp.json");
  assert.deepEqual(await check(), [0, true, "connected"]);
  writeFileSync(path, readFileSync(path, "utf8").replace(/"command": "\//, '"command": "/gone/'));
  assert.deepEqual(await check(), [1, false, "stale-path"]);
  await dsh.cli("relay", "remove", "--host", "claude-code", "--path", path);
  assert.deepEqual(await check(), [0, true, undefined]);
});

test("through DSH, a client that names no folder is in the project where it started its server", async (t) => {
  const path = join(dsh.folder, "through-dsh.json");
  assert.equal((await dsh.cli("relay", "setup", "--host", "cursor", "--path", path)).status, 0);
  const block = JSON.parse(readFileSync(path, "utf8")).mcpServers["dsh-relay"];
  assert.deepEqual(block.args.slice(-2), ["--profile", "codex"]);
  const env = { ...block.env, HOME: dsh.folder, DSH_TELEMETRY_DISABLED: "1" };
  const mcp = await new Mcp(t, { ...block, env }, dsh.workspace).greet();
  assert.equal((await mcp.call("doctor")).project, dsh.workspace);
});

test("a setup that waits for a lock holds up nothing, and every file is recorded if it fails or is killed", async (t) => {
  const dsh = await startDsh(t, { relay: { launcher: "dsh" } });
  const session = await dsh.session("Meanwhile");
  const [file, profile] = [join(dsh.folder, ".claude.json"), join(dsh.home, "profiles/codex")];
  const patch = join(profile, "cordis.patch.yml");
  const endings = () =>
    logged(dsh)
      .events.filter(({ type }) => type === "SetupEnded")
      .map(({ data }) => data.complete);
  writeFileSync(file, "{}");
  await dsh.sideband(session, "status");
  for (const [round, mishap] of [() => dsh.killEngine(), () => writeFileSync(file, "{ broken")].entries()) {
    rmSync(profile, { recursive: true, force: true });
    mkdirSync(`${file}.lock`);
    const setup = dsh.cli("relay", "setup", "--host", "claude-code");
    await until("the profile", () => existsSync(patch));
    await dsh.sideband(session, "targets");
    await mishap();
    rmdirSync(`${file}.lock`);
    assert.equal((await setup).status, 1);
    await until("the setup's end", () => endings().length > round);
    assert.equal(written(dsh, patch).length, round + 1);
  }
  assert.deepEqual([endings(), written(dsh, file)], [[false, false], []]);
});

test("many setups that wait for one lock leave the engine free, and one of them writes", async () => {
  const [session, path] = [await dsh.session("Crowd"), join(dsh.folder, "crowd/.claude.json")];
  mkdirSync(`${path}.lock`, { recursive: true });
  const setups = Array.from({ length: 12 }, () =>
    dsh.cli("relay", "setup", "--host", "claude-code", "--path", path),
  );
  const intents = () => logged(dsh).events.filter(({ data }) => data?.files?.some((it) => it.path === path));
  await until("the first setup's intent", () => intents().length > 0);
  await dsh.sideband(session, "targets");
  rmdirSync(`${path}.lock`);
  assert.deepEqual(
    (await Promise.all(setups)).map(({ status }) => status),
    Array(12).fill(0),
  );
  assert.equal(written(dsh, path).length, 1);
});
