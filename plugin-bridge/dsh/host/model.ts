/** One tool-free call through DSH's model service, which holds the keys. */
import { randomUUID } from "node:crypto";
import { messageOf } from "../errors.ts";
import type { Completion, ModelError, ModelName, ModelRequest } from "../generated/wire.ts";
import { type Chunk, type Context, type Failure, type Message, service } from "./dsh.ts";
import { pluginMessage } from "./log.ts";

interface Options extends ModelName {
  readonly system: string;
  readonly messages: readonly Message[];
  readonly maxTokens: number;
  readonly reasoningEffort?: string;
  readonly signal: AbortSignal;
}

declare module "./dsh.ts" {
  interface Llm {
    stream(options: Options): AsyncIterable<Chunk>;
    resolveModelInfo(provider: string, model: string): Promise<{ reasoning?: { efforts: { id: string }[] } }>;
  }
  interface Services {
    llm: Llm;
  }
}

export function defaultRoute(ctx: Context): ModelName | null {
  const { provider, model } = ctx.get("agentDefaultModel")?.currentSelection() ?? {};
  return provider && model ? { provider, model } : null;
}

/** Never rejects: whatever goes wrong is the result's `error`, for the engine to judge. */
export async function complete(
  ctx: Context,
  { provider, model }: ModelName,
  { system, user, maxTokens }: ModelRequest,
  signal: AbortSignal,
): Promise<Completion> {
  const completion: Completion = {
    text: "",
    reasoned: false,
    truncated: false,
    usage: { inputTokens: 0, outputTokens: 0 },
    error: modelError({ code: "TRANSPORT", message: "the model's answer ended early" }),
  };
  try {
    const llm = service(ctx, "llm");
    const { reasoning } = await llm.resolveModelInfo(provider, model);
    const effort = reasoning?.efforts.some(({ id }) => id === "off") ? { reasoningEffort: "off" } : {};
    const messages = [pluginMessage(randomUUID(), user, "Sideband summary")];
    for await (const chunk of llm.stream({
      provider,
      model,
      system,
      messages,
      maxTokens,
      signal,
      ...effort,
    })) {
      absorb(completion, chunk);
    }
  } catch (error) {
    const { failure } = Object(error) as { failure?: Failure };
    completion.error = modelError(failure ?? { code: "UNKNOWN", message: messageOf(error) });
  }
  return completion;
}

function absorb(completion: Completion, chunk: Chunk): void {
  if (chunk.type === "text-delta") {
    completion.text += chunk.text;
  } else if (chunk.type === "reasoning-delta") {
    completion.reasoned = true;
  } else if (chunk.type === "usage") {
    const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = chunk.usage;
    completion.usage = { inputTokens: inputTokens + cacheReadTokens + cacheWriteTokens, outputTokens };
  } else if (chunk.type === "finish") {
    completion.truncated = chunk.reason.kind === "max-tokens";
    completion.error = chunk.reason.failure ? modelError(chunk.reason.failure) : null;
  }
}

function modelError({ code, status, message, providerRetryAfterMs: wait }: Failure): ModelError {
  return { code, message, status: status ?? null, retryAfterMs: wait === undefined ? null : Math.ceil(wait) };
}
