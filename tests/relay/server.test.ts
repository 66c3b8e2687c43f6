/** The MCP server's protocol, and how it lives through DSH's comings and goings. */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { prepareDsh } from "../support/dsh.ts";
import { until } from "../support/wait.ts";
import { Mcp, SECRET, server } from "./client.ts";

const stopped = await prepareDsh({ after });

test("with DSH stopped only runs and Sessions are out of reach, until DSH is back", async (t) => {
  const dsh = await prepareDsh(t);
  const mcp = await server(t, dsh, "cursor");
  const { tools } = (await mcp.request("tools/list")).result;
  assert.deepEqual(
    tools.map(({ name }) => name).join(" "),
    "doctor list_targets send_handoff read_inbox handoff_status cancel_handoff recall " +
      "start_run wait_run steer_run cancel_run get_run list_runs",
  );
  assert.ok(tools.every(({ description, inputSchema }) => description && inputSchema.type === "object"));
  assert.doesNotMatch(JSON.stringify(tools), /\$ref|null|"format"/);
  const report = await mcp.call("doctor");
  assert.deepEqual([report.ok, report.dshRunning, report.project], [true, false, dsh.workspace]);
  for (const name of ["list_targets", "read_inbox", "handoff_status", "list_runs"]) await mcp.call(name);
  const needsDsh = async () => {
    const absent = "DSH is not running: start `dsh web`";
    assert.equal(await mcp.refused("start_run", { task: "t", workspace: dsh.workspace }), absent);
    assert.equal(await mcp.refused("send_handoff", { targets: ["A title"], notes: "n" }), absent);
  };
  await needsDsh();

  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    await dsh.start();
    await mcp.ready();
    const { inbox, url } = await mcp.call("doctor");
    assert.deepEqual([inbox, url], ["agent:cursor", dsh.url]);
    await dsh.stop(signal);
    await until("DSH to detach", async () => !(await mcp.call("doctor")).dshRunning);
    await needsDsh();
  }
  assert.equal(await mcp.close(), 0);
  assert.ok(mcp.frames.every(({ jsonrpc }) => jsonrpc === "2.0"));
});

test("a request that cannot be read gets an answer, and the server goes on", async (t) => {
  const mcp = await server(t, stopped, "codex");
  const call = (args: string) => (id) =>
    `{"method":"tools/call","params":{"name":"doctor","arguments":${args}},"jsonrpc":"2.0","id":${id}}`;
  assert.equal(
    (await mcp.raw(call('{"cut":"\\ud83d","whole":"\\\\ud83d\\ud83d\\ude00"}'))).result.isError,
    false,
  );
  const deep = await mcp.raw(call(`{"a":${"[".repeat(5000)}${"]".repeat(5000)}}`));
  assert.match(deep.error.message, /recursion limit/);
  const large = await mcp.raw(call(`{"a":"${"x".repeat(17 << 20)}"}`));
  assert.match(large.error.message, /over the limit of 16 MB/);
  assert.equal((await mcp.request("no/such")).error.code, -32601);
  assert.match((await mcp.request("tools/call", { name: "nope" })).error.message, /unknown tool "nope"/);
  mcp.child.stdin.write("not json\r\n\r\n");
  await mcp.call("doctor");
  assert.equal(mcp.frames.at(-2).error.code, -32700);
});

test("a wrong argument is named, and its value is neither leaked nor repeated at length", async (t) => {
  const mcp = await server(t, stopped, "codex");
  assert.match(await mcp.refused("start_run", { task: "t" }), /missing field `workspace`/);
  assert.match(
    await mcp.refused("start_run", { task: "t", workspace: "/", permision: "x" }),
    /permision.*`permission`/,
  );
  assert.match(await mcp.refused("wait_run", { runId: "r", timeoutMs: -1 }), /timeoutMs/);
  assert.match(await mcp.refused("send_handoff", { targets: ["a"] }), /give `notes`, `messages` or both/);
  const text = await mcp.refused("start_run", {
    task: "t",
    workspace: "/",
    permission: `${SECRET} ${"x ".repeat(9999)}`,
  });
  assert.ok(text.includes("permission") && !text.includes(SECRET) && text.length < 500, text);
});

test("it ends cleanly on a signal, and answers what was piped in before the end of its input", async (t) => {
  for (const signal of ["SIGINT", "SIGTERM"]) {
    const mcp = await server(t, stopped, "codex");
    mcp.child.kill(signal);
    assert.deepEqual(await mcp.exited, [0, null]);
  }
  const mcp = await server(t, stopped, "codex");
  const [report, status] = await Promise.all([mcp.call("doctor"), mcp.close()]);
  assert.deepEqual([report.dshRunning, status], [false, 0]);
  const block = { command: stopped.binary, args: ["mcp"], env: { DSH_HOME: stopped.home } };
  assert.equal(await new Mcp(t, block, stopped.folder).close(), 0);
});
