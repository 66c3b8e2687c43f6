/** The page's requests about jobs. Each is made in the name of a Session, and sees what that Session sees. */
import { randomUUID } from "node:crypto";
import type { Bridge } from "../bridge.ts";
import type { Choices, Principal } from "../generated/wire.ts";
import { sessionAddress } from "../host/address.ts";
import type { Context } from "../host/dsh.ts";
import { logCommand } from "../host/page.ts";
import { type JobsApi, NAME, type Remote } from "./api.ts";

/** The folder matters only where the answer depends on the Session's project. */
function personIn(session: string, folder: string | null = null): Principal {
  if (typeof session !== "string" || session === "") throw new Error("the request names no Session");
  return { kind: "person", conversation: sessionAddress(session), folder };
}

export function jobsApi(ctx: Context, running: () => Promise<{ bridge: Bridge }>): Remote<JobsApi> {
  const bridge = async (): Promise<Bridge> => (await running()).bridge;
  /** The requests that have their row. */
  const logged = new Set<string>();
  return {
    watch: async ({ session, after }, signal) =>
      (await bridge()).engine.wait("watch", { principal: personIn(session), after }, signal),
    inspect: async ({ session, job }) =>
      (await bridge()).engine.call("inspect", { principal: personIn(session), job }),

    async choices({ session }): Promise<Choices> {
      const { engine, host } = await bridge();
      const [own] = await host.sessions.list([session]);
      return engine.call("choices", { principal: personIn(session, own?.cwd) });
    },

    /** The jobs come first, so a refused form leaves no row. */
    async handOff({ session, form, request = randomUUID() }): Promise<void> {
      const { engine, host } = await bridge();
      const agent = await host.sessions.agent(session);
      const source = host.sessions.describe(agent);
      const reply = await host.freeze(agent.session, (capture) =>
        engine.call("handOff", { request, source, capture, form }),
      );
      if (logged.has(request)) return;
      logged.add(request);
      await logCommand(ctx, agent, `/${NAME}`, reply);
    },

    async act({ session, job, action, noModel }): Promise<void> {
      const { engine, host } = await bridge();
      const model = action === "retry" && host.sessions.describe(await host.sessions.agent(session)).route;
      await engine.call("act", {
        principal: personIn(session),
        job,
        action,
        ...(noModel && { route: { kind: "builtIn" } }),
        ...(model && { sourceRoute: model }),
      });
    },

    edit: async ({ session, job, text, keepsOriginals }) =>
      void (await (
        await bridge()
      ).engine.call("edit", { principal: personIn(session), job, text, keepsOriginals })),

    recall: async ({ session, job, query = null, message = null, page = null }) =>
      (await bridge()).engine.call("recall", { principal: personIn(session), job, query, message, page }),
  };
}
