/** Row `relay`: relay setup, and the settings for MCP clients. */
import validate from "validator:relay";
import { Bridge } from "../bridge.ts";
import type { RelaySettings } from "../generated/wire.ts";
import type { Context } from "../host/dsh.ts";
import { whenSupported } from "../host/support.ts";
import { offerRelay } from "../relay/offer.ts";
import { type ConfigSchema, configSchema } from "./config.ts";

export const name: string = "relay";
export const inject: readonly string[] = ["commands"];
export const Config: ConfigSchema = configSchema(validate, (cause) =>
  Bridge.refuse("relay", `row relay: ${cause}`),
);

export function apply(ctx: Context, config: RelaySettings): void {
  offerRelay(
    ctx,
    whenSupported(ctx, (generation) => Bridge.join(ctx, generation, "relay", config)),
  );
}
