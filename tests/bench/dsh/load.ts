/** Many jobs at once: the time that they take, and the memory. */
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { atRest, pool, ratio, start, time } from "./measure.ts";

const JOBS = 1000;
const MODEL_MS = 200;

export async function load(t): Promise<void> {
  for (const concurrency of [16, 64]) {
    const dsh = await start(t, { settings: { concurrency } });
    const [source, target] = [
      await dsh.session("Source", "Keep fact-a."),
      await dsh.session("Target", "Hello."),
    ];
    dsh.model.on("summary", () => sleep(MODEL_MS, "Noted."));
    const body = JSON.stringify({ messages: [{ role: "user", content: "<sideband_transcript>" }] });
    const call = async () =>
      (await fetch(`${dsh.model.url}/chat/completions`, { method: "POST", body })).text();
    const model = await time(() => pool(JOBS, concurrency, call));
    // Each job has a focus of its own, so none shares a call. A refusal would throw.
    const ours = await time(async () => {
      await pool(JOBS, 8, (number) => dsh.send(source, `session:${target} --focus ${number}`));
      await atRest(dsh);
    });
    const calls = dsh.model.all("summary").length - JOBS;
    const seconds = (value: number) => `${(value / 1000).toFixed(2)} s`;
    console.log(
      `${JOBS} jobs, ${calls} calls, concurrency ${concurrency}: ${seconds(ours)}; the model alone ${seconds(model)}: ${ratio(ours, model)}`,
    );
    await dsh.stop();
  }
}

export async function memory(t): Promise<void> {
  const dsh = await start(t);
  const [source, target] = [
    await dsh.session("Source", "Keep fact-a."),
    await dsh.session("Target", "Hello."),
  ];
  const pid = await dsh.enginePid();
  const field = (name: string) =>
    Number(readFileSync(`/proc/${pid}/status`, "utf8").match(`${name}:\\s+(\\d+)`)[1]) / 1024;
  // Nanoseconds on a CPU would cover one thread only, so this counts the process's clock ticks of 10 ms.
  const ticks = () =>
    readFileSync(`/proc/${pid}/stat`, "utf8")
      .split(" ")
      .slice(13, 15)
      .reduce((sum, it) => sum + Number(it), 0);
  const report = async (when: string) => {
    await sleep(1000);
    const before = ticks();
    await sleep(10_000);
    const resident = `${field("VmRSS").toFixed(1)} MB resident, peak ${field("VmHWM").toFixed(1)} MB`;
    console.log(`engine ${when}: ${resident}; ${(ticks() - before) * 10} ms of CPU in 10 idle seconds`);
  };
  await report("at the start");
  await pool(10_000, 16, (number) => dsh.send(source, `session:${target} --focus ${number}`));
  await atRest(dsh);
  await report("after 10,000 jobs");
}
