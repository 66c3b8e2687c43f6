/** DSH's messages, as they pass through a step and as we make them. */
import type { Message } from "./dsh.ts";

/** From this log format on, a message names its producer as its kind. A log cannot store the other form. */
const PRODUCER_KINDS = 4;

export function isMessage(value: unknown): value is Message {
  const { id, content, source } = Object(value) as Partial<Message>;
  return typeof id === "string" && Array.isArray(content) && typeof source?.kind === "string";
}

/** A message's text blocks, without its reasoning, tool calls and attachments. */
export function textOf(message: Message): string {
  return message.content
    .flatMap((block) => (block.type === "text" && block.text ? [block.text] : []))
    .join("\n");
}

/** A message from this plugin, for a log of `format`. DSH cannot migrate a log whose source has any further key. */
export function pluginMessage(format: number, id: string, text: string, summary: string): Message {
  const producer =
    format >= PRODUCER_KINDS ? { kind: "plugin:sideband" } : { kind: "plugin", plugin: "sideband" };
  const source = { ...producer, form: "notice", summary };
  return { id, role: "user", content: [{ type: "text", text }], source };
}
