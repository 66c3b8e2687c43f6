/** Sideband's parts of DSH's page. They hold no policy; the engine checks everything. */
import type { ComponentType, ReactNode } from "react";
import type { Context } from "./dsh/context.ts";
import { onCurrent } from "./dsh/current.tsx";
import { onRc8 } from "./dsh/rc8.tsx";
import type { Host } from "./host.ts";
import { CommandRow } from "./jobs/CommandRow.tsx";
import { Dock } from "./jobs/Dock.tsx";
import { HandoffsTab } from "./jobs/HandoffsTab.tsx";
import { ReceivedRow } from "./jobs/ReceivedRow.tsx";
import { Page, PageContext } from "./page.ts";
import { HandOffButton } from "./send/HandOff.tsx";
import { picker } from "./send/picker.ts";
import { FoldedSettings, Settings } from "./settings/SettingsCard.tsx";

/** Each adapter waits for services that only its generation has, so at most one of them starts. */
export function startOnKnownDsh(ctx: Context): void {
  onCurrent(ctx, start);
  onRc8(ctx, start);
}

function start(scope: Context, host: Host): void {
  const page = new Page(host);
  function onPage<Props extends object>(Part: ComponentType<Props>): ComponentType<Props> {
    return (props: Props): ReactNode => (
      <PageContext.Provider value={page}>
        <Part {...props} />
      </PageContext.Provider>
    );
  }
  host.mount({
    HandOffButton: onPage(HandOffButton),
    CommandRow: onPage(CommandRow),
    ReceivedRow: onPage(ReceivedRow),
    Dock: onPage(Dock),
    Tab: onPage(HandoffsTab),
    Settings: onPage(Settings),
    FoldedSettings: onPage(FoldedSettings),
    picker: picker(page),
    tabName: (): string => page.words.tab.name,
  });

  const renew = (): void => page.renewFeeds();
  host.onReconnect((): void => {
    renew();
    page.recovered();
  });
  scope.effect(() => {
    document.addEventListener("visibilitychange", renew);
    return (): void => document.removeEventListener("visibilitychange", renew);
  });
}
