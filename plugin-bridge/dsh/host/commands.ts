/** Slash commands that the engine answers. */
import { Overdue, within } from "../deadline.ts";
import { Disconnected } from "../engine/peer.ts";
import { messageOf } from "../errors.ts";
import { type Command, type CommandResult, type Context, type Invocation, service } from "./dsh.ts";

/** Far beyond any command's or tool's own time: only a frozen engine gets here. */
export const ANSWER_MS = 60_000;

/** Registers a command for as long as its row is loaded. Its handler starts synchronously, and may reject. */
export function registerCommand(ctx: Context, command: Command): void {
  const handler = (invocation: Invocation): Promise<CommandResult> =>
    within(ANSWER_MS, command.handler(invocation)).catch(failure);
  service(ctx, "commands").register({ ...command, handler });
}

function failure(error: unknown): CommandResult {
  const unanswered = error instanceof Disconnected || error instanceof Overdue;
  const text = unanswered
    ? `Sideband did not answer, so this command may or may not have taken effect: ${messageOf(error)}.`
    : messageOf(error);
  return { kind: "error", text };
}
