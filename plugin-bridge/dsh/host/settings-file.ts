/**
 * Saved settings on a DSH that keeps none for its plugins.
 *
 * DSH would have us rewrite the row's own configuration, which reloads the row, fails under a home-level patch,
 * and leaves nothing to reset to. So they have a file of their own.
 */
import { existsSync, readFileSync, renameSync, unwatchFile, watchFile, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { isDeepStrictEqual } from "node:util";
import { CORE_SCHEMA, dump, load } from "js-yaml";
import { messageOf } from "../errors.ts";
import type { Settings } from "../generated/wire.ts";
import { NAME } from "../web/api.ts";

const FILE = "sideband-settings.yaml";
/** Where an earlier DSH kept them, in the order of 0.2's renaming, which carries no section of ours over. */
const EARLIER_FILES: readonly string[] = ["settings.yaml", "settings.yaml.imported"];
const POLL_MS = 1_000;

export interface SettingsFileOptions {
  readonly home: string;
  /** The settings in force with these saved ones. Throws if they are invalid. */
  resolve(saved: object): Settings;
  /** The file was edited and is now invalid. The last good settings stay in force. */
  onBadEdit(error: unknown): void;
}

export class SettingsFile {
  readonly #path: string;
  readonly #options: SettingsFileOptions;
  readonly #listeners: ((settings: Settings) => void)[] = [];
  #current: Settings;

  constructor(options: SettingsFileOptions) {
    this.#options = options;
    this.#path = join(options.home, FILE);
    const earlier = existsSync(this.#path) ? undefined : earlierSection(options.home);
    if (earlier) this.#write(earlier);
    this.#current = this.#load();
    watchFile(this.#path, { interval: POLL_MS, persistent: false }, this.#onEdit);
  }

  get(): Settings {
    return this.#current;
  }

  watch(listener: (settings: Settings) => void): void {
    this.#listeners.push(listener);
  }

  async update(changes: object): Promise<void> {
    await this.replace({ ...readMapping(this.#path), ...changes });
  }

  async replace(saved: object): Promise<void> {
    const settings = this.#options.resolve(saved);
    this.#write(saved);
    this.#apply(settings);
  }

  close(): void {
    unwatchFile(this.#path, this.#onEdit);
  }

  readonly #onEdit = (): void => {
    try {
      this.#apply(this.#load());
    } catch (error) {
      this.#options.onBadEdit(error);
    }
  };

  #load(): Settings {
    const saved = readMapping(this.#path) ?? {};
    try {
      return this.#options.resolve(saved);
    } catch (error) {
      throw new Error(`${this.#path}: ${messageOf(error)}`);
    }
  }

  #apply(settings: Settings): void {
    // The watcher also reports our own writes, and a file that was never there.
    if (isDeepStrictEqual(settings, this.#current)) return;
    this.#current = settings;
    for (const listener of this.#listeners) listener(settings);
  }

  #write(saved: object): void {
    const draft = `${this.#path}.${process.pid}.tmp`;
    writeFileSync(draft, dump(saved), { mode: 0o600, flush: true });
    renameSync(draft, this.#path);
  }
}

function earlierSection(home: string): object | undefined {
  for (const name of EARLIER_FILES) {
    const sections = readMapping(join(home, name));
    if (sections) return sections[NAME] as object | undefined;
  }
  return undefined;
}

/** Nothing if there is no such file. */
function readMapping(path: string): Record<string, unknown> | undefined {
  try {
    const mapping = load(readFileSync(path, "utf8"), { schema: CORE_SCHEMA }) ?? {};
    if (typeof mapping !== "object" || Array.isArray(mapping))
      throw new Error("expected lines of `key: value`");
    return mapping as Record<string, unknown>;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new Error(`${path}: ${messageOf(error)}`);
  }
}
