import { IconChevronDownOutline14 } from "@deepseek-ai/dsh-client-ui-primitives";
import { type ReactNode, useState } from "react";
import { usePage, useWords } from "../page.ts";
import { Hint, Problem } from "../parts/small.tsx";
import { useLoad } from "../requests.ts";
import { Relay } from "./Relay.tsx";
import { SettingsForm } from "./SettingsForm.tsx";
import css from "./sideband-settings.module.css";

/** It asks the engine nothing until it is first opened, and keeps what was typed while it is folded. */
export function SettingsCard(): ReactNode {
  const page = usePage();
  const words = useWords();
  /** Absent until then. */
  const [open, setOpen] = useState<boolean>();
  const card = useLoad(open === undefined ? null : "card", (signal) => page.setup("settings", {}, signal));
  return (
    <li className={css.card} aria-label={words.settings.title}>
      <button
        type="button"
        className={css.header}
        aria-expanded={open === true}
        onClick={(): void => setOpen(!open)}
      >
        <span>
          <strong>{words.settings.title}</strong> {words.settings.description}
        </span>
        <IconChevronDownOutline14 />
      </button>
      <div className={css.body} hidden={!open}>
        {card.value ? (
          <>
            <SettingsForm initial={card.value} />
            <Relay />
          </>
        ) : (
          <div className={css.entry}>
            {card.error ? <Problem>{card.error}</Problem> : <Hint>{words.loading}</Hint>}
          </div>
        )}
      </div>
    </li>
  );
}
