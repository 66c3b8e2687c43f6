/** Conversations of other hosts, for tests that need no more of those hosts than their files. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Saves one exchange that took place in `cwd` under the scratch `home`, and returns its address. */
export function saveClaudeCode(home: string, cwd: string, prompt: string): string {
  const sessionId = crypto.randomUUID();
  const common = {
    sessionId,
    cwd,
    version: "2.1.287",
    isSidechain: false,
    timestamp: new Date().toISOString(),
  };
  const answer = {
    role: "assistant",
    id: "m1",
    model: "claude-test",
    content: [{ type: "text", text: "Noted." }],
  };
  const lines = [
    { ...common, type: "user", uuid: "u1", parentUuid: null, message: { role: "user", content: prompt } },
    { ...common, type: "assistant", uuid: "a1", parentUuid: "u1", message: answer },
  ];
  const folder = join(home, ".claude/projects", cwd.replace(/\W/g, "-"));
  for (const path of [cwd, folder]) mkdirSync(path, { recursive: true });
  writeFileSync(
    join(folder, `${sessionId}.jsonl`),
    lines.map((line) => `${JSON.stringify(line)}\n`).join(""),
  );
  return `claude-code:${sessionId}`;
}
