/** Decides, once DSH has loaded, whether Sideband can work on it. If it cannot, nothing is started. */
import type { Generation } from "./adapter.ts";
import { type Context, rowsLoaded } from "./dsh.ts";
import { current } from "./generations/current.ts";
import { rc8 } from "./generations/rc8.ts";
import { turnOff } from "./off.ts";

/** The functions that every generation has, as `service.path`. */
const NEEDS: readonly string[] = [
  "agents.get",
  "dshHomePath",
  "llm.resolveModelInfo",
  "llm.stream",
  "sessionPersistence.list",
  "sessionProjectionCache.cachedSnapshot",
  "sessionProjectionCache.coldSnapshot",
  "sessionProjections.snapshot",
  "sessions.flush",
  "sessions.get",
  "sessions.list",
  "typert.lookups.get",
  "workspaceRegistry.list",
];

/** The starts under way. */
const starting = new Set<Promise<unknown>>();

/** Resolves once each of our rows has started or failed. */
export async function rowsStarted(): Promise<void> {
  await Promise.allSettled(starting);
}

/** Runs `start` if the row is still loaded by then. Otherwise it rejects, with a sentence for the user. */
export function whenSupported<T>(row: Context, start: (generation: Generation) => T): Promise<T> {
  let unloaded = false;
  row.effect(() => () => {
    unloaded = true;
  });
  const logger = row.logger("sideband");
  const started = rowsLoaded(row).then((): T => {
    if (unloaded) throw new Error("Sideband is not running: it is being unloaded.");
    return start(generationOf(row));
  });
  starting.add(started);
  started
    .finally(() => starting.delete(started))
    .catch((error: Error): void => {
      if (!unloaded) logger.warn("%s", error.message);
    });
  return started;
}

function generationOf(ctx: Context): Generation {
  const generation = ctx.get("apiProxy" as never) ? rc8 : current;
  const missing = [...NEEDS, ...generation.needs].filter((path) => !hasFunction(ctx, path));
  if (missing.length > 0) throw turnOff(ctx, `this DSH, or this profile of it, lacks ${missing.join(", ")}`);
  return generation;
}

function hasFunction(ctx: Context, path: string): boolean {
  const [name, ...keys] = path.split(".");
  try {
    let found: unknown = ctx.get(name as never);
    for (const key of keys) found = (found as Record<string, unknown>)[key];
    return typeof found === "function";
  } catch {
    return false;
  }
}
