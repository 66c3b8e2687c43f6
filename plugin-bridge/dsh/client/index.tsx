/**
 * The browser half's entry. DSH shows no page at all if one plugin fails to load, throws, or waits for a service.
 * So this file names no service and imports nothing of DSH's, and on a DSH that we do not know it adds nothing.
 */
import type { Context } from "./dsh/context.ts";

export async function apply(ctx: Context): Promise<void> {
  try {
    const { startOnKnownDsh } = await import("./start.tsx");
    startOnKnownDsh(ctx);
  } catch (error) {
    console.warn("Sideband leaves this page alone:", error);
  }
}
