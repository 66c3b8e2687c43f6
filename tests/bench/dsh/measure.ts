/** Timing, and the Sessions that it needs. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { type Dsh, type Options, prepareDsh, testPlugins } from "../../support/dsh.ts";
import { ROOT } from "../../support/install.ts";

/** The tarball of another plugin with a `/sideband` command, to measure in the same run. */
export const ALTERNATIVE = process.env.SIDEBAND_BENCH_ALTERNATIVE;
export const PROSE = readFileSync(join(ROOT, "docs/guarantees.md"), "utf8");

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const ms = (value: number) => `${value.toFixed(value < 10 ? 2 : 0)} ms`;
export const ratio = (value: number, baseline: number) => `${(value / baseline).toFixed(2)}x`;

export async function time(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median time of each subject. They take turns, and background work gets `pause` ms to end in between. */
export async function medians(
  rounds: number,
  pause: number,
  subjects: Record<string, (round: number) => Promise<unknown>>,
) {
  const times = Object.entries(subjects).map(([name, work]) => ({ name, work, all: [] }));
  for (let round = 0; round < rounds; round++) {
    for (const { work, all } of times) {
      all.push(await time(() => work(round)));
      await sleep(pause);
    }
  }
  return Object.fromEntries(times.map(({ name, all }) => [name, median(all)]));
}

/** DSH with Sideband or, with `alternative`, with that plugin in its place. */
export async function start(t, options: Options = {}, alternative?: string): Promise<Dsh> {
  const plugins = testPlugins("grow", "stall-meter");
  const dsh = await prepareDsh(t, { ...options, plugins });
  if (alternative) {
    await dsh.plugin("remove", "dsh-sideband-relay");
    await dsh.plugin("add", alternative);
  }
  await dsh.start();
  return dsh;
}

/** A Session of `turns` turns, each of about 500 events and 2,000 characters. */
export async function longSession(dsh: Dsh, turns: number): Promise<string> {
  if (turns === 0) return dsh.session("Short");
  const seed = await dsh.session("Seed");
  dsh.model.next("turn", { text: PROSE.match(/.{4}/gs).slice(0, 490) });
  await dsh.prompt(seed, "Go.");
  return (await dsh.command(seed, `/grow ${turns}`)).text;
}

/** Waits until the engine has no work left. It reads the store, so that waiting costs DSH nothing. */
export async function atRest(dsh: Dsh): Promise<void> {
  const db = new DatabaseSync(join(dsh.store, "sideband.db"), { readOnly: true });
  while (db.prepare("SELECT 1 FROM jobs WHERE phase = 'working'").get()) await sleep(5);
  db.close();
}

/** Runs `work` for each of `count` numbers, `width` at a time. */
export async function pool(
  count: number,
  width: number,
  work: (number: number) => Promise<unknown>,
): Promise<void> {
  let next = 0;
  const worker = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: width }, worker));
}
