/** An engine is nobody's child, so a test knows its own by the store that it was started on. */
import { execFileSync } from "node:child_process";
import { until } from "./wait.ts";

/** The process ids of the living engines whose stores lie in this scratch folder. */
export function enginesIn(folder: string): number[] {
  return execFileSync("ps", ["-A", "-ww", "-o", "pid=,stat=,args="], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line.includes(` serve --store ${folder}/`))
    .map((line) => line.trim().split(/\s+/))
    .filter(([, state]) => !state.startsWith("Z"))
    .map(([pid]) => Number(pid));
}

/** Sends SIGKILL to each. One that has just left by itself is no error. */
export function kill(pids: number[]): void {
  for (const pid of pids) {
    try {
      process.kill(pid, "SIGKILL");
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
}

export async function killEnginesIn(folder: string): Promise<void> {
  await until("the engines to end", () => {
    const engines = enginesIn(folder);
    kill(engines);
    return engines.length === 0;
  });
}
