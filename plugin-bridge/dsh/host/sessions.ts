/** DSH's Sessions, loaded or not. */
import { setImmediate as breathe } from "node:timers/promises";
import type { ConversationInfo, ModelName, NewConversation, Permission, Source } from "../generated/wire.ts";
import type { Adapter, SessionRequest } from "./adapter.ts";
import { sessionAddress } from "./address.ts";
import type { Breaker } from "./breaker.ts";
import { Catalog } from "./catalog.ts";
import { Conversation } from "./conversation.ts";
import { type Agent, type Context, type Facts, type Session, type SessionHeader, service } from "./dsh.ts";
import { readModel } from "./entries.ts";
import { type Log, Walk } from "./log.ts";
import { runEmptyTurn } from "./wakes.ts";

/** Sessions to describe before other work gets its turn: about two milliseconds. */
const SLICE = 32;
const PERMISSIONS: readonly Permission[] = ["read-only", "workspace-write", "danger-full-access"];

export class Sessions {
  readonly #ctx: Context;
  readonly #adapter: Adapter;
  readonly #breaker: Breaker;
  readonly #catalog: Catalog;
  /** What had to be read from the logs of Sessions that have not been loaded since. */
  readonly #read = new Map<string, Facts>();
  #archived = new Set<string>();

  constructor(ctx: Context, adapter: Adapter, breaker: Breaker, onDeleted: () => void) {
    this.#ctx = ctx;
    this.#adapter = adapter;
    this.#breaker = breaker;
    this.#catalog = new Catalog(adapter, onDeleted);
  }

  /** Call it when a Session is unloaded: its log may have changed since it was read. */
  unloaded(session: Session): void {
    this.#read.delete(session.id);
    this.#catalog.unloaded(session.id);
  }

