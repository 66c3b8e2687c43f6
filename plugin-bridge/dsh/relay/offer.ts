/** The command, tools and skill of row `relay`. The engine checks the arguments, decides and words. */
import { within } from "../deadline.ts";
import type { Engine } from "../engine/engine.ts";
import type { EngineMethod, Params, Result } from "../engine/peer.ts";
import { OFFERINGS } from "../generated/offerings.ts";
import type { RelayTool } from "../generated/wire.ts";
import { registerCommand } from "../host/commands.ts";
import type { Context } from "../host/dsh.ts";
import { registerSkill, registerTool } from "../host/tools.ts";

/** Longer than a write waits for another program's lock: only a frozen engine gets here. */
const ANSWER_MS = 60_000;

export function offerRelay(ctx: Context, engine: Engine): void {
  const ask = <M extends EngineMethod>(
    method: M,
    params: Params<M>,
    signal: AbortSignal,
  ): Promise<Result<M>> => within(ANSWER_MS, engine.call(method, params, signal), signal);

  registerCommand(ctx, {
    ...OFFERINGS.command,
    handler: ({ rawInput }) => engine.call("relayCommand", { line: rawInput }),
  });
  registerTool(ctx, { ...OFFERINGS.doctor, execute: ({ signal }) => ask("relayDoctor", {}, signal) });
  registerTool(ctx, {
    ...OFFERINGS.write,
    approval: ({ agent, arguments: call, signal }) =>
      ask("relayToolApproval", { session: agent?.id ?? null, call: call as RelayTool }, signal),
    execute: async ({ arguments: call, signal }) => {
      const { result, warnings } = await ask("relayTool", call as RelayTool, signal);
      return warnings.length > 0 ? { ...result, warnings } : result;
    },
  });
  registerSkill(ctx, OFFERINGS.skill);
}
