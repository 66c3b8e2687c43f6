/** The settings that the page saved, which lie over the row's configuration. */
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../errors.ts";
import type { Settings } from "../generated/wire.ts";
import type { ConfigSchema } from "../rows/config.ts";
import { NAME } from "../web/api.ts";
import { type Context, dshHome } from "./dsh.ts";
import { SettingsFile } from "./settings-file.ts";

interface Section {
  get(): Settings;
  watch(listener: (settings: Settings) => void): unknown;
  update(changes: object): Promise<void>;
  replace(section: object): Promise<void>;
}

/** DSH calls a schema to check a value, and sends its JSON to the page. */
type SectionSchema = ((value: unknown) => Settings) & { toJSON(): object };

declare module "./dsh.ts" {
  interface Services {
    /** Until 0.2, DSH keeps a section of `settings.yaml` for each plugin that asks. */
    settings: { register?(name: string, schema: SectionSchema, options: { base: Settings }): Section };
  }
}

export class SavedSettings {
  readonly #base: Settings;
  readonly #schema: ConfigSchema;
  readonly #section: Section;

  /** Throws if what was saved is invalid. */
  constructor(ctx: Context, base: Settings, schema: ConfigSchema) {
    this.#base = base;
    this.#schema = schema;
    const settings = ctx.get("settings");
    if (settings?.register) {
      const check = (value: unknown): Settings => this.#check(value, `section ${NAME} of settings.yaml: `);
      const sectionSchema = Object.assign(check, { toJSON: (): object => ({ type: "object", dict: {} }) });
      this.#section = settings.register(NAME, sectionSchema, { base });
    } else {
      const file = new SettingsFile({
        home: dshHome(ctx),
        resolve: (saved) => this.#check({ ...base, ...saved }, ""),
        onBadEdit: (error) => ctx.logger("sideband").warn("%s", messageOf(error)),
      });
      ctx.effect(() => () => file.close());
      this.#section = file;
    }
  }

  get current(): Settings {
    return this.#section.get();
  }

  get overridden(): boolean {
    return !isDeepStrictEqual({ ...this.current }, { ...this.#base });
  }

  /** `listener` hears of each save, and of each valid edit of the file. */
  watch(listener: (settings: Settings) => void): void {
    this.#section.watch(listener);
  }

  /** The settings as they would be. Throws if they would be invalid. */
  preview(changes: Partial<Settings>): Settings {
    return this.#check({ ...this.current, ...changes }, "");
  }

  save(changes: Partial<Settings> | null): Promise<void> {
    return changes ? this.#section.update(changes) : this.#section.replace({});
  }

  #check(value: unknown, place: string): Settings {
    const checked = this.#schema["~standard"].validate(value);
    if ("issues" in checked) throw new Error(place + checked.issues.map(({ message }) => message).join("; "));
    return checked.value as Settings;
  }
}
