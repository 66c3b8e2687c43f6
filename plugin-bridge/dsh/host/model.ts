/** One tool-free call through DSH's model service, which holds the keys. */
import { randomUUID } from "node:crypto";
import { messageOf } from "../errors.ts";
import type { Completion, ModelError, ModelName, ModelRequest } from "../generated/wire.ts";
import type { Provider } from "../web/api.ts";
import { type Chunk, type Context, type Failure, type Message, service } from "./dsh.ts";

interface Options extends ModelName {
  readonly system: string;
  readonly messages: readonly Message[];
  readonly maxTokens: number;
  readonly reasoningEffort?: string;
  readonly signal: AbortSignal;
}

declare module "./dsh.ts" {
  interface Llm {
    listProviders(): { id: string; name: string }[];
    listModels(provider: string): Promise<Provider["models"]>;
    stream(options: Options): AsyncIterable<Chunk>;
    resolveModelInfo(provider: string, model: string): Promise<{ reasoning?: { efforts: { id: string }[] } }>;
  }
  interface Services {
    llm: Llm;
  }
}

/** From the least reasoning to the most. */
const EFFORTS: readonly string[] = ["off", "none", "minimal", "low", "medium", "high", "xhigh", "max"];
/** The ways in which a stream ends that say how much of the answer is there. */
const KNOWN_ENDINGS: readonly string[] = ["stop", "max-tokens"];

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
    const lowest = lowestEffort(reasoning?.efforts.map(({ id }) => id) ?? []);
    const effort = lowest === undefined ? {} : { reasoningEffort: lowest };
    // No log stores this message, so its source need not suit a format.
    const source = { kind: "user" };
    const messages: Message[] = [
      { id: randomUUID(), role: "user", content: [{ type: "text", text: user }], source },
    ];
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

/** Providers list their efforts from low to high, which decides among names that we do not know. */
function lowestEffort(offered: readonly string[]): string | undefined {
  const lowestKnown = EFFORTS.find((effort) => offered.includes(effort));
  const allKnown = offered.every((effort) => EFFORTS.includes(effort));
  return allKnown || lowestKnown === "off" ? lowestKnown : offered[0];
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
    const { kind, failure } = chunk.reason;
    const unfinished = { code: kind.toUpperCase().replaceAll("-", "_"), message: "" };
    completion.truncated = kind === "max-tokens";
    completion.error = !failure && KNOWN_ENDINGS.includes(kind) ? null : modelError(failure ?? unfinished);
  }
}

function modelError({ code, status, message, providerRetryAfterMs: wait }: Failure): ModelError {
  return { code, message, status: status ?? null, retryAfterMs: wait === undefined ? null : Math.ceil(wait) };
}

/** A provider that cannot list its models does not hide the others. */
export async function listProviders(ctx: Context): Promise<Provider[]> {
  const llm = service(ctx, "llm");
  const listed = await Promise.allSettled(
    llm.listProviders().map(async ({ id, name }): Promise<Provider> => {
      const models = await llm.listModels(id);
      return { id, name, models: models.map((model) => ({ id: model.id, name: model.name })) };
    }),
  );
  return listed.flatMap((provider) => (provider.status === "fulfilled" ? [provider.value] : []));
}
