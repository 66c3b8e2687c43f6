import { turnOf } from "../support/model.ts";

/** Has the leader start a subagent, and returns its id. */
export async function hire(dsh, leader, name) {
  const { model } = dsh;
  const prompt = `You are ${name}.`;
  model.next(turnOf(leader, `Hire ${name}`), {
    tool: { name: "subagent", arguments: { description: name, prompt } },
  });
  await dsh.queue(leader, `Hire ${name}.`);
  const { session } = await model.request(
    ({ kind, session, text }) => kind === "turn" && session !== leader && text.includes(prompt),
  );
  for (const id of [session, leader]) await dsh.idle(id);
  return session;
}
