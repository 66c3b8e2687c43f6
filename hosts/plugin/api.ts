/** The part of Claude Code's API for mods that Sideband uses. */

export interface Api {
  clock: { every(ms: number, tick: () => void): unknown };
  command: {
    register(spec: {
      name: string;
      description: string;
      argumentHint: string;
      immediate: true;
    }): Promise<unknown>;
  };
  fs: { stat(path: string): Promise<{ size: number; mtimeMs: number }> };
  process: {
    run(
      argv: string[],
      options: { stdin?: string; timeoutMs: number },
    ): Promise<{ stdout: string; stderr: string }>;
  };
  prompt: { submit(prompt: { text: string }): Promise<unknown> };
  session: {
    id(): Promise<string>;
    cwd(): Promise<string>;
    /** What the model's next request would hold. */
    messages(form: { as: "api" }): Promise<unknown[]>;
  };
  /** Shows the user one line, which the model never gets. */
  ui: { log(line: string): void };
}

export interface Prompt {
  session_id: string;
  prompt: string;
}

/** Each event's input and result. */
interface Events {
  "session.start": [object, object];
  "session.state": [{ status: "busy" | "waiting" | "idle" }, object];
  "turn.start": [{ agentId?: string }, object];
  "turn.complete": [{ agentId?: string }, object];
  "command.run": [{ args: string }, object];
  "classic.UserPromptSubmit": [Prompt, { block?: string; additionalContext?: string[] }];
}

type Hook<Name extends keyof Events> = (
  $: Api,
  event: Events[Name][0],
  next: (event: Events[Name][0]) => Promise<Events[Name][1]>,
) => Promise<Events[Name][1]>;

export interface On {
  <Name extends keyof Events>(name: Name, hook: Hook<Name>): void;
  (name: "command.run", matcher: { command: string }, hook: Hook<"command.run">): void;
}
