/** A DSH process's one link to the engine, shared by the rows `sideband` and `relay`. */
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { Engine } from "./engine/engine.ts";
import { chosenStore, describeInstallation } from "./engine/installation.ts";
import type { Params, Result } from "./engine/peer.ts";
import type { Generation } from "./host/adapter.ts";
import { Breaker } from "./host/breaker.ts";
import { type Agent, type Context, dshHome, rootOf, rowsLoaded } from "./host/dsh.ts";
import { Host } from "./host/host.ts";
import { rowsStarted } from "./host/support.ts";

/** The rows' configurations, as the user wrote them. */
type Rows = Omit<Params<"configure">, "installation">;

let current: Bridge | undefined;
/** Why a row's configuration was refused. From 0.2 on, DSH then runs without that row. */
const refusals = new Map<keyof Rows, string>();

export class Bridge {
  readonly engine: Engine;
  readonly host: Host;
  readonly breaker: Breaker;
  /** Runs at shutdown or when the last row leaves, whichever is first. */
  readonly #close: () => void | Promise<void>;
  readonly #home: string;
  readonly #joined = new Set<keyof Rows>();
  readonly #everJoined = new Set<keyof Rows>();
  #rows: Rows = { settings: {} as Rows["settings"], relay: null };

  /** Hands a row's configuration to the engine, to which DSH stays attached for as long as any row is loaded. */
  static join<K extends keyof Rows>(ctx: Context, generation: Generation, row: K, config: Rows[K]): Bridge {
    current ??= new Bridge(rootOf(ctx), generation);
    const bridge = current;
    ctx.effect(() => {
      bridge.#joined.add(row);
      bridge.#everJoined.add(row);
      refusals.delete(row);
      bridge.#configure({ ...bridge.#rows, [row]: config });
      return () => bridge.#leave(row);
    });
    return bridge;
  }

  /** The other row must not run the engine on this one's defaults, which may choose another model or wider roots. */
  static refuse(row: keyof Rows, cause: string): void {
    refusals.set(row, cause);
  }

  /** It lives on the root context, so that one row can be reloaded while the other keeps the engine. */
  private constructor(root: Context, generation: Generation) {
    const logger = root.logger("sideband");
    const home = dshHome(root);
    this.#home = home;
    const versions = `DSH ${describeInstallation(home).dshVersion ?? "(unknown)"}, Sideband ${manifest.version}`;
    this.breaker = new Breaker(root, logger, versions);
    this.engine = new Engine({
      store: chosenStore() ?? join(home, "sideband"),
      logger,
      handlers: () => this.host.handlers(),
      hostReady: () => rowsLoaded(root).then(rowsStarted),
      greeting: () => {
        for (const [row, cause] of refusals) {
          if (!this.#everJoined.has(row)) throw new Error(`its configuration is invalid: ${cause}`);
        }
        return { ...this.#rows, installation: describeInstallation(home) };
      },
    });
    this.host = new Host(root, generation.connect(root), this.breaker, this.engine, logger);
    this.#close = root.effect(() => () => {
      current = undefined;
      this.engine.stop();
      this.host.close();
    });
    this.engine.start();
  }

  /** Runs what follows `/sideband`, on the conversation as it stands at this call. */
  command(agent: Agent, line: string): Promise<Result<"command">> {
    this.breaker.check();
    return this.host.freeze(agent.session, (capture) => {
      const source = this.host.sessions.describe(agent);
      const command = { request: randomUUID(), source, capture, line, repeated: false };
      return this.engine.call("command", command, undefined, { repeated: true });
    });
  }

  /** New settings for a row that has joined. */
  reconfigure(settings: Rows["settings"]): void {
    this.#configure({ ...this.#rows, settings });
  }

  #configure(rows: Rows): void {
    this.#rows = rows;
    this.engine.configure({ ...rows, installation: describeInstallation(this.#home) });
  }

  /** A row leaves its settings in force: during its reload, no job or client may fall back to the defaults. */
  #leave(row: keyof Rows): void | Promise<void> {
    this.#joined.delete(row);
    if (this.#joined.size === 0) return this.#close();
  }
}
