/**
 * Preloaded with `node --import`, ahead of DSH's entry script.
 *
 * MCP hosts start their servers in the user's project. DSH reads the current folder's `.env`,
 * and exits if it sets `PYTHONPATH` or the like, so leave that folder first.
 */
import process from "node:process";

const home: string | undefined = process.env["DSH_HOME"];
if (home) process.chdir(home);
