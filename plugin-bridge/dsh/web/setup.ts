/** The settings card's requests. */
import type { Bridge } from "../bridge.ts";
import type { Context } from "../host/dsh.ts";
import { listProviders, type SavedSettings } from "../host/saved.ts";
import type { Card, Remote, SetupApi } from "./api.ts";

export function setupApi(ctx: Context, { engine }: Bridge, saved: SavedSettings): Remote<SetupApi> {
  async function card(): Promise<Card> {
    const [settings, providers] = await Promise.all([engine.call("settings", {}), listProviders(ctx)]);
    return { settings, providers, overridden: saved.overridden };
  }
  return {
    settings: card,
    async save({ changes }): Promise<Card> {
      if (changes) await engine.call("checkSettings", { settings: saved.preview(changes) });
      await saved.save(changes);
      return card();
    },
    doctor: () => engine.call("relayDoctor", {}),
    plan: ({ host }) => engine.call("relayPlan", { host }),
    write: ({ host }) => engine.call("relayWrite", { host }),
  };
}
