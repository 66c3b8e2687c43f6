/** Mail from a Session to `agent:<name>` stays in one project. */
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Mcp } from "../relay/client.ts";
import { startDsh } from "../support/dsh.ts";

test("agent:<name> reaches a client in the Session's project, and agent:<name>@DIR one in that", async (t) => {
  const dsh = await startDsh(t);
  const [subfolder, elsewhere] = [join(dsh.workspace, "src"), join(dsh.folder, "elsewhere")];
  for (const folder of [join(dsh.workspace, ".git"), subfolder, elsewhere]) mkdirSync(folder);
  const source = await dsh.session("Source", "We settled on fact-postgres.");
  // DSH knows the other project too, so only the address keeps the mail from it.
  await dsh.sessionIn(elsewhere, "Elsewhere");
  const command = { command: dsh.binary, args: ["mcp"], env: { ...dsh.env, SIDEBAND_HOST: "claude-code" } };
  const [near, far] = [
    await new Mcp(t, command, subfolder).greet(),
    await new Mcp(t, command, elsewhere).greet(),
  ];
  const read = async (client) => (await client.call("read_inbox")).capsules.map(({ job }) => job);

  const own = await dsh.send(source, "agent:claude-code", "delivered");
  assert.deepEqual(await read(far), []);
  const aimed = await dsh.send(source, `agent:claude-code@${elsewhere}`, "delivered");
  assert.deepEqual([await read(near), await read(far)], [[own], [aimed]]);
  for (const job of [own, aimed]) await dsh.reaches(job, "received");
});
