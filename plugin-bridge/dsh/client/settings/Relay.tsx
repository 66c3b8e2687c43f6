import { StateDot } from "@deepseek-ai/dsh-client-ui-primitives";
import { type ReactNode, useState } from "react";
import type { DoctorReport, McpHost, PlannedSetup } from "../../generated/wire.ts";
import { usePage, useWords } from "../page.ts";
import { Hint, Problem, SmallButton, Verbatim } from "../parts/small.tsx";
import { useLoad, useTask } from "../requests.ts";
import { HOSTS } from "../words/phrases.ts";
import css from "./sideband-settings.module.css";

/** The doctor's result, and each host's set-up: first the change, then the write. */
export function Relay(): ReactNode {
  const page = usePage();
  const words = useWords().relay;
  const [chosen, choose] = useState<McpHost>();
  const doctor = useLoad("doctor", (signal) => page.setup("doctor", {}, signal));
  return (
    <section aria-label={words.title} className={css.entry}>
      <h3>{words.title}</h3>
      {doctor.value && <Doctor {...doctor.value} />}
      <Problem>{doctor.error}</Problem>
      <div className={css.hosts}>
        {(Object.keys(HOSTS) as McpHost[]).map((host) => (
          <SmallButton
            key={host}
            variant="outline"
            aria-expanded={host === chosen}
            onClick={(): void => choose(host === chosen ? undefined : host)}
          >
            {words.setUp(HOSTS[host])}
          </SmallButton>
        ))}
      </div>
      {chosen && <Setup key={chosen} host={chosen} onCancel={(): void => choose(undefined)} />}
    </section>
  );
}

function Doctor({ ok, node, package: own, workspacePolicy, warnings }: DoctorReport): ReactNode {
  const words = useWords().relay;
  const sound = warnings.length > 0 ? "warning" : "done";
  return (
    <>
      <div className={css.verdict}>
        <StateDot state={ok ? sound : "error"} />
        {ok ? words.ready : words.notReady}
        <Hint>{`Sideband ${own.version}${node.version ? ` · Node ${node.version}` : ""}`}</Hint>
      </div>
      <Hint>
        {workspacePolicy.restricted ? words.roots(workspacePolicy.roots.join(", ")) : words.anyWorkspace}
      </Hint>
      <Warnings warnings={warnings} />
    </>
  );
}

function Warnings({ warnings }: { readonly warnings: readonly string[] }): ReactNode {
  return warnings.map((warning) => (
    <p key={warning} className={css.warning}>
      {warning}
    </p>
  ));
}

function Setup({ host, onCancel }: { readonly host: McpHost; onCancel(): void }): ReactNode {
  const page = usePage();
  const words = useWords().relay;
  const task = useTask();
  const [written, setWritten] = useState(false);
  const { value: first, error } = useLoad(host, (signal) => page.setup("plan", { host }, signal));
  const [changed, setChanged] = useState<PlannedSetup>();
  const plan = changed ?? first;
  /** Only a change that was shown is written. The files' hashes decide, since a diff hides the old values. */
  async function write(): Promise<void> {
    const now = await page.setup("plan", { host });
    if (JSON.stringify(now.changes) !== JSON.stringify(plan?.changes)) return setChanged(now);
    await page.setup("write", { host });
    setWritten(true);
  }
  if (!plan) return <Problem>{error}</Problem>;
  if (written || plan.changes.length === 0) {
    return (
      <>
        <div role="status" className={css.verdict}>
          <StateDot state="done" />
          {(written ? words.written : words.upToDate)(HOSTS[host])}
        </div>
        <Warnings warnings={plan.warnings} />
      </>
    );
  }
  return (
    <>
      <Verbatim name={words.change(HOSTS[host])}>
        <Diff {...plan} />
      </Verbatim>
      <Warnings warnings={plan.warnings} />
      <div className={css.buttons}>
        <Problem>{task.error ?? (changed && words.changedSince)}</Problem>
        <SmallButton variant="outline" onClick={onCancel}>
          {words.cancel}
        </SmallButton>
        <SmallButton variant="primary" aria-busy={task.busy} onClick={(): void => task.run(write)}>
          {words.write}
        </SmallButton>
      </div>
    </>
  );
}

/** The host's own file comes first, ahead of DSH's profile. */
function Diff({ diff, path }: PlannedSetup): ReactNode {
  const files = diff.split(/^--- .*\n(?=\+\+\+ )/m);
  const isHosts = (file: string): number => Number(file.startsWith(`+++ ${path}\n`));
  const lines = files
    .sort((one, other) => isHosts(other) - isHosts(one))
    .flatMap((file) => file.split("\n"))
    .filter((line) => line !== "" && !line.startsWith("@@"));
  return Array.from(lines.entries(), ([key, line]) => (
    <div key={key} className={css.diff} data-mark={line.match(/^(\+\+\+(?= )|\+|-)/)?.[0]}>
      {line.replace(/^\+\+\+ /, "")}
    </div>
  ));
}
