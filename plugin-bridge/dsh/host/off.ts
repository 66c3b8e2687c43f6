/** Why Sideband is off: the words, and the note in DSH's home from which `sideband relay doctor` repeats them. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../errors.ts";
import { type Context, dshHome } from "./dsh.ts";

/** The versions of DSH that Sideband has been run on. */
const TESTED = "0.2.1-rc.2 and 0.1.0-rc.8";

interface Note {
  readonly message: string;
  /** The versions of DSH and Sideband under which it outlasts a restart. */
  readonly holdsFor?: string;
}

export function offNotePath(ctx: Context): string {
  return join(dshHome(ctx), "sideband-off.json");
}

/** Writes the note, and returns the error that answers the user. */
export function turnOff(
  ctx: Context,
  cause: string,
  remedy = "Update Sideband, or use one of those.",
  holdsFor?: string,
): Error {
  const message = `Sideband is off: ${cause}.\nIt works on the web profile of DSH ${TESTED}. ${remedy} Capsules that wait are kept.`;
  try {
    writeFileSync(offNotePath(ctx), JSON.stringify({ message, holdsFor } satisfies Note), { flush: true });
  } catch (error) {
    ctx.logger("sideband").warn("%s", messageOf(error));
  }
  return new Error(message);
}

/** The error of a note that still holds for these versions. Any other note is removed. */
export function stillOff(ctx: Context, versions: string): Error | undefined {
  const path = offNotePath(ctx);
  try {
    const { message, holdsFor } = JSON.parse(readFileSync(path, "utf8")) as Note;
    if (holdsFor === versions) return new Error(message);
  } catch {
    // There is no note, or only a torn one.
  }
  rmSync(path, { force: true });
  return undefined;
}
