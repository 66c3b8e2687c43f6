/** What the page may ask of the plugin. Both halves import this file. */
import type {
  Action,
  Choices,
  DoctorReport,
  FeedUpdate,
  HandoffForm,
  Inspection,
  McpHost,
  PlannedSetup,
  Recalled,
  Settings,
  SetupOutcome,
} from "../generated/wire.ts";

/** The name of the slash command, and of the section in DSH's settings. */
export const NAME = "sideband";

/** Open to every page that DSH trusts with its Sessions. */
export const JOBS_CHANNEL = "/sideband";
/** Open to pages on this machine alone, as DSH's own settings are. */
export const SETUP_CHANNEL = "/sideband-setup";

export interface JobsApi {
  watch(params: { session: string; after: number | null }): FeedUpdate;
  inspect(params: { session: string; job: string }): Inspection | null;
  choices(params: { session: string }): Choices;
  /** A repeat of `request` makes no second job. */
  handOff(params: { session: string; form: HandoffForm; request?: string }): void;
  act(params: { session: string; job: string; action: Action; noModel: boolean }): void;
  edit(params: { session: string; job: string; text: string; keepsOriginals?: boolean }): void;
  /** Each call is an event in the job's history. */
  recall(params: { session: string; job: string } & Sought): Recalled;
}

/** Among a handoff's original messages: words to search for, or a page of one message. */
export interface Sought {
  readonly query?: string;
  readonly message?: number;
  readonly page?: number;
}

export interface SetupApi {
  settings(params: object): Card;
  /** `null` forgets all that was saved, which leaves the row's configuration. */
  save(params: { changes: Partial<Settings> | null }): Card;
  /** Whether DSH's environment sets this variable. */
  hasVariable(params: { name: string }): boolean;
  doctor(params: object): DoctorReport;
  plan(params: { host: McpHost }): PlannedSetup;
  write(params: { host: McpHost }): SetupOutcome;
}

/** What the settings card shows. */
export interface Card {
  readonly settings: Settings;
  /** Something that was saved differs from the row's configuration. */
  readonly overridden: boolean;
  readonly providers: readonly Provider[];
}

export interface Provider {
  readonly id: string;
  readonly name: string;
  readonly models: readonly { readonly id: string; readonly name: string }[];
}

/** An API as it is served and called: asynchronous, and open to a change of mind. */
export type Remote<Api> = {
  readonly [M in keyof Api]: Api[M] extends (params: infer P) => infer R
    ? (params: P, signal: AbortSignal) => Promise<R>
    : never;
};
