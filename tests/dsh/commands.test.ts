import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { startDsh } from "../support/dsh.ts";
import { capsules, jobsIn } from "../support/model.ts";

const dsh = await startDsh({ after });
const { model } = dsh;
const source = await dsh.session("Source", "We settled on fact-postgres.");

test("targets shows titles, the same workspace first, and neither the source nor archived Sessions", async () => {
  const near = await dsh.session("Near by", "Hello.");
  const far = await dsh.sessionIn(join(dsh.folder, "elsewhere"), "Far away");
  await dsh.prompt(far, "Hello.");
  const archived = await dsh.session("Put away", "Hello.");
  await dsh.api("workspace.archiveSession", { sessionId: archived });
  const listing = await dsh.sideband(source, "targets");
  assert.match(listing, new RegExp(`${near}.*Near by[^]*${far}.*Far away`));
  assert.ok(!listing.includes(archived) && !listing.includes(source));
  assert.match(await dsh.refused(source, archived), /archived/i);
});

test("a Session is named by its id, a prefix or its title, whether or not it is loaded", async () => {
  const target = await dsh.session("DB migration", "Hello.");
  const untried = await dsh.session("Never prompted");
  const prefix = target.replace("session-", "").slice(0, 8);
  const names = [`session:${target}`, target, prefix, `session-${prefix}`, '"db MIGRATION"', "@DB migration"];
  const jobs = [];
  for (const name of names) jobs.push(await dsh.send(source, name, "delivered"));
  await dsh.restart();
  for (const name of names) jobs.push(await dsh.send(source, name, "delivered"));
  const other = await dsh.send(source, '"Never prompted"', "delivered");
  assert.deepEqual(jobsIn(await dsh.prompt(target, "Read.")), jobs);
  assert.deepEqual(jobsIn(await dsh.prompt(untried, "Read.")), [other]);
});

test("an unknown, ambiguous or self target is refused before any model call", async () => {
  const from = await dsh.session("Careful", "Keep fact-private.");
  const twins = [await dsh.session("Twin", "Hello."), await dsh.session("twin", "Hello.")];
  const ambiguous = await dsh.refused(from, '"Twin"');
  for (const twin of twins) assert.ok(ambiguous.includes(twin), ambiguous);
  assert.match(await dsh.refused(from, "session:no-such-session"), /no-such-session/);
  assert.match(await dsh.refused(from, '"Twi"'), /Twi/);
  await dsh.refused(from, from);
  await dsh.refused(from, `${twins[0]} session:no-such-session`);
  assert.deepEqual(jobsIn(await dsh.prompt(twins[0], "Anything?")), []);
  assert.ok(!model.all("summary").some(({ text }) => text.includes("fact-private")));
});

test("loose typing is forgiven, and the focus reaches the summarizer as typed", async () => {
  const target = await dsh.session("Typist");
  for (const [typed, focus] of [
    ["--focus “release risks”", "release risks"],
    ["--focus 「发布 风险」", "发布 风险"],
    ["--focus Bob's and Amy's plan --last 5", "Bob's and Amy's plan"],
    ['--focus "C:\\Users\\me\\new\\api.ts"', "C:\\Users\\me\\new\\api.ts"],
    ['--focus "C:\\repo\\"', "C:\\repo\\"],
    ['--focus "say \\"hi\\" twice"', 'say "hi" twice'],
    ['--focus "--force flag"', "--force flag"],
    ['--focus "two\nlines"', "two\nlines"],
    ["--last ５ —focus dashes", "dashes"],
    ["－－ALL --focus=equals", "equals"],
  ]) {
    const [job] = (await dsh.sideband(source, `SEND session：${target} ${typed}`)).match(/sb-[0-9a-f-]{36}/);
    await dsh.reaches(job, "delivered");
    assert.equal(
      model
        .all("summary")
        .at(-1)
        .last.match(/<sideband_focus>\n(.*)\n<\/sideband_focus>/s)[1],
      focus,
    );
  }
  for (const [typed, word] of [
    ["--lats 5", /--lats.*--last/s],
    ["--last 0", /--last/],
    ["--all --last 3", /--all/],
    ["--last 3 please", /please/],
  ]) {
    assert.match(await dsh.refused(source, `send ${target} ${typed}`), word);
  }
});

test("help names every verb", async () => {
  const help = await dsh.sideband(source, "help");
  for (const verb of "send targets status show cancel retry approve inbox dismiss".split(" ")) {
    assert.ok(help.includes(verb), verb);
  }
  assert.equal(await dsh.sideband(source, "--help"), help);
});

test("the sender sees status and show; the receiver sees its inbox and can dismiss; others see nothing", async () => {
  const [target, stranger] = [await dsh.session("Receiver"), await dsh.session("Stranger")];
  const kept = await dsh.send(source, target, "delivered");
  const unwanted = await dsh.send(source, `${target} --last 1`, "delivered");
  assert.match(await dsh.sideband(source, `status ${kept.slice(0, 12)}`), new RegExp(`^${kept} delivered`));
  assert.match(await dsh.sideband(source, "status"), new RegExp(`^${unwanted} delivered`, "m"));
  assert.match(
    await dsh.sideband(source, `show ${kept}`),
    new RegExp(`^Sideband capsule: ${kept}\n${kept} delivered`),
  );
  const inbox = await dsh.sideband(target, "inbox");
  assert.ok(inbox.includes(kept) && inbox.includes(unwanted));
  for (const verb of ["status", "show", "cancel", "dismiss"]) await dsh.refused(stranger, `${verb} ${kept}`);

  await dsh.sideband(target, `dismiss ${unwanted}`);
  await dsh.reaches(unwanted, "dismissed");
  const request = await dsh.prompt(target, "Read.");
  assert.deepEqual(jobsIn(request), [kept]);
  assert.ok((await dsh.cli("show", kept)).stdout.includes(capsules(request)[0]));
});

test("--preview holds a job until approve, and retry there makes a fresh summary", async () => {
  const from = await dsh.session("Previewed", "Check fact-draft.");
  const target = await dsh.session("Reviewer");
  model.next("summary", "First draft.", "Second draft.");
  const job = await dsh.send(from, `${target} --preview`, "review");
  assert.match((await dsh.cli("show", job)).stdout, /First draft/);
  await dsh.refused(target, `show ${job}`);
  assert.deepEqual(jobsIn(await dsh.prompt(target, "Too early.")), []);
  await dsh.sideband(from, "retry");
  await dsh.reaches(job, "review");
  await dsh.sideband(from, "approve");
  await dsh.reaches(job, "delivered");
  assert.match(capsules(await dsh.prompt(target, "Now."))[0], /Second draft/);
});
