import { Input } from "@deepseek-ai/dsh-client-ui-primitives";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useWords } from "../page.ts";
import { Choice, Hint, Icon } from "../parts/small.tsx";
import { HOSTS } from "../words/phrases.ts";
import css from "./sideband-form.module.css";
import type { Offer, Row } from "./targets.ts";

/** Of one group. The filter searches them all, and a thousand rows would slow each key. */
const ROWS_DRAWN = 50;

interface Props {
  /** Absent while it loads. */
  readonly offer: Offer | undefined;
  readonly chosen: readonly string[];
  /** One conversation is to be chosen, as a source. */
  readonly isSource: boolean;
  onChange(chosen: readonly string[]): void;
}

/** The arrows move through the filter and the rows. Enter in the filter goes to the rows, and never sends. */
function moveByKey(event: KeyboardEvent<HTMLElement>): void {
  const stops = Array.from(event.currentTarget.querySelectorAll("input"));
  const place = stops.indexOf(event.target as HTMLInputElement);
  const down = event.key === "ArrowDown" || (event.key === "Enter" && place === 0);
  if (!down && event.key !== "ArrowUp") return;
  event.preventDefault();
  stops[place + (down ? 1 : -1)]?.focus();
}

/** A filter never hides what is ticked, so nobody sends to a target that they cannot see. */
export function TargetList({ offer, chosen, isSource, onChange }: Props): ReactNode {
  const words = useWords();
  const [filter, setFilter] = useState("");
  const sought = filter.toLowerCase().split(/\s+/);
  function matches({ id, label, detail, workspace = "" }: Row): boolean {
    const text = `${label} ${detail} ${workspace}`.toLowerCase();
    return chosen.includes(id) || sought.every((word) => text.includes(word));
  }
  function toggle(id: string): void {
    if (chosen.includes(id)) onChange(chosen.filter((other) => other !== id));
    else onChange(isSource ? [id] : [...chosen, id]);
  }
  function group(name: string, all: readonly Row[] = []): { name: string; rows: Row[]; more: number } {
    const found = all.filter((row) => matches(row) && !(isSource && row.id === "new"));
    const rows = found.filter(({ id }, index) => index < ROWS_DRAWN || chosen.includes(id));
    return { name, rows, more: found.length - rows.length };
  }
  const groups = [
    group(words.targets.sessions, offer?.sessions),
    group(HOSTS["claude-code"], offer?.claudeCode),
    group(HOSTS.codex, offer?.codex),
    ...(isSource
      ? []
      : [group(words.targets.rooms, offer?.rooms), group(words.targets.clients, offer?.clients)]),
  ].filter(({ rows }) => rows.length > 0);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys are those of the inputs inside
    <div className={css.targets} onKeyDown={moveByKey}>
      <Input
        autoFocus
        className={css.filter}
        icon={<Icon name="search" />}
        aria-label={words.form.filter}
        placeholder={words.form.filter}
        value={filter}
        onChange={({ target }): void => setFilter(target.value)}
      />
      <div className={css.options}>
        {groups.map(({ name, rows, more }) => (
          <fieldset key={name}>
            <legend>{name}</legend>
            {rows.map(({ id, label, detail, workspace }) => (
              <Choice
                key={id}
                type={isSource ? "radio" : "checkbox"}
                className={css.option}
                checked={chosen.includes(id)}
                onChange={(): void => toggle(id)}
              >
                <span title={workspace}>
                  <bdi>{label}</bdi> <small>{detail}</small>
                </span>
              </Choice>
            ))}
            {more > 0 && <Hint>{words.targets.more(more)}</Hint>}
          </fieldset>
        ))}
        {groups.length === 0 && <Hint>{offer ? words.form.noMatch : words.loading}</Hint>}
      </div>
    </div>
  );
}
