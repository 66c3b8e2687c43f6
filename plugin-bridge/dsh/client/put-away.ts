import { Cell } from "./cell.ts";

const KEY = "sideband.putAway";
const KEPT = 500;

/** The failures that the user has put away. It changes no job, so this browser alone remembers it. */
export class PutAway {
  readonly failures: Cell<readonly string[]> = new Cell<readonly string[]>(stored());

  add(failure: string): void {
    // Another tab may have stored some since.
    this.failures.update((known) => [...new Set([...known, ...stored(), failure])].slice(-KEPT));
    localStorage.setItem(KEY, this.failures.getSnapshot().join(" "));
  }
}

function stored(): string[] {
  try {
    return localStorage.getItem(KEY)?.split(" ") ?? [];
  } catch {
    // A browser that blocks site data throws here.
    return [];
  }
}
