/**
 * Preloaded with `node --import`, ahead of DSH's entry script.
 *
 * MCP hosts start their servers in the user's project. DSH reads the current folder's `.env`,
 * and exits if it sets `PYTHONPATH` or the like, so leave that folder first. The server needs it,
 * since it gives the client's project, and `serve-mcp.ts` finds it under the symbol below. A
 * variable would not do: a `.env` could set it.
 */
import process from "node:process";

const home: string | undefined = process.env["DSH_HOME"];
Reflect.set(globalThis, Symbol.for("sideband.startFolder"), process.cwd());
if (home) process.chdir(home);
