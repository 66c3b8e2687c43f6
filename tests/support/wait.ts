import { setTimeout as sleep } from "node:timers/promises";

/** Only a failing test waits this long. */
const PATIENCE_MS = 30_000;

/** Polls until `probe` gives something truthy, and returns that. `what` completes "waiting for …". */
export async function until<T>(
  what: string | (() => string),
  probe: () => T | Promise<T>,
): Promise<Exclude<NonNullable<T>, false>> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let pause = 5; ; pause = Math.min(pause * 1.5, 100)) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline)
      throw new Error(`gave up waiting for ${typeof what === "string" ? what : what()}`);
    await sleep(pause);
  }
}
