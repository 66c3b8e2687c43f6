/** Row `sideband`: the slash command and its settings. */
import validate from "validator:settings";
import { Bridge } from "../bridge.ts";
import type { Settings } from "../generated/wire.ts";
import { registerCommand } from "../host/commands.ts";
import type { Context } from "../host/dsh.ts";
import { type ConfigSchema, configSchema } from "./config.ts";

export const name: string = "sideband";
export const inject: readonly string[] = ["agents", "commands", "sessions"];
export const Config: ConfigSchema = configSchema(validate);

export function apply(ctx: Context, config: Settings): void {
  const bridge = Bridge.join(ctx, "settings", config);
  registerCommand(ctx, {
    name: "sideband",
    description: "Hand context to another Session, Room or coding agent",
    input: {
      hint: "TARGET [--last N | --all | --new] [--focus TEXT] | targets | status | cancel | inbox | help",
    },
    handler: ({ agent, rawInput }) => bridge.command(agent, rawInput),
  });
}
