/** The tools of row `sideband` for DSH's model. The engine checks the arguments, decides and words. */
import { randomUUID } from "node:crypto";
import type { Bridge } from "./bridge.ts";
import { within } from "./deadline.ts";
import { OFFERINGS } from "./generated/offerings.ts";
import type { Principal } from "./generated/wire.ts";
import { sessionAddress } from "./host/address.ts";
import { ANSWER_MS } from "./host/commands.ts";
import type { Context } from "./host/dsh.ts";
import { registerTool } from "./host/tools.ts";

/** Of use only to a model that may send. */
const SENDING: readonly string[] = ["sideband_targets", "sideband_send"];

/** Returns the function that says whether the model may send. While it may not, those tools cost no tokens. */
export function offerModelTools(ctx: Context, bridge: Bridge): (maySend: boolean) => void {
  const offered = new Map<string, () => void>();

  function offer({ name, calls, description, arguments: parameters }: ModelTool): () => void {
    return registerTool(ctx, {
      name,
      description,
      parameters,
      async execute({ agent, arguments: given, signal }): Promise<{ text: string }> {
        bridge.breaker.check();
        if (!agent) throw new Error(`${name} can be called only from a Session`);
        const folder = agent.session.header.cwd ?? null;
        const principal: Principal = { kind: "model", conversation: sessionAddress(agent.id), folder };
        const call = { id: randomUUID(), principal, name: calls, arguments: { ...Object(given) } };
        const { text } = await within(ANSWER_MS, bridge.engine.call("callTool", call, signal), signal);
        return { text };
      },
      render: ({ text }) => text,
    });
  }

  return (maySend): void => {
    for (const tool of OFFERINGS.modelTools) {
      if (maySend || !SENDING.includes(tool.name)) {
        offered.set(tool.name, offered.get(tool.name) ?? offer(tool));
      } else {
        offered.get(tool.name)?.();
        offered.delete(tool.name);
      }
    }
  };
}

type ModelTool = (typeof OFFERINGS.modelTools)[number];
