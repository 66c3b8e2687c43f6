/** Row `sideband`: the slash command, its settings and the page. */
import validate from "validator:settings";
import { Bridge } from "../bridge.ts";
import type { Settings } from "../generated/wire.ts";
import { registerCommand } from "../host/commands.ts";
import type { Context } from "../host/dsh.ts";
import { loggedReply } from "../host/page.ts";
import { SavedSettings } from "../host/saved.ts";
import { servePage } from "../web/serve.ts";
import { type ConfigSchema, configSchema } from "./config.ts";

export const name: string = "sideband";
export const inject: readonly string[] = ["agents", "commands", "sessions", "settings"];
export const Config: ConfigSchema = configSchema(validate);

export function apply(ctx: Context, config: Settings): void {
  const saved = new SavedSettings(ctx, config, Config);
  const bridge = Bridge.join(ctx, "settings", saved.current);
  saved.watch((settings: Settings): void => bridge.reconfigure(settings));
  servePage(ctx, bridge, saved);
  registerCommand(ctx, {
    name: "sideband",
    description: "Hand context to another Session, Room or coding agent",
    input: {
      hint: "TARGET [--last N | --all | --new] [--focus TEXT] | targets | status | cancel | inbox | help",
    },
    handler: (call) => loggedReply(call) ?? bridge.command(call.agent, call.rawInput),
  });
}
