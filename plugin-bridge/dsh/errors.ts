/** Errors, as both halves of the plugin meet them. */
import type { ErrorData } from "./generated/wire.ts";

/** The text of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A request was understood and not carried out. The message is in English. */
export class Refused extends Error {
  /** The typed refusal, and the message in Chinese. */
  readonly data: ErrorData | undefined;

  constructor(message: string, data: ErrorData | undefined) {
    super(message);
    this.data = data;
  }
}
