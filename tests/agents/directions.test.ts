/** Handoffs between the real DSH, Claude Code and Codex, and carrying work on from one in another. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { startDsh } from "../support/dsh.ts";
import { Chat } from "./support/chat.ts";
import { arrives, copies, jobIn, reaches, setUp } from "./support/handoffs.ts";
import { HOSTS, startMachine } from "./support/machine.ts";

test("each host sends to both others, and to another conversation of its own", async (t) => {
  const dsh = await startDsh(t);
  const machine = await startMachine(t, dsh);
  await setUp(machine, ...HOSTS);
  const session = await dsh.session("In DSH", "Mind fact-dsh");
  const [claude, codex] = [
    await machine.turn("claude-code", "Mind fact-claude"),
    await machine.turn("codex", "Mind fact-codex"),
  ];
  const [claudeToo, codexToo] = [
    await machine.turn("claude-code", "Hello"),
    await machine.turn("codex", "Hello"),
  ];
  const inDsh = `session:${session}`;

  const jobs = await dsh.sendAll(session, `${claude.address} ${codex.address}`);
  const typed = await machine.turn(
    "claude-code",
    `/sideband ${inDsh} ${codex.address} ${claudeToo.address}`,
    { resume: claude.id },
  );
  const targets = [inDsh, claude.address, codexToo.address].flatMap((target) => ["--to", target]);
  const sent = await machine.sideband("send", "--from", codex.address, ...targets);
  jobs.push(...new Set(`${typed.stdout}${sent}`.match(/sb-[0-9a-f-]{36}/g)));
  assert.equal(jobs.length, 8);
  for (const job of jobs) await dsh.reaches(job, "delivered");
  assert.equal(machine.model.all("turn").length, 5, "sending takes no turn");
  await dsh.killEngine();

  const factsIn = ({ text }) => text.match(/(?<=^- )fact-\w+/gm).sort();
  const next = async (host, { id }) => factsIn((await machine.turn(host, "Go on", { resume: id })).request);
  assert.deepEqual(await next("claude-code", claude), ["fact-codex", "fact-dsh"]);
  assert.deepEqual(await next("codex", codex), ["fact-claude", "fact-dsh"]);
  assert.deepEqual(await next("claude-code", claudeToo), ["fact-claude"]);
  assert.deepEqual(await next("codex", codexToo), ["fact-codex"]);
  assert.deepEqual(factsIn(await dsh.prompt(session, "Go on")), ["fact-claude", "fact-codex"]);
  for (const job of jobs) await dsh.reaches(job, "received");
  await machine.sideband("verify");
});

test("work goes on from a rate-limited Claude Code in Codex, and from there in Claude Code again", async (t) => {
  const machine = await startMachine(t);
  await setUp(machine, ...HOSTS);
  const first = await machine.turn("claude-code", "The staging port is 8443, and must stay so.");
  const limit = {
    status: 429,
    error: { type: "rate_limit_error", message: "Limit reached" },
    headers: { "x-should-retry": "false" },
  };
  const endLimit = machine.model.on(({ body }) => body.messages !== undefined, limit);
  assert.equal(
    (await machine.turn("claude-code", "Now migrate the tables.", { resume: first.id })).status,
    1,
  );
  const requests = machine.model.requests.length;

  // `continue` becomes Codex, in the same terminal.
  const command = "echo 'relation orders is missing' >&2; exit 3";
  machine.model.next(
    "turn",
    { tool: { name: "exec_command", arguments: { cmd: command } } },
    "Re: it failed.",
  );
  const chat = new Chat(
    machine,
    "codex",
    machine.terminal(["sideband", "continue", "codex", "--from", "claude:latest"]),
  );
  await chat.answered("it failed");
  const started = machine.model.requests[requests];
  const job = jobIn(started.last);
  assert.equal(started.last, `Sideband: carry on the work that is described in handoff ${job}`);
  assert.equal(copies(started, job), 1);
  assert.match(started.text, /The staging port is 8443[\s\S]*Now migrate the tables/);
  await reaches(machine, job, "JobReceived");
  endLimit();

  await chat.enter("!sideband continue claude");
  const [, startLine] = await chat.shows(/claude "(Sideband: carry on [^"]+)"/);
  await arrives(machine, jobIn(startLine));
  const stranger = await machine.turn("claude-code", "Something else");
  assert.doesNotMatch(stranger.request.text, /Sideband job/);
  const { request } = await machine.turn("claude-code", startLine);
  assert.equal(copies(request, jobIn(startLine)), 1);
  assert.match(request.text, /The staging port is 8443/);
  assert.match(request.text, /exit 3[\s\S]*relation orders is missing/);
  assert.deepEqual(machine.model.all("summary"), []);
});
