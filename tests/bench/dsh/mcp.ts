/** Each MCP tool, beside the protocol's own `ping`, and relay's commands. */
import { connect, server } from "../../relay/client.ts";
import { atRest, medians, ms, PROSE, start } from "./measure.ts";

export async function mcp(t): Promise<void> {
  const dsh = await start(t);
  const [source, target] = [
    await dsh.session("Source", "Keep fact-a."),
    await dsh.session("Target", "Hello."),
  ];
  const client = await connect(t, dsh);
  const targets = [`session:${target}`];
  const history = (count: number, round: number) =>
    Array.from({ length: count }, (_, index) => ({
      role: "user",
      content: `${round}.${index} ${PROSE.slice(0, 990)}`,
    }));
  let [job, runId] = ["", ""];
  const small = await medians(21, 40, {
    "start and initialize": async () => (await server(t, dsh, "codex")).close(),
    ping: () => client.request("ping"),
    doctor: () => client.call("doctor"),
    list_targets: () => client.call("list_targets"),
    "send_handoff, notes": async (round) => {
      job = JSON.stringify(await client.call("send_handoff", { targets, notes: `Note ${round}.` })).match(
        /sb-[\w-]{36}/,
      )[0];
    },
    handoff_status: () => client.call("handoff_status", { job }),
    cancel_handoff: () => client.call("cancel_handoff", { job }),
    "(a send to the client)": () => dsh.send(source, "agent:codex"),
    read_inbox: () => client.call("read_inbox"),
    start_run: async () => {
      ({ runId } = await client.call("start_run", { task: "Go.", workspace: dsh.workspace }));
    },
    wait_run: () => client.call("wait_run", { runId }),
    get_run: () => client.call("get_run", { runId }),
    list_runs: () => client.call("list_runs"),
    "sideband relay setup": () => dsh.cli("relay", "setup", "--host", "cursor"),
    "sideband relay doctor": () => dsh.cli("relay", "doctor"),
    "sideband relay remove": () => dsh.cli("relay", "remove", "--host", "cursor"),
  });
  await atRest(dsh);
  const large = await medians(5, 1000, {
    "send_handoff, 2M characters": (round) =>
      client.call("send_handoff", { targets, messages: history(2000, round) }),
  });
  for (const [name, value] of Object.entries({ ...small, ...large })) console.log(`${name}: ${ms(value)}`);
}
