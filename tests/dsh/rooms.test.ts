/** Rooms on rc.8, through a stand-in, or through the real plugin if `SIDEBAND_TEST_ROOMS` names its tarball. */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startDsh, testPlugins } from "../support/dsh.ts";
import { capsules, jobsIn, plainLines, turnOf } from "../support/model.ts";
import { until } from "../support/wait.ts";

const real = process.env.SIDEBAND_TEST_ROOMS;
const plugins = real ? testPlugins("room-faults") : testPlugins("room-faults", "rooms");
const dsh = await startDsh({ after }, { generation: "rc8", plugins, tarballs: real ? [real] : [] });
const { model } = dsh;

async function run(session, line) {
  const { kind, text } = await dsh.command(session, line);
  assert.equal(kind, "success", text);
  return text;
}

/** A leader that has said `fact`, and its Room with the subagents Ada and Ben. */
async function team(fact) {
  const leader = await dsh.session(`Leader of ${fact}`, `Remember ${fact}.`);
  const room = JSON.parse(await run(leader, "/room create --name Team")).room.id;
  const members = [];
  for (const name of ["Ada", "Ben"]) {
    const prompt = `You are ${name} of ${leader}.`;
    model.next(turnOf(leader, `Hire ${name}`), {
      tool: { name: "subagent", arguments: { description: name, prompt } },
    });
    await dsh.queue(leader, `Hire ${name}.`);
    const { session } = await model.request(({ kind, last }) => kind === "turn" && last.includes(prompt));
    await run(leader, `/room attach ${room} --session ${session} --name ${name}`);
    members.push(session);
    for (const id of [session, leader]) await dsh.idle(id);
  }
  const fault = (member, kind) => run(leader, `/room-fault ${member} ${kind}`);
  return { leader, room, members, fault };
}

const faulted = (member) =>
  until("the fault to strike", () => dsh.output.includes(`room fault for ${member}`));
const seenBy = (member) => jobsIn(model.all(turnOf(member)).at(-1));

/** Sends one more capsule, which lands behind all earlier ones, and returns those for each member. */
async function everReceived({ leader, room, members }) {
  const last = await dsh.send(leader, `room:${room} --focus last`);
  await until("the last capsule", () => members.every((member) => seenBy(member).includes(last)));
  return members.map((member) => seenBy(member).filter((job) => job !== last));
}

test("each member gets the capsule once, cut to the Room's limit with its header and frame whole", async () => {
  const crew = await team("fact-api");
  const { leader, room, members } = crew;
  assert.match(await dsh.sideband(leader, "targets"), new RegExp(`room:${room}.*Team`));
  model.next("summary", plainLines(1000));
  const job = await dsh.send(leader, `room:${room} --focus "API contract changes"`, "delivered", "received");
  assert.deepEqual(await everReceived(crew), [[job], [job]]);
  const [capsule] = capsules(model.all(turnOf(members[0])).at(-1));
  assert.match(capsule, /Delivery option: wakeup\n.*Focus: API contract changes\n.*<\/sideband_capsule>$/s);
  assert.ok(capsule.length > 19_000 && capsule.length <= 20_000, `${capsule.length} characters`);
  await dsh.reaches(job, "received");
});

test("quiet delivery, another leader's Room and a subagent as a Session are refused", async () => {
  const { leader, room, members } = await team("fact-refused");
  assert.match(await dsh.refused(leader, `room:${room} --delivery quiet`), /quiet/);
  assert.match(await dsh.refused(await dsh.session("Outsider", "Hello."), `room:${room}`), /room/i);
  assert.match(await dsh.refused(leader, `session:${members[0]}`), /subagent/i);
});

test("a Room that closes while the summary is written gets nothing", async () => {
  const { leader, room, members } = await team("fact-closed");
  const summary = model.hold("summary");
  const job = await dsh.send(leader, `room:${room}`);
  await summary.reached();
  await run(leader, `/room close ${room}`);
  summary.release();
  await dsh.reaches(job, "failed");
  assert.deepEqual(members.map(seenBy), [[], []]);
});

test("a member's failure is reported by name, and retry serves that member alone", async () => {
  const crew = await team("fact-partial");
  await crew.fault(crew.members[0], "fail");
  const job = await dsh.send(crew.leader, `room:${crew.room}`, "failed");
  assert.match(await dsh.sideband(crew.leader, `status ${job}`), /Ada.*unreachable/);
  await crew.fault(crew.members[0], "none");
  await dsh.sideband(crew.leader, `retry ${job}`);
  await dsh.reaches(job, "delivered", "received");
  assert.deepEqual(await everReceived(crew), [[job], [job]]);
});

test("a cancel in mid-delivery does not claim to have won", async () => {
  const crew = await team("fact-midway");
  await crew.fault(crew.members[0], "stall-after");
  const job = await dsh.send(crew.leader, `room:${crew.room}`);
  await faulted(crew.members[0]);
  assert.doesNotMatch(await dsh.refused(crew.leader, `cancel ${job}`), /^Sideband job cancelled/);
  await crew.fault(crew.members[0], "none");
  assert.deepEqual(await everReceived(crew), [[job], []]);
});

test("in a race, a cancel that won reached no member, and one that lost reached some", async (t) => {
  const crew = await team("fact-race");
  const lost = [];
  for (let round = 0; round < 16; round++) {
    const job = await dsh.send(crew.leader, `room:${crew.room} --focus round ${round}`);
    await sleep(round * round);
    if ((await dsh.command(crew.leader, `/sideband cancel ${job}`)).kind === "error") lost.push(job);
  }
  assert.deepEqual(new Set((await everReceived(crew)).flat()), new Set(lost));
  t.diagnostic(`cancel lost ${lost.length} of 16 races`);
});

for (const kind of ["stall", "stall-after"]) {
  test(`a send whose answer dies with the engine (${kind}) is not repeated`, async () => {
    const crew = await team(`fact-${kind.replace("-", "")}`);
    await crew.fault(crew.members[0], kind);
    const job = await dsh.send(crew.leader, `room:${crew.room}`);
    await faulted(crew.members[0]);
    await dsh.killEngine();
    await crew.fault(crew.members[0], "none");
    await dsh.reaches(job, "delivered", "received");
    assert.deepEqual(await everReceived(crew), [[job], [job]]);
  });
}

test("after a crash, a member with no trace is unknown, and only retry sends again", async () => {
  const crew = await team("fact-crash");
  const [ada, ben] = crew.members;
  await crew.fault(ben, "stall");
  const job = await dsh.send(crew.leader, `room:${crew.room}`);
  await faulted(ben);
  await until("Ada to have it", () => seenBy(ada).includes(job));
  await dsh.restart("SIGKILL");
  await dsh.reaches(job, "failed");
  assert.match(await dsh.sideband(crew.leader, `status ${job}`), /Ben.*unknown|unknown.*Ben/);
  assert.deepEqual(seenBy(ben), []);
  await dsh.sideband(crew.leader, `retry ${job}`);
  await dsh.reaches(job, "delivered", "received");
  assert.deepEqual(await everReceived(crew), [[job], [job]]);
});

test("without the Room plugin, or with allowRoomTargets off, the refusal says which", async (t) => {
  const bare = await startDsh(t, { generation: "rc8" });
  const source = await bare.session("Source", "Hello.");
  assert.match(await bare.refused(source, "room:any"), /Room plugin|Agent Team Room/i);
  bare.configure({ settings: { allowRoomTargets: false } });
  await until("the setting to be named", async () =>
    (await bare.command(source, "/sideband room:any"))?.text.includes("allowRoomTargets"),
  );
});
