/** Figures from real DSH, each beside its baseline from the same run. Arguments choose sections. */
import { browser } from "./browser.ts";
import { load, memory } from "./load.ts";
import { mcp } from "./mcp.ts";
import { commands, send, stall } from "./slash.ts";

const wanted = process.argv.slice(2);
for (const [name, run] of Object.entries({ send, stall, commands, load, memory, mcp, browser })) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  console.log(`\n## ${name}`);
  const cleanups = [];
  try {
    await run({ after: (cleanup) => cleanups.unshift(cleanup) });
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}
