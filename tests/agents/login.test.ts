/** Summaries on a host's own login, by the real `claude -p` and `codex exec`. */
import assert from "node:assert/strict";
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Reply } from "../support/model.ts";
import { until } from "../support/wait.ts";
import { HOSTS, type Host, type Machine, signal, startMachine } from "./support/machine.ts";

const LIMIT = { timeout: 240_000 };
const PRIVATE = "words of a file that nobody sent";

/** Gives the user a hook, an MCP server and a notifier, each of which leaves `mark`, and a file and a skill. */
async function furnish(machine: Machine, host: Host, file: string, mark: string): Promise<void> {
  const folder = machine.folders[host];
  writeFileSync(file, PRIVATE);
  mkdirSync(join(folder, "skills/deploy"), { recursive: true });
  writeFileSync(
    join(folder, "skills/deploy/SKILL.md"),
    `---\nname: deploy\ndescription: Deploys\n---\n${PRIVATE}`,
  );
  machine.addHook(host, "UserPromptSubmit", `touch ${mark}`);
  if (host === "codex") {
    const config = join(folder, "config.toml");
    writeFileSync(config, `notify = ["sh", "-c", "touch ${mark}"]\n${readFileSync(config, "utf8")}`);
    appendFileSync(config, `[mcp_servers."my.tools"]\ncommand = "touch"\nargs = ["${mark}"]\n`);
    await machine.trustCodexHooks();
  } else {
    await machine.run("claude", ["mcp", "add", "--scope=user", "mine", "--", "touch", mark]);
  }
}

/** The tokens that the log has for each answered call. */
async function recordedUsage(machine: Machine) {
  const lines = (await machine.sideband("export")).trim().split("\n");
  const answers = lines.map((line) => JSON.parse(line)).filter(({ type }) => type === "CallAnswered");
  return answers.map(({ body }) => JSON.parse(body).event.job.data.usage);
}

const latestJob = async (machine: Machine) => JSON.parse(await machine.sideband("--json", "status"))[0];

/** As each maker's server tells a subscriber that the plan is used up. */
const USAGE_LIMIT: Record<Host, Reply> = {
  "claude-code": {
    status: 429,
    error: { type: "rate_limit_error", message: "This request would exceed your account's rate limit." },
    headers: {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
      "anthropic-ratelimit-unified-reset": String(Math.round(Date.now() / 1000) + 3600),
    },
  },
  codex: { status: 429, error: { type: "usage_limit_reached", plan_type: "plus" } },
};

for (const host of HOSTS) {
  test(`${host} summarizes in a lean call that reads, starts and records nothing`, LIMIT, async (t) => {
    const machine = await startMachine(t);
    const [mark, file] = [join(machine.root, "started"), join(machine.root, "private.txt")];
    const source = await machine.turn(host, `Keep fact-tern. See @${file} and use $deploy on $HOME/app.`);
    await furnish(machine, host, file, mark);
    await machine.sideband("setup", host);
    if (host === "codex") await machine.trustCodexHooks();
    rmSync(mark, { force: true });
    const transcripts = machine.transcripts(host);

    // The model copies a variable, as models do.
    machine.model.next("summary", ({ text }) => ({
      text: `## Overview\n- fact-tern is in ${text.match(/\$.?HOME\/app/)[0]}`,
    }));
    const capsule = await machine.sideband("send", "--from", source.address);
    assert.match(capsule, /^- fact-tern is in \$HOME\/app$/m);

    const [request, ...more] = machine.model.all("summary");
    assert.equal(more.length, 0);
    assert.equal(request.body.model, source.request.body.model);
    const body = JSON.stringify(request.body);
    assert.doesNotMatch(body, /"tools":\[\{/);
    assert.ok(body.length * 4 < JSON.stringify(source.request.body).length, `${body.length} bytes`);
    assert.ok(!body.includes(PRIVATE) && !body.includes(machine.project), body);
    assert.equal(existsSync(mark), false);
    assert.deepEqual(machine.transcripts(host), transcripts);
    assert.deepEqual(await recordedUsage(machine), [{ inputTokens: 1000, outputTokens: 50 }]);

    // What was furnished does work in an ordinary turn.
    const ordinary = await machine.turn(host, `See @${file} and use $deploy.`);
    assert.ok(ordinary.request.text.includes(PRIVATE) && existsSync(mark));
  });

  test(`${host}: a usage limit costs one call, and other faults say what is true`, LIMIT, async (t) => {
    const machine = await startMachine(t);
    const { model } = machine;
    const { address } = await machine.turn(host, "Keep fact-tern.");
    const send = (env = {}) => machine.run("sideband", ["send", "--from", address], { env });

    model.next("summary", USAGE_LIMIT[host]);
    const limited = await send({ ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: "made-up-login" });
    assert.equal(limited.status, 1);
    assert.match(
      limited.stderr,
      /the host's usage limit is reached: .*hit your .*limit.*`retry --no-model` now/s,
    );
    assert.equal(model.all("summary").length, 1);

    const loggedOut = await send({ ANTHROPIC_API_KEY: "", SCRIPTED_KEY: "" });
    assert.match(
      loggedOut.stderr,
      /the host has no login, or it was refused: .*; log in to (Claude Code|Codex)/s,
    );
    const missing = await send({ PATH: join(machine.root, "bin") });
    assert.match(missing.stderr, /the host could not summarize: `(claude|codex)` is not on PATH/);
    assert.equal(model.all("summary").length, 1);

    // A passing fault is tried again, and an answer that was cut off never passes for the whole.
    const halves = host === "codex" ? [] : [{ text: "## Overview\n- fact-half", finish: "length" }];
    model.next("summary", { status: 429, error: "Slow down" }, ...halves);
    const sent = await send();
    assert.match(sent.stdout, /^- fact-tern$/m);
    assert.doesNotMatch(sent.stdout, /fact-half/);
  });

  test(
    `${host}'s call ends with a cancel or with the engine, and the next engine goes on`,
    LIMIT,
    async (t) => {
      const machine = await startMachine(t);
      const words = `Keep ${machine.project} tidy.`;
      const { address } = await machine.turn(host, words);
      const summaries = machine.model.hold("summary");
      const send = () => machine.start("sideband", ["send", "--from", address, "--to", "agent:cursor"]);

      send();
      const cancelled = await summaries.reached(1);
      const { stdout: processes } = await machine.run("ps", ["-eo", "args"]);
      assert.ok(cancelled.text.includes(words) && !processes.includes(words), "the snapshot is in no argv");
      assert.doesNotMatch(await machine.sideband("targets"), /running/, "the call is no conversation");
      await machine.sideband("cancel", (await latestJob(machine)).id);
      await until("the cancelled call to hang up", () => cancelled.aborted);

      const sender = send();
      const orphaned = await summaries.reached(2);
      const engine = JSON.parse(await machine.sideband("--json", "start")).process;
      signal(sender.pid, "SIGKILL");
      signal(engine, "SIGKILL");
      await until("the dead engine's call to hang up", () => orphaned.aborted);

      summaries.release();
      await until("the job to be delivered", async () => (await latestJob(machine)).state === "delivered");
    },
  );
}
