/** Row `sideband`: the slash command, the model's tools, the settings and the page. */
import validate from "validator:settings";
import { Bridge } from "../bridge.ts";
import { messageOf } from "../errors.ts";
import type { Settings } from "../generated/wire.ts";
import { registerCommand } from "../host/commands.ts";
import type { Context } from "../host/dsh.ts";
import { loggedReply } from "../host/page.ts";
import { SavedSettings } from "../host/saved.ts";
import { whenSupported } from "../host/support.ts";
import { offerModelTools } from "../model-tools.ts";
import { servePage } from "../web/serve.ts";
import { type ConfigSchema, configSchema } from "./config.ts";

export const name: string = "sideband";
/** The start-up check looks for the rest: a row that waits for a missing service could not say what is wrong. */
export const inject: readonly string[] = ["commands"];
export const Config: ConfigSchema = configSchema(validate, (cause) =>
  Bridge.refuse("settings", `row sideband: ${cause}`),
);

export function apply(ctx: Context, config: Settings): void {
  const started = whenSupported(ctx, (generation) => {
    const saved = savedSettings(ctx, config);
    const bridge = Bridge.join(ctx, generation, "settings", saved.current);
    const letSend = offerModelTools(ctx, bridge);
    letSend(saved.current.agentSends !== "off");
    saved.watch((settings: Settings): void => {
      bridge.reconfigure(settings);
      letSend(settings.agentSends !== "off");
    });
    return { bridge, saved };
  });
  servePage(ctx, started);
  registerCommand(ctx, {
    name: "sideband",
    description: "Hand context to another Session or coding agent",
    input: {
      hint: "TARGET [--last N | --all | --new] [--focus TEXT] | note | pull | continue | targets | status | help",
    },
    // The line may hold a focus, a note or a query. DSH would keep it for good, and from 0.2 on sends its log to the provider.
    recordInput: false,
    handler: async (call) => loggedReply(call) ?? (await started).bridge.command(call.agent, call.rawInput),
  });
}

function savedSettings(ctx: Context, config: Settings): SavedSettings {
  try {
    return new SavedSettings(ctx, config, configSchema(validate));
  } catch (error) {
    Bridge.refuse("settings", messageOf(error));
    throw new Error(`Sideband is not running: ${messageOf(error)}. Correct that, and restart DSH.`);
  }
}
