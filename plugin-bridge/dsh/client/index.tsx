/** The browser half: Sideband's seats in DSH's page. It holds no policy; the engine checks everything. */
import type { ComponentType, ReactNode } from "react";
import { NAME } from "../web/api.ts";
import type { Context, Seat, Slots } from "./dsh/context.ts";
import { CommandRow } from "./jobs/CommandRow.tsx";
import { HandoffsTab } from "./jobs/HandoffsTab.tsx";
import { Inbox } from "./jobs/Inbox.tsx";
import { CONTEXT_SEAT, ContextRow } from "./jobs/ReceivedRow.tsx";
import { Page, PageContext } from "./page.ts";
import { HandOffButton } from "./send/HandOff.tsx";
import { picker } from "./send/picker.ts";
import { SettingsCard } from "./settings/SettingsCard.tsx";

export const inject: readonly string[] = ["commandUi", "connection", "locale", "sessions", "slots"];

export function apply(ctx: Context): void {
  const page = new Page(ctx);

  /** The key keeps one Session's half-filled form or open dialog out of the next. */
  function take<S extends keyof Slots>(name: S, seat: Seat, Component: ComponentType<Slots[S]>): void {
    const Seated = (props: Slots[S]): ReactNode => (
      <PageContext.Provider value={page} key={"sessionId" in props ? String(props.sessionId) : ""}>
        <Component {...props} />
      </PageContext.Provider>
    );
    ctx.slots.inject(name, () => ctx.slots.register({ name, ...seat }, Seated));
  }

  take("conversation.session.header.utilities", { id: NAME, order: -1 }, HandOffButton);
  take("conversation.chat.commandview", { key: NAME }, CommandRow);
  take("conversation.chat.node", CONTEXT_SEAT, ContextRow);
  take("conversation.input.dock", { id: NAME, order: 5 }, Inbox);
  take("conversation.view", { id: NAME, order: 20, label: (): string => page.words.tab.name }, HandoffsTab);
  take("settings.plugin.item", { key: NAME }, SettingsCard);
  ctx.effect(() => ctx.commandUi.decorate(picker(page)));

  const renew = (): void => page.renewFeeds();
  ctx.on("connection/reset", renew);
  ctx.effect(() => {
    document.addEventListener("visibilitychange", renew);
    return (): void => document.removeEventListener("visibilitychange", renew);
  });
}
