/** The page's requests about jobs. Each is made in the name of a Session, and sees what that Session sees. */
import { randomUUID } from "node:crypto";
import type { Bridge } from "../bridge.ts";
import type { Context } from "../host/dsh.ts";
import { logCommand } from "../host/page.ts";
import { type JobsApi, NAME, type Remote } from "./api.ts";

export function jobsApi(ctx: Context, { engine, host }: Bridge): Remote<JobsApi> {
  return {
    watch: ({ session, after }, signal) => engine.wait("watch", { session, after }, signal),
    inspect: ({ session, job }) => engine.call("inspect", { session, job }),
    choices: ({ session }) => engine.call("choices", { session }),

    /** The jobs come first, so a refused form leaves no row, and the focus never enters DSH's log. */
    async handOff({ session, form }): Promise<void> {
      const agent = await host.sessions.agent(session);
      const source = host.sessions.describe(agent);
      const reply = await host.freeze(agent.session, (capture) =>
        engine.call("handOff", { request: randomUUID(), session: source, capture, form }),
      );
      await logCommand(ctx, agent, `/${NAME} send ${form.targets.join(" ")}`, reply);
    },

    async act({ session, job, action, noModel }): Promise<void> {
      const model = action === "retry" && host.sessions.describe(await host.sessions.agent(session)).route;
      await engine.call("act", {
        viewer: `session:${session}`,
        job,
        action,
        ...(noModel && { route: { kind: "builtIn" } }),
        ...(model && { senderRoute: { kind: "host", ...model } }),
      });
    },

    edit: async ({ session, job, text }) => void (await engine.call("edit", { session, job, text })),
  };
}
