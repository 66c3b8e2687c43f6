/** Tools and skills for DSH's model. Each lasts as long as its row, where the profile has the service. */
import { messageOf } from "../errors.ts";
import { type Agent, type Context, service } from "./dsh.ts";

interface Call {
  readonly name: string;
  readonly arguments: unknown;
  readonly agent?: Agent;
  readonly signal: AbortSignal;
}

type Gate = { kind: "allow" } | { kind: "deny" | "ask"; reason: string };

export interface Skill {
  readonly name: string;
  readonly description: string;
  readonly content: string;
}

declare module "./dsh.ts" {
  interface Services {
    tools: { register(definition: object): unknown };
    skills: { register(skill: Skill & { source: "bundled" }): unknown };
  }
  interface Events {
    "tools/pre-execute"(call: Call, next: () => Promise<Gate>): Promise<Gate>;
  }
}

export interface Tool<Value extends object> {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema, which DSH shows to the model and does not enforce. */
  readonly parameters: object;
  /** What the user must approve first, if anything. */
  approval?(call: Call): Promise<string | null>;
  execute(call: Call): Promise<Value>;
  /** What the model reads of a result. Without it, that is the result as JSON. */
  render?(value: Value): string;
}

/** Returns the function that takes the tool away early. */
export function registerTool<Value extends object>(row: Context, tool: Tool<Value>): () => void {
  const { approval, execute, render = (value): string => JSON.stringify(value, null, 2), ...schema } = tool;
  const scope = row.inject(["tools"], (ctx: Context): void => {
    service(ctx, "tools").register({
      ...schema,
      output: {
        schema: { type: "object", additionalProperties: true },
        render: (_: unknown, value: Value) => [{ type: "text", text: render(value) }],
      },
      execute: (_: unknown, call: Call) => execute(call),
    });
    if (!approval) return;
    const gate = async (call: Call, next: () => Promise<Gate>): Promise<Gate> => {
      const others = await next();
      if (call.name !== schema.name || others.kind === "deny") return others;
      return approval(call).then(
        (reason): Gate => (reason === null ? others : { kind: "ask", reason }),
        (error: unknown): Gate => ({ kind: "deny", reason: messageOf(error) }),
      );
    };
    // Outermost, so that no listener which allows a call can pass over the question.
    ctx.on("tools/pre-execute", gate, { prepend: true });
  });
  return (): void => void scope.dispose();
}

export function registerSkill(row: Context, skill: Skill): void {
  row.inject(["skills"], (ctx: Context): void => {
    service(ctx, "skills").register({ ...skill, source: "bundled" });
  });
}
