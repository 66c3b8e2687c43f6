/** The settings card's requests. */
import process from "node:process";
import type { Bridge } from "../bridge.ts";
import type { Engine } from "../engine/engine.ts";
import type { Principal } from "../generated/wire.ts";
import type { Context } from "../host/dsh.ts";
import { listProviders } from "../host/model.ts";
import type { SavedSettings } from "../host/saved.ts";
import type { Card, Remote, SetupApi } from "./api.ts";

/** Only a page on this machine reaches these requests. */
const OWNER: Principal = { kind: "owner", folder: null };

function hasVariable(name: string): boolean {
  return Object.hasOwn(process.env, name) && Boolean(process.env[name]);
}

export function setupApi(
  ctx: Context,
  running: () => Promise<{ bridge: Bridge; saved: SavedSettings }>,
): Remote<SetupApi> {
  const engine = async (): Promise<Engine> => (await running()).bridge.engine;
  async function card(): Promise<Card> {
    const { bridge, saved } = await running();
    const [settings, providers] = await Promise.all([bridge.engine.call("settings", {}), listProviders(ctx)]);
    return { settings, providers, overridden: saved.overridden };
  }
  return {
    settings: card,
    async save({ changes }): Promise<Card> {
      const { bridge, saved } = await running();
      // What is saved is kept in a file, and a name that no variable has may be the key itself.
      if (changes?.apiKeyEnv && !hasVariable(changes.apiKeyEnv)) {
        throw new Error(
          "apiKeyEnv names no variable in DSH's environment; give its name, never the key itself",
        );
      }
      if (changes) await bridge.engine.call("checkSettings", { settings: saved.preview(changes) });
      await saved.save(changes);
      return card();
    },
    hasVariable: async ({ name }) => hasVariable(name),
    doctor: async () => (await engine()).call("relayDoctor", {}),
    plan: async ({ host }) => (await engine()).call("relayPlan", { principal: OWNER, host }),
    write: async ({ host }) => (await engine()).call("relayWrite", { principal: OWNER, host }),
  };
}
