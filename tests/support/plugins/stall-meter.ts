/**
 * `/stall` starts a measurement, and the next `/stall` answers with the longest turn of the event loop since.
 * It counts the thread's CPU time, which other processes on the same cores do not inflate.
 */
export const inject = ["commands"];

function cpuMs() {
  // Linux brings a thread's figure up to date when the process's is asked for.
  process.cpuUsage();
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}

export function apply(ctx) {
  let [running, longest] = [false, 0];
  const tick = (last) => {
    const now = cpuMs();
    longest = Math.max(longest, now - last);
    if (running) setImmediate(tick, now);
  };
  ctx.commands.register({
    name: "stall",
    description: "Measures stalls",
    handler() {
      running = !running;
      const text = String(longest);
      longest = 0;
      if (running) setTimeout(() => tick(cpuMs()), 20);
      return { kind: "success", text };
    },
  });
}
