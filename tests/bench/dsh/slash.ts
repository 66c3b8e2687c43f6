/** `/sideband` beside DSH's own `/goal`, which does next to nothing. */
import { open } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { turnOf } from "../../support/model.ts";
import {
  ALTERNATIVE,
  atRest,
  longSession,
  median,
  medians,
  ms,
  pool,
  ratio,
  start,
  time,
} from "./measure.ts";

export async function send(t): Promise<void> {
  for (const alternative of [undefined, ALTERNATIVE].slice(0, ALTERNATIVE ? 2 : 1)) {
    const dsh = await start(t, {}, alternative);
    const target = await dsh.session("Target", "Hello.");
    const disk = await open(join(dsh.folder, "floor"), "w");
    t.after(() => disk.close());
    for (const turns of [0, 100, 1000]) {
      const source = await longSession(dsh, turns);
      const stream = dsh.model.hold(turnOf(source), "Partial");
      await dsh.queue(source, "More.");
      await stream.reached();
      await sleep(500);
      const { goal, help, sent, sync } = await medians(101, 25, {
        help: () => dsh.sideband(source, "help"),
        sync: () => disk.write(Buffer.alloc(4096), 0, 4096, 0).then(() => disk.datasync()),
        goal: () => dsh.command(source, "/goal"),
        sent: () => dsh.sideband(source, `send session:${target}`),
      });
      const name = alternative ? "the alternative's send" : "send";
      console.log(
        `${name}, mid-stream at ${turns * 500 || 20} events: ${ms(sent)}; /goal ${ms(goal)}: ${ratio(sent, goal)}; help ${ms(help)}; one fsync ${ms(sync)}`,
      );
      await dsh.api("session.cancel", { sessionId: source });
      stream.release();
    }
    await dsh.stop();
  }
}

export async function stall(t): Promise<void> {
  const dsh = await start(t);
  const [target, source] = [await dsh.session("Target", "Hello."), await longSession(dsh, 1000)];
  await dsh.sideband(source, "help");
  const lines = {
    "/goal": () => "/goal",
    send: (round) => `/sideband ${target} --focus ${round}`,
    "send --all": (round) => `/sideband ${target} --all --focus ${round}`,
    "send --all --no-model": () => `/sideband ${target} --all --no-model`,
  };
  for (const [name, line] of Object.entries(lines)) {
    const stalls = [];
    for (let round = 0; round < 9; round++) {
      await dsh.command(target, "/stall");
      await sleep(50);
      await dsh.command(source, line(round));
      await atRest(dsh);
      stalls.push(Number((await dsh.command(target, "/stall")).text));
    }
    console.log(
      `longest stall, ${name}, 500k events, 2M characters: median ${ms(median(stalls))}, worst ${ms(Math.max(...stalls))}`,
    );
  }
}

export async function commands(t): Promise<void> {
  const dsh = await start(t);
  const target = await dsh.session("Target", "Hello.");
  const short = await dsh.session("Source", "Keep fact-a.");
  for (const isLarge of [false, true]) {
    const source = isLarge ? await longSession(dsh, 1000) : short;
    if (isLarge) {
      await pool(300, 1, (number) => dsh.session(`Session ${number}`));
      await pool(1000, 8, (number) => dsh.send(source, `${target} --focus ${number}`));
    }
    let job = await dsh.send(source, target);
    await atRest(dsh);
    const run = (line: () => string) => () => dsh.sideband(source, line());
    const queue = (flags: string) => async () => {
      job = await dsh.send(source, `${target} ${flags}`);
    };
    const { goal, ...rest } = await medians(21, 40, {
      goal: () => dsh.command(source, "/goal"),
      help: run(() => "help"),
      targets: run(() => "targets"),
      "send by title": run(() => '"Target"'),
      status: run(() => "status"),
      "send --preview": queue("--preview"),
      retry: run(() => "retry"),
      approve: run(() => "approve"),
      "status JOB": run(() => `status ${job}`),
      "show JOB": run(() => `show ${job}`),
      inbox: () => dsh.sideband(target, "inbox"),
      dismiss: () => dsh.sideband(target, `dismiss ${job}`),
      "send --no-model": queue("--no-model"),
      cancel: run(() => "cancel"),
      "/relay-setup": () => dsh.command(source, "/relay-setup"),
    });
    console.log(
      `${isLarge ? "500k events, 300 Sessions, 1,000 jobs" : "a short Session"}; /goal ${ms(goal)}`,
    );
    for (const [name, value] of Object.entries(rest))
      console.log(`  ${name}: ${ms(value)}, ${ratio(value, goal)}`);
    const all = [];
    for (let round = 0; round < 5; round++) {
      all.push(await time(() => dsh.send(source, `${target} --all`)));
      await atRest(dsh);
    }
    console.log(`  send --all: ${ms(all[0])} the first time, then ${ms(median(all))}`);
  }
}
