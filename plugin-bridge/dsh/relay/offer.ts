/** The command, tools and skill of row `relay`. The engine checks the arguments, decides and words. */
import type { Bridge } from "../bridge.ts";
import { within } from "../deadline.ts";
import type { EngineMethod, Params, Result } from "../engine/peer.ts";
import { OFFERINGS } from "../generated/offerings.ts";
import type { RelayTool } from "../generated/wire.ts";
import { ANSWER_MS, registerCommand } from "../host/commands.ts";
import type { Context } from "../host/dsh.ts";
import { registerSkill, registerTool } from "../host/tools.ts";

export function offerRelay(ctx: Context, started: Promise<Bridge>): void {
  /** While Sideband is off, everything here answers with the reason, the doctor included. */
  async function call<M extends EngineMethod>(
    method: M,
    params: Params<M>,
    signal?: AbortSignal,
  ): Promise<Result<M>> {
    const { engine, breaker } = await started;
    breaker.check();
    return engine.call(method, params, signal);
  }
  const ask = <M extends EngineMethod>(
    method: M,
    params: Params<M>,
    signal: AbortSignal,
  ): Promise<Result<M>> => within(ANSWER_MS, call(method, params, signal), signal);

  registerCommand(ctx, {
    ...OFFERINGS.command,
    handler: ({ rawInput }) => call("relayCommand", { line: rawInput }),
  });
  registerTool(ctx, { ...OFFERINGS.doctor, execute: ({ signal }) => ask("relayDoctor", {}, signal) });
  registerTool(ctx, {
    ...OFFERINGS.write,
    approval: ({ agent, arguments: given, signal }) =>
      ask("relayToolApproval", { session: agent?.id ?? null, call: given as RelayTool }, signal),
    execute: async ({ arguments: given, signal }) => {
      const { result, warnings } = await ask("relayTool", given as RelayTool, signal);
      return warnings.length > 0 ? { ...result, warnings } : result;
    },
  });
  registerSkill(ctx, OFFERINGS.skill);
}
