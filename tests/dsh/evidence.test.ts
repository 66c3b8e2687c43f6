/** What goes with a summary on request, and the ways to say and ask things: note, pull, continue and recall. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { prepareDsh } from "../support/dsh.ts";
import { capsules, turnOf } from "../support/model.ts";
import { saveClaudeCode } from "../support/transcripts.ts";

const dsh = await prepareDsh({ after });
const folder = join(dsh.folder, "elsewhere");
const address = saveClaudeCode(dsh.folder, folder, "We page by cursor, never by offset.");
await dsh.start();
const { model } = dsh;

const JOB = /sb-[0-9a-f-]{36}/;
const bash = (command: string) => ({ tool: { name: "bash", arguments: { description: "Run it", command } } });
const logOf = async (session: string) => JSON.stringify(await dsh.events(session));
const workIn = (capsule: string) => capsule.match(/^## Work.*?\n(.*)\n<\/sideband_capsule>/ms)?.[1];
const targetOf = (reply: string) => reply.match(/session:(\S+)/)[1];

test("work goes only on request, and `continue` carries a chain on with no model call", async () => {
  const project = join(dsh.folder, "shop");
  const first = await dsh.sessionIn(project, "First");
  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd: project, env: dsh.env, encoding: "utf8" });
  git("init", "--quiet", "--initial-branch=paging");
  git(
    "-c",
    "user.name=T",
    "-c",
    "user.email=t@example.test",
    "commit",
    "--quiet",
    "--allow-empty",
    "-m",
    "Start",
  );
  writeFileSync(join(project, "check.sh"), "echo E42; echo password=hunter2-Xk29fLq0; exit 3");
  await dsh.command(first, "/permission danger-full-access");
  await dsh.prompt(first, "The staging database is called heron-db.");
  model.next(turnOf(first), bash("echo long ago"), "Done.");
  await dsh.prompt(first, "Warm up.");
  model.next(
    turnOf(first),
    { tool: { name: "write", arguments: { file_path: "cursor.ts", content: "export {};" } } },
    { tool: { name: "edit", arguments: { file_path: "absent.ts", old_string: "a", new_string: "b" } } },
    bash("sh check.sh"),
    bash("true"),
    "That fails.",
  );
  await dsh.prompt(first, "Fix the paging.");

  const reader = await dsh.session("Reader");
  await dsh.send(first, reader, "delivered");
  await dsh.send(first, `${reader} --last 2 --with work`, "delivered");
  const [plain, withWork] = capsules(await dsh.prompt(reader, "Go on."));
  const commit = git("rev-parse", "--short=7", "HEAD").trim();
  assert.match(plain, new RegExp(`\nFolder: ${project}\nBranch: paging.*${commit}`));
  assert.doesNotMatch(plain, /cursor\.ts|E42|Originals/);
  assert.deepEqual(workIn(withWork).split("\n"), [
    "Files edited, latest first:",
    "- cursor.ts",
    "The last 2 of 2 commands, oldest first:",
    "- failed with exit code 3: sh check.sh",
    "- succeeded: true",
    "The last command that failed (1 command ran after it): sh check.sh",
    "The end of its output:",
    "| E42",
    "| password=[redacted]",
    "| [exit code: 3]",
  ]);
  assert.doesNotMatch(model.all("summary").at(-1).text, /cursor\.ts|E42/);

  const calls = model.requests.length;
  const continued = await dsh.sideband(first, "continue");
  await dsh.reaches(continued.match(JOB)[0], "delivered");
  assert.equal(model.requests.length, calls);
  const second = targetOf(continued);
  await dsh.command(second, "/permission danger-full-access");
  model.next(turnOf(second), bash("printf 'E%s\\n' 77; exit 9"), "Still failing.");
  const [inherited] = capsules(await dsh.prompt(second, "Carry on."));
  assert.match(inherited, /\nOriginals: 6 messages; /);
  assert.match(workIn(inherited), /succeeded: echo long ago/);

  assert.match(
    await dsh.sideband(second, reader),
    /\nLeft out: the handoffs that it received \(--with received/,
  );
  const again = await dsh.sideband(second, "continue");
  await dsh.reaches(again.match(JOB)[0], "delivered");
  const [chained] = capsules(await dsh.prompt(targetOf(again), "Carry on."));
  assert.match(chained, /## Received earlier by the source: .*"First".*heron-db/s);
  assert.match(workIn(chained), /failed with exit code 9: .*E77/s);
});

test("a note arrives as typed and redacted, and stays out of the sender's log", async () => {
  const [sender, target] = [await dsh.session("Noting"), await dsh.session("Noted")];
  const summaries = model.all("summary").length;
  const reply = await dsh.sideband(sender, `note Noted Use --force, "not" -f. password=hunter2-Xk29fLq0`);
  await dsh.reaches(reply.match(JOB)[0], "delivered");
  const [capsule] = capsules(await dsh.prompt(target, "Go on."));
  assert.match(capsule, /\nScope: a note that the sender typed\n/);
  assert.ok(capsule.includes('Use --force, "not" -f. password=[redacted]'), capsule);
  assert.equal(model.all("summary").length, summaries);
  assert.doesNotMatch(await logOf(sender), /--force|hunter2/);
});

test("only the receiver recalls, after receipt and until `forget`, and DSH's log holds none of it", async () => {
  const source = await dsh.session("Knowing", "The queue is called osprey-7.", "Thanks.");
  const [target, other] = [await dsh.session("Recalling"), await dsh.session("Bystander")];
  const job = await dsh.send(source, `${target} --with originals`, "delivered");
  assert.match(await dsh.refused(target, `recall ${job} queue`), /only once it is received/);
  await dsh.prompt(target, "Go on.");

  assert.equal(
    await dsh.sideband(target, `recall ${job} queue called`),
    `Sideband recall: ${job}\nMessages: 1`,
  );
  const opened = await dsh.callPlugin("sideband", "recall", { session: target, job, message: 1 });
  assert.match(opened.value.text, /osprey-7/);
  assert.doesNotMatch(await logOf(target), /osprey|queue called/);
  assert.match(await dsh.refused(source, `recall ${job} queue`), /only its receiver/);
  assert.equal((await dsh.callPlugin("sideband", "recall", { session: other, job, message: 1 })).ok, false);
  assert.equal((await dsh.cli("log", job)).stdout.match(/ recalled by /g).length, 2);

  await dsh.cli("forget", job);
  assert.match(await dsh.refused(target, `recall ${job} queue`), /have been erased/);
});

test("a conversation of Claude Code is pulled from, sent to, and continued in a Session in its folder", async () => {
  const asker = await dsh.session("Curious", "Hello.");
  assert.ok((await dsh.sideband(asker, "targets")).includes(address));
  const pulled = await dsh.sideband(asker, `pull ${address} --no-model --focus cursor`);
  await dsh.reaches(pulled.match(JOB)[0], "delivered");
  assert.match(capsules(await dsh.prompt(asker, "Go on."))[0], /never by offset/);
  await dsh.send(asker, address, "delivered");

  const { status, stdout, stderr } = await dsh.cli("continue", "dsh", "--from", address);
  assert.equal(status, 0, stderr);
  const fresh = targetOf(stdout + stderr);
  assert.equal((await dsh.summary(fresh)).cwd, folder);
  assert.match(capsules(await dsh.prompt(fresh, "Carry on."))[0], /never by offset/);
});

test("`pull` and `--from` read a Session that is not loaded, on its own model, and leave it so", async () => {
  const source = await dsh.session("Dormant", "We chose fact-keyset.", ...Array(7).fill("More."));
  const asker = await dsh.session("Asking");
  const logged = (await dsh.events(source)).length;
  await dsh.restart();
  const [turns, summaries] = [model.all("turn").length, model.all("summary").length];

  const reply = await dsh.sideband(asker, 'pull Dormant --focus "which pagination did we choose?"');
  await dsh.reaches(reply.match(JOB)[0], "delivered");
  assert.equal(model.all("turn").length, turns);
  assert.equal(model.all("summary")[summaries].body.model, model.all(turnOf(source))[0].body.model);
  assert.doesNotMatch(await logOf(asker), /pagination/);
  const [capsule] = capsules(await dsh.prompt(asker, "Go on."));
  assert.match(
    capsule,
    /Scope: all visible messages\nFocus: which pagination did we choose\?\n.*fact-keyset/s,
  );

  const printed = await dsh.cli("send", "--from", source, "--all", "--no-model");
  assert.match(printed.stdout, /We chose fact-keyset\./, printed.stderr);
  assert.match(await dsh.sideband(asker, "targets"), /"Dormant" · not loaded/);
  assert.equal((await dsh.events(source)).length, logged);
});
