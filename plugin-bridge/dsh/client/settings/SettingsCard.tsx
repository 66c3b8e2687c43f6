import { type ReactNode, useState } from "react";
import { usePage, useWords } from "../page.ts";
import { keepFocusNear } from "../parts/focus.ts";
import { Hint, Icon, Problem } from "../parts/small.tsx";
import { useLoad } from "../requests.ts";
import { usePossibleChanges } from "./other-tabs.ts";
import { Relay } from "./Relay.tsx";
import { SettingsForm } from "./SettingsForm.tsx";
import css from "./sideband-settings.module.css";

export function Settings(): ReactNode {
  const page = usePage();
  const words = useWords();
  const card = useLoad(String(usePossibleChanges()), (signal) => page.setup("settings", {}, signal));
  return (
    <section aria-label={words.settings.name} className={css.settings} onFocusCapture={keepFocusNear}>
      {card.value ? (
        <>
          <SettingsForm loaded={card.value} />
          <Relay />
        </>
      ) : (
        <div className={css.entry}>
          {card.error ? <Problem>{card.error}</Problem> : <Hint>{words.loading}</Hint>}
        </div>
      )}
    </section>
  );
}

/** It asks the engine nothing until it is first opened, and keeps what was typed while it is folded. */
export function FoldedSettings(): ReactNode {
  const words = useWords().settings;
  /** Absent until then. */
  const [open, setOpen] = useState<boolean>();
  return (
    <li className={css.card} aria-label={words.title}>
      <button
        type="button"
        className={css.header}
        aria-expanded={open === true}
        onClick={(): void => setOpen(!open)}
      >
        <span>
          <strong>{words.title}</strong> {words.description}
        </span>
        <Icon name="chevron" />
      </button>
      <div className={css.body} hidden={!open}>
        {open !== undefined && <Settings />}
      </div>
    </li>
  );
}
