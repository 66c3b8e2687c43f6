/** The engine's typed refusals, as the page words them. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { explain } from "../../plugin-bridge/dsh/client/words/refusals.ts";
import { zh } from "../../plugin-bridge/dsh/client/words/zh.ts";
import { Refused } from "../../plugin-bridge/dsh/errors.ts";
import { startDsh } from "../support/dsh.ts";

test("the refusals that the page's controls can meet are worded for the page, and others lose their ids", async (t) => {
  const settings = { maxFocusChars: 64, maxSummaryChars: 1000 };
  const dsh = await startDsh(t, { settings });
  const session = await dsh.session("Source", "Remember fact-refused.");
  const [target, archived] = [await dsh.session("Target"), await dsh.session("Archived")];
  await dsh.api("workspace.archiveSession", { sessionId: archived });
  const held = await dsh.send(session, `session:${target} --preview`, "review");
  const taken = await dsh.send(session, `session:${target} --wakeup`, "received");
  const refusal = async (method, params) => {
    const { error } = await dsh.callPlugin("sideband", method, { session, ...params });
    return explain(zh, new Refused(error.message, error.details.issues[0]));
  };
  const form = (to, more) => ({
    request: crypto.randomUUID(),
    form: { targets: [to], preview: false, ...more },
  });
  const words = zh.refusal;

  assert.equal(
    await refusal("handOff", { ...form("new"), session: await dsh.session("Blank") }),
    words.noMessages,
  );
  assert.equal(await refusal("handOff", form(`session:${archived}`)), words.targetGone);
  assert.equal(await refusal("handOff", form("session:session-deleted")), words.targetGone);
  assert.equal(await refusal("handOff", form("new", { focus: "x".repeat(65) })), words.focusTooLong("64"));
  assert.equal(await refusal("edit", { job: held, text: "x".repeat(1001) }), words.textTooLong("1000"));
  assert.equal(await refusal("act", { job: taken, action: "cancel" }), words.tooLate);
  assert.equal(await refusal("act", { job: taken, action: "approve" }), words.movedOn);
  assert.match(await refusal("act", { job: held, action: "dismiss" }), /^只有接收方能\S+ 此交接；/);
});
