/** What changed between rc.8 and 0.2.1 in a way that would break a guarantee. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { prepareDsh, testPlugins } from "../support/dsh.ts";
import { capsules, jobsIn, turnOf } from "../support/model.ts";
import { until } from "../support/wait.ts";

const plugins = testPlugins("gate", "streams");
const dsh = await prepareDsh({ after }, { generation: "current", plugins });
dsh.webArguments = ["--trusted-host", "dsh.example"];
await dsh.start();
const { model } = dsh;
const source = await dsh.session("Source", "We settled on fact-postgres.");
const gate = async (verb) => (await dsh.command(source, `/gate ${verb}`)).text;
const closed = () => until("a turn to reach the gate", async () => (await gate("status")) === "closed");
const listed = async () => (await dsh.api("session.list")).items.map(({ sessionId }) => sessionId);

test("a capsule and a wake's placeholder can be stored, and so can the prompts after them", async () => {
  const target = await dsh.session("Stored", "Hello.");
  const job = await dsh.send(source, `${target} --wakeup`, "received");
  await dsh.prompt(target, "Keep this prompt.");
  await dsh.restart("SIGKILL");
  const request = await dsh.prompt(target, "Still there?");
  assert.deepEqual([jobsIn(request), request.text.includes("Keep this prompt.")], [[job], true]);
});

for (const [what, finish] of Object.entries({
  "goes on": () => gate("open"),
  "is stopped": (sessionId) => dsh.api("session.cancel", { sessionId }),
})) {
  test(`a step that waits between its start and its messages, and ${what}, gives one copy`, async () => {
    const target = await dsh.session(`Slow, then ${what}`, "Hello.");
    const job = await dsh.send(source, target, "delivered");
    await gate("arm-request");
    await dsh.queue(target, "Slowly.");
    await closed();
    // A new engine looks at every claim.
    await dsh.killEngine();
    await dsh.sideband(source, "status");
    await sleep(200);
    await finish(target);
    await dsh.idle(target);
    await dsh.prompt(target, "Again.");
    await dsh.reaches(job, "received");
    assert.deepEqual(jobsIn(await dsh.prompt(target, "And again.")), [job]);
    assert.equal(/back in the inbox/.test((await dsh.cli("log", job)).stdout), what === "is stopped");
  });
}

test("a wake that is stopped between its step's start and its messages is not repeated", async () => {
  const target = await dsh.session("Stopped wake", "Hello.");
  await gate("arm-request");
  const job = await dsh.send(source, `${target} --wakeup`, "delivered");
  await closed();
  await dsh.api("session.cancel", { sessionId: target });
  await until("the job to be quiet", async () => /quiet/.test(await dsh.reaches(job, "delivered")));
  await dsh.prompt(target, "Now.");
  assert.deepEqual(model.all(turnOf(target)).map(jobsIn), [[], [job]]);
});

test("new makes one Session and no model call for it, even if the engine asks twice", async () => {
  const before = await listed();
  await gate("arm waiting");
  const job = await dsh.send(source, "new");
  // The Session now has its first turn, after which DSH would answer a second `create` with a second Session.
  await closed();
  await dsh.killEngine();
  await dsh.sideband(source, "status");
  await sleep(200);
  await gate("open");
  await gate("arm nothing");
  await dsh.reaches(job, "delivered");
  const [fresh, ...others] = (await listed()).filter((id) => !before.includes(id));
  assert.deepEqual([others, model.all(({ session }) => session === fresh)], [[], []]);
  assert.deepEqual(jobsIn(await dsh.prompt(fresh, "Carry on.")), [job]);
});

test("a page under another host name gets its jobs, but not the setup", async () => {
  /** A request to this DSH, as a browser sends it when the page was opened under `host`. */
  async function send(host: string, path: string, headers = {}, body?: object) {
    const options = { method: body ? "POST" : "GET", headers: { host, ...headers } };
    const [response] = await once(
      httpRequest(dsh.url + path, options).end(body && JSON.stringify(body)),
      "response",
    );
    return response.resume();
  }
  async function statuses(host: string, headers = {}) {
    const signedIn = await send(host, `/${new URL(dsh.pageUrl).search}`);
    const cookie = signedIn.headers["set-cookie"][0].split(";")[0];
    const call = async (method: string) => {
      const body = { type: "client-request", rpcId: "1", method, payload: { session: source } };
      return (await send(host, `/api/${method}`, { cookie, ...headers }, body)).statusCode;
    };
    return [await call("sideband/choices"), await call("sideband-setup/settings")];
  }
  const local = new URL(dsh.url).host;
  assert.deepEqual(await statuses(local), [200, 200]);
  assert.deepEqual(await statuses("dsh.example"), [200, 403]);
  assert.deepEqual(await statuses(local, { "x-forwarded-for": "192.0.2.1" }), [200, 403]);
});

test("the log that DSH uploads holds no focus, and no capsule but a delivered one", async () => {
  const [from, target] = [await dsh.session("Discreet", "Hello."), await dsh.session("Reader", "Hello.")];
  model.next("summary", "The held word is marmot.", "The waiting word is lemur.");
  const held = await dsh.send(from, `${target} --preview --focus pangolin`, "review");
  const waiting = await dsh.send(from, `${target} --focus wombat`, "delivered");
  for (const line of [`show ${held}`, `status ${held}`, `show ${waiting}`, "status", `cancel ${held}`]) {
    await dsh.sideband(from, line);
  }
  for (const line of ["inbox", `show ${waiting}`, `status ${waiting}`, `dismiss ${waiting}`]) {
    await dsh.sideband(target, line);
  }
  for (const line of ["nobody --focus pangolin", `${target} --focus "pangolin`])
    await dsh.refused(from, line);
  for (const session of [from, target]) {
    const request = await dsh.prompt(session, "Next.");
    const uploaded = JSON.stringify(request.body.dsh_session_log);
    assert.deepEqual([uploaded.includes(`Sideband capsule: ${waiting}`), capsules(request)], [true, []]);
    assert.doesNotMatch(uploaded + JSON.stringify(await dsh.events(session)), /marmot|lemur|pangolin|wombat/);
  }
});

test("output that began before the plugin was loaded is captured from its start", async () => {
  const [from, target] = [await dsh.session("Early"), await dsh.session("Late")];
  const turn = model.hold(turnOf(from), "It began with fact-dawn");
  await dsh.queue(from, "Begin.");
  await dsh.streamed(from, "fact-dawn");
  dsh.configure({ settings: false, relay: false, plugins });
  await until("the engine to go", () => dsh.engines().length === 0);
  dsh.configure({ plugins });
  await until("the command to return", () => dsh.command(from, "/sideband help"));
  await dsh.send(from, target, "delivered");
  turn.release();
  assert.match(model.all("summary").at(-1).last, /It began with fact-dawn/);
});

test("a Room is refused, with the version of DSH that has Rooms", async () => {
  assert.match(await dsh.refused(source, "room:any"), /Rooms need DSH 0\.1\.0-rc\.8/);
});