  /** Whether a Session has been archived since the last call. */
  archiveGrew(): boolean {
    const before = this.#archived;
    this.#archived = new Set(service(this.#ctx, "workspaceRegistry").archivedSessionIds);
    return [...this.#archived].some((id) => !before.has(id));
  }

  /** The Sessions with these ids, or all. Ids that were seen before cost no disk access. */
  async list(ids: readonly string[] | null | undefined): Promise<ConversationInfo[]> {
    const store = service(this.#ctx, "sessions");
    if (ids?.some((id) => !this.#header(id))) await this.#catalog.refresh();
    const wanted = ids ?? [...(await this.#catalog.ids()), ...store.list().map((session) => session.id)];
    const archived = new Set(service(this.#ctx, "workspaceRegistry").archivedSessionIds);
    const agents = service(this.#ctx, "agents");
    const found: ConversationInfo[] = [];
    for (const [index, id] of [...new Set(wanted)].entries()) {
      if (index % SLICE === SLICE - 1) await breathe();
      const header = this.#header(id);
      if (!header) continue;
      const session = store.get(id);
      const { title, sessionListMetadata } = session ? this.#facts(session) : await this.#storedFacts(header);
      found.push({
        id,
        title: title ?? null,
        cwd: header.cwd ?? null,
        running: agents.get(id)?.status === "running",
        loaded: session !== undefined,
        archived: archived.has(id),
        subagent: header.origin === "subagent",
        blank: sessionListMetadata?.blank ?? false,
        updatedAt: Math.max(header.createdAt, sessionListMetadata?.lastPromptAt ?? 0),
      });
    }
    return found;
  }

  /** How the engine knows the Session that a command came from. */
  describe({ id, session, options }: Agent): Source {
    const place = { id, title: this.#facts(session).title ?? null, cwd: session.header.cwd ?? null };
    return sourceOf(place, session.requestHeader()?.config ?? options);
  }

  /** A Session's conversation as it stands at this call. */
  freeze(session: Session): Conversation {
    return new Conversation(this.#adapter.log(session), this.#adapter.unlogged(session));
  }

  /** The same for any Session. One that is not loaded is read from its stored log, and stays unloaded. */
  async open(id: string): Promise<{ source: Source; conversation: Conversation }> {
    const agent = service(this.#ctx, "agents").get(id);
    if (agent) return { source: this.describe(agent), conversation: this.freeze(agent.session) };
    const [[info], log] = await Promise.all([this.list([id]), this.#adapter.storedLog(id)]);
    if (!info || !log) throw new Error(`Session ${id} does not exist`);
    return { source: sourceOf(info, await lastModel(log)), conversation: new Conversation(log, []) };
  }

  /** A Session's agent, loaded if need be. Loading starts no turn. */
  async agent(id: string): Promise<Agent> {
    try {
      const agent =
        service(this.#ctx, "agents").get(id) ??
        (await service(this.#ctx, "typert").lookups.get("agent").resolve(id));
      if (!agent) throw new Error(`Session ${id} does not exist`);
      return agent;
    } catch (error) {
      // It may have been deleted since it was listed, and then its mail must fail.
      if (this.#catalog.get(id)) await this.#catalog.refresh();
      throw error;
    }
  }

  /** Each step is safe to repeat, so a second call finishes what a crash interrupted. */
  async create({ id, title, like, folder }: NewConversation): Promise<void> {
    this.#breaker.check();
    await this.#adapter.createSession(
      like ? await this.#requestLike(id, like) : await this.#requestIn(id, folder),
    );
    const agent = await this.agent(id);
    const facts = this.#facts(agent.session);
    if (!facts.title) await this.#adapter.rename(id, title);
    // The sidebar hides a Session that has had no turn, and its New Session button reuses one.
    if (facts.sessionListMetadata?.blank) await runEmptyTurn(agent);
    await service(this.#ctx, "sessions").flush(agent.session);
  }

  /** Never from DSH's cache alone, which may be behind the log. */
  async permission(id: string): Promise<Permission | null> {
    const session = service(this.#ctx, "sessions").get(id);
    const facts = session ? this.#facts(session) : await this.#adapter.storedFacts(id);
    return PERMISSIONS.find((preset) => preset === facts.permissions?.currentValue) ?? null;
  }

  workspaces(): string[] {
    return service(this.#ctx, "workspaceRegistry")
      .list()
      .map(({ path }) => path);
  }

  async #requestLike(sessionId: string, like: string): Promise<SessionRequest> {
    const { session: model } = await this.agent(like);
    const workspaces = service(this.#ctx, "workspaceRegistry").list();
    const workspace =
      workspaces.find(({ sessionIds }) => sessionIds.includes(like)) ??
      workspaces.find(({ path }) => path === model.header.cwd);
    const place = workspace ? { workspaceId: workspace.id } : { cwd: model.header.cwd };
    return { sessionId, agentPreset: this.#presetOf(model), ...place };
  }

  /** The folder becomes a workspace, since the sidebar lists Sessions by theirs. */
  async #requestIn(sessionId: string, folder: string | null): Promise<SessionRequest> {
    if (!folder) throw new Error("a new Session needs a folder");
    return { sessionId, workspaceId: await this.#adapter.createWorkspace(folder) };
  }

  #header(id: string): SessionHeader | undefined {
    return service(this.#ctx, "sessions").get(id)?.header ?? this.#catalog.get(id);
  }

  /** DSH keeps these up to date event by event, whereas its title service scans the log. */
  #facts(session: Session): Facts {
    return service(this.#ctx, "sessionProjections").snapshot(session).values;
  }

  /** DSH's cache can miss the first title and the first turn; then the log is read, once. */
  async #storedFacts(header: SessionHeader): Promise<Facts> {
    const cached = this.#adapter.cachedFacts(header);
    if (cached?.title && cached.sessionListMetadata?.blank === false) return cached;
    // One unreadable log must not hide the other Sessions.
    const facts =
      this.#read.get(header.id) ??
      (await this.#adapter.storedFacts(header.id).catch((): Facts => cached ?? {}));
    this.#read.set(header.id, facts);
    return facts;
  }

  /** The preset can be switched until the first turn, which leaves the header behind. */
  #presetOf(session: Session): string | undefined {
    let preset = session.header.agentPreset;
    for (const entry of this.#adapter.log(session).from(0)) {
      if (entry.type === "turnStart") break;
      if (entry.type === "preset") preset = entry.preset;
    }
    return preset;
  }
}

function sourceOf(
  { id, title, cwd }: Pick<ConversationInfo, "id" | "title" | "cwd">,
  { provider, model }: Partial<ModelName> = {},
): Source {
  const route = provider && model ? ({ kind: "host", provider, model } as const) : null;
  return { address: sessionAddress(id), title, folder: cwd, route };
}

async function lastModel(log: Log): Promise<ModelName | undefined> {
  let model: ModelName | undefined;
  await new Walk(log).until((entry, seq) => {
    if (entry.type === "other") model = log.read(seq, readModel);
    return model !== undefined;
  });
  return model;
}
