/**
 * The makers' own command lines read what setup wrote, and connect. No login is needed, and all that they
 * would send goes to a server on loopback. To opt in:
 *
 *     npm install --prefix DIR @openai/codex @anthropic-ai/claude-code
 *     SIDEBAND_TEST_HOSTS=DIR/node_modules/.bin node tests/relay/hosts.test.ts
 */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { startDsh } from "../support/dsh.ts";
import { capsules } from "../support/model.ts";
import { Lines } from "./client.ts";

const HOSTS = process.env.SIDEBAND_TEST_HOSTS;
const skip = !HOSTS && "set SIDEBAND_TEST_HOSTS to a folder that holds the codex and claude commands";

async function prepare(t) {
  const dsh = await startDsh(t);
  const session = await dsh.session("Target");
  await dsh.sideband(session, "status");
  writeFileSync(join(dsh.workspace, ".env"), "PYTHONPATH=src\n");
  const sink = createServer((_, response) => response.writeHead(404).end());
  await once(sink.listen(0, "127.0.0.1"), "listening");
  t.after(() => sink.close().closeAllConnections());
  const url = `http://127.0.0.1:${sink.address().port}`;
  const env = {
    PATH: dsh.env.PATH,
    HOME: dsh.folder,
    ...{ ANTHROPIC_BASE_URL: url, OPENAI_BASE_URL: url, HTTP_PROXY: url, HTTPS_PROXY: url },
    ...{ DISABLE_TELEMETRY: "1", DISABLE_AUTOUPDATER: "1", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
    DSH_TELEMETRY_DISABLED: "1",
  };
  return { dsh, session, url, env };
}

for (const launcher of ["dsh", "direct"]) {
  test(`Codex connects through ${launcher}, and its tool call puts a capsule into a Session`, {
    skip,
  }, async (t) => {
    const { dsh, session, url, env } = await prepare(t);
    mkdirSync(join(dsh.folder, ".codex"));
    const own = `chatgpt_base_url = "${url}"\nanalytics.enabled = false\ncheck_for_update_on_startup = false\n`;
    const quiet = '[mcp_servers.dsh-relay.env]\nDSH_TELEMETRY_DISABLED = "1"\n';
    writeFileSync(join(dsh.folder, ".codex/config.toml"), own + quiet);
    assert.equal((await dsh.cli("relay", "setup", "--host", "codex", "--launcher", launcher)).status, 0);

    const codex = new Lines(
      t,
      { command: resolve(HOSTS, "codex"), args: ["app-server"], env },
      dsh.workspace,
    );
    const ask = async (method, params) => {
      const { result, error } = await codex.request(method, params);
      assert.ok(result, `${method}: ${JSON.stringify(error)}`);
      return result;
    };
    await ask("initialize", { clientInfo: { name: "sideband-test", version: "1" } });
    codex.notify("initialized");
    const [status] = (await ask("mcpServerStatus/list", {})).data;
    assert.equal(Object.keys(status.tools).length, 12, JSON.stringify(status));
    const { thread } = await ask("thread/start", { cwd: dsh.workspace });
    const call = async (tool, args) =>
      (await ask("mcpServer/tool/call", { threadId: thread.id, server: "dsh-relay", tool, arguments: args }))
        .structuredContent;

    const [{ id }] = (await call("send_handoff", { targets: ["Target"], notes: "Codex says port 8443." }))
      .jobs;
    await dsh.reaches(id, "delivered");
    const [capsule] = capsules(await dsh.prompt(session, "What of fact-codex?"));
    assert.match(capsule, /^Source Session: agent:codex$[\s\S]*Codex says port 8443\./m);
    const back = await dsh.send(session, "agent:codex", "delivered");
    assert.match((await call("read_inbox", {})).capsules[0].text, /fact-codex/);
    await dsh.reaches(back, "received");
    await codex.close();
  });

  test(`Claude Code connects through ${launcher}`, { skip }, async (t) => {
    const { dsh, env } = await prepare(t);
    const projects = { [dsh.workspace]: { hasTrustDialogAccepted: true } };
    writeFileSync(join(dsh.folder, ".claude.json"), JSON.stringify({ projects }));
    assert.equal(
      (await dsh.cli("relay", "setup", "--host", "claude-code", "--launcher", launcher)).status,
      0,
    );
    const listing = promisify(execFile)(resolve(HOSTS, "claude"), ["mcp", "list"], {
      env,
      cwd: dsh.workspace,
    });
    listing.child.stdin.end();
    assert.match((await listing).stdout, /^dsh-relay: .* Connected$/m);
  });
}
