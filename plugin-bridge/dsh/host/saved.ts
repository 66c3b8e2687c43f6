/** Our section of DSH's `settings.yaml`, which lies over the row's configuration, and the models to choose from. */
import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../generated/wire.ts";
import type { ConfigSchema } from "../rows/config.ts";
import { NAME, type Provider } from "../web/api.ts";
import { type Context, service } from "./dsh.ts";

interface Section {
  get(): Settings;
  watch(listener: (settings: Settings) => void): unknown;
  update(changes: object): Promise<void>;
  replace(section: object): Promise<void>;
}

/** DSH calls a schema to check a value, and sends its JSON to the page. */
type SectionSchema = ((value: unknown) => Settings) & { toJSON(): object };

declare module "./dsh.ts" {
  interface Llm {
    listProviders(): { id: string; name: string }[];
    listModels(provider: string): Promise<Provider["models"]>;
  }
  interface Services {
    settings: { register(name: string, schema: SectionSchema, options: { base: Settings }): Section };
  }
}

export class SavedSettings {
  readonly #base: Settings;
  readonly #schema: ConfigSchema;
  readonly #section: Section;

  /** Throws if what was saved is invalid, as the row's own configuration would. */
  constructor(ctx: Context, base: Settings, schema: ConfigSchema) {
    this.#base = base;
    this.#schema = schema;
    const check = (value: unknown): Settings => this.#check(value, `section ${NAME} of settings.yaml: `);
    const sectionSchema = Object.assign(check, { toJSON: (): object => ({ type: "object", dict: {} }) });
    this.#section = service(ctx, "settings").register(NAME, sectionSchema, { base });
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

/** A provider that cannot list its models does not hide the others. */
export async function listProviders(ctx: Context): Promise<Provider[]> {
  const llm = service(ctx, "llm");
  const listed = await Promise.allSettled(
    llm.listProviders().map(async ({ id, name }): Promise<Provider> => {
      const models = await llm.listModels(id);
      return { id, name, models: models.map((model) => ({ id: model.id, name: model.name })) };
    }),
  );
  return listed.flatMap((provider) => (provider.status === "fulfilled" ? [provider.value] : []));
}
