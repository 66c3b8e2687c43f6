/**
 * The makers' own command lines read what setup wrote, and connect. No login is needed, and all that they
 * would send goes to a server on loopback.
 */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import { PROGRAMS } from "../agents/support/machine.ts";
import { startDsh } from "../support/dsh.ts";
import { capsules } from "../support/model.ts";
import { Lines } from "./client.ts";

const notFound = (_, response) => response.writeHead(404).end();

/** Anthropic's messages API: one call of `tool` once it is on offer, and else a word. */
function modelThatCalls(tool: string, input: object) {
  let called = false;
  return async (request, response) => {
    if (!/\/v1\/messages(\?|$)/.test(request.url)) return notFound(request, response);
    const { model, tools = [] } = await json(request);
    const calls = !called && tools.some(({ name }) => name === tool);
    called ||= calls;
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [content_block, delta] = calls
      ? [
          { type: "tool_use", id: "call", name: tool, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: "Done." },
        ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const [type, data] of Object.entries({
      message_start: { message: { id: crypto.randomUUID(), role: "assistant", model, content: [], usage } },
      content_block_start: { index: 0, content_block },
      content_block_delta: { index: 0, delta },
      content_block_stop: { index: 0 },
      message_delta: { delta: { stop_reason: calls ? "tool_use" : "end_turn" }, usage },
      message_stop: {},
    })) {
      response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
    }
    response.end();
  };
}

async function prepare(t, launcher: string, serve = notFound) {
  const dsh = await startDsh(t);
  const session = await dsh.session("Target");
  await dsh.sideband(session, "status");
  // DSH's single executable cannot be made to leave a project whose `.env` it rejects.
  if (launcher === "direct" || dsh.generation === "rc8")
    writeFileSync(join(dsh.workspace, ".env"), "PYTHONPATH=src\n");
  const sink = createServer(serve);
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
  test(`Codex connects through ${launcher}, and its tool call puts a capsule into a Session`, async (t) => {
    const { dsh, session, url, env } = await prepare(t, launcher);
    mkdirSync(join(dsh.folder, ".codex"));
    const own = `chatgpt_base_url = "${url}"\nanalytics.enabled = false\ncheck_for_update_on_startup = false\n`;
    const quiet = '[mcp_servers.dsh-relay.env]\nDSH_TELEMETRY_DISABLED = "1"\n';
    // Codex then starts the server elsewhere, and only its calls name the project.
    const elsewhere = launcher === "direct" ? '[mcp_servers.dsh-relay]\ncwd = "/"\n' : "";
    writeFileSync(join(dsh.folder, ".codex/config.toml"), own + elsewhere + quiet);
    assert.equal((await dsh.cli("relay", "setup", "--host", "codex", "--launcher", launcher)).status, 0);

    const codex = new Lines(
      t,
      { command: join(PROGRAMS, "codex"), args: ["app-server"], env },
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
    assert.equal(Object.keys(status.tools).length, 13, JSON.stringify(status));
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

  test(`Claude Code connects through ${launcher}, and its tool call does the same`, async (t) => {
    const tool = "mcp__dsh-relay__send_handoff";
    const model = modelThatCalls(tool, { targets: ["Target"], notes: "Claude says port 8443." });
    const { dsh, session, env } = await prepare(t, launcher, model);
    const projects = { [dsh.workspace]: { hasTrustDialogAccepted: true } };
    writeFileSync(join(dsh.folder, ".claude.json"), JSON.stringify({ projects }));
    assert.equal(
      (await dsh.cli("relay", "setup", "--host", "claude-code", "--launcher", launcher)).status,
      0,
    );
    const claude = async (...args) => {
      const scripted = {
        ...env,
        ANTHROPIC_API_KEY: "made-up",
        ENABLE_TOOL_SEARCH: "false",
        NO_PROXY: "127.0.0.1",
      };
      const running = promisify(execFile)(join(PROGRAMS, "claude"), args, {
        env: scripted,
        cwd: dsh.workspace,
      });
      running.child.stdin.end();
      return (await running).stdout;
    };
    assert.match(await claude("mcp", "list"), /^dsh-relay: .* Connected$/m);

    await claude("-p", "Hand off.", "--allowedTools", tool);
    const [{ id }] = JSON.parse((await dsh.cli("status", "--json")).stdout);
    await dsh.reaches(id, "delivered");
    const [capsule] = capsules(await dsh.prompt(session, "Go on"));
    assert.match(capsule, /^Source Session: agent:claude-code$[\s\S]*Claude says port 8443\./m);
  });
}
