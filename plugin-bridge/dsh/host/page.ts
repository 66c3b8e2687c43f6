/** Rows in a Session for what was done in the page. */
import { type Agent, type CommandResult, type Context, type Invocation, service } from "./dsh.ts";

declare module "./dsh.ts" {
  interface Commands {
    execute(agent: Agent, line: string, attachments: readonly never[], signal: AbortSignal): Promise<unknown>;
  }
}

/** The replies of commands that have been carried out already, by the signal that DSH hands on to the handler. */
const replies = new WeakMap<AbortSignal, string>();

/** Gives something that was done in the page the same lasting row as a typed command. */
export async function logCommand(ctx: Context, agent: Agent, line: string, reply: string): Promise<void> {
  const { signal } = new AbortController();
  replies.set(signal, reply);
  await service(ctx, "commands").execute(agent, line, [], signal);
}

/** A handler asks this first: a command that `logCommand` started must not be carried out again. */
export function loggedReply({ signal }: Invocation): Promise<CommandResult> | undefined {
  const text = replies.get(signal);
  return text === undefined ? undefined : Promise.resolve({ kind: "success", text });
}
