/** Checks a row's configuration against the engine's own schema, with no need for the engine. */
import type { ErrorObject, ValidateFunction } from "ajv";

interface Issue {
  readonly message: string;
}

/** A Standard Schema, which is what DSH's loader takes. */
export interface ConfigSchema {
  readonly "~standard": {
    readonly version: 1;
    readonly vendor: string;
    validate(config: unknown): { value: unknown } | { issues: Issue[] };
  };
}

/** The configuration passes as it was written; the defaults serve only to check one key against another. */
export function configSchema(check: ValidateFunction, onInvalid?: (cause: string) => void): ConfigSchema {
  const validate = (config: unknown): { value: unknown } | { issues: Issue[] } => {
    const value = config ?? {};
    if (check(structuredClone(value))) return { value };
    const messages = new Set(check.errors?.flatMap(describe));
    onInvalid?.([...messages].join("; "));
    return { issues: Array.from(messages, (message) => ({ message })) };
  };
  return { "~standard": { version: 1, vendor: "sideband", validate } };
}

function describe({ keyword, instancePath, schemaPath, params, message, schema }: ErrorObject): string[] {
  const key = instancePath.slice(1) || "the configuration";
  // These only sum up other errors. An optional key's "must be null" is no help either.
  if (keyword === "if" || keyword === "anyOf" || params["type"] === "null") return [];
  if (keyword === "additionalProperties") return [`${params["additionalProperty"]} is not a setting`];
  if (/\/(then|else)\//.test(schemaPath)) {
    return [`${params["missingProperty"] ?? key} must be set too: model goes with provider or with endpoint`];
  }
  if (keyword === "enum") return [`${key} must be one of ${params["allowedValues"].join(", ")}`];
  const otherKey = (schema as { $data?: string } | undefined)?.$data?.split("/").at(-1);
  return [`${key} ${message}${otherKey ? `, the value of ${otherKey}` : ""}`];
}
