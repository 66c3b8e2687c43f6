import { Input } from "@deepseek-ai/dsh-client-ui-primitives";
import { type ReactNode, useState } from "react";
import type { Option } from "../host.ts";
import { useWords } from "../page.ts";
import { Hint, Icon } from "../parts/small.tsx";
import css from "./sideband-form.module.css";
import type { Offer } from "./targets.ts";

interface Props {
  /** Absent while it loads. */
  readonly offer: Offer | undefined;
  readonly chosen: readonly string[];
  onChange(chosen: readonly string[]): void;
}

/** A filter never hides what is ticked, so nobody sends to a target that they cannot see. */
export function TargetList({ offer, chosen, onChange }: Props): ReactNode {
  const words = useWords();
  const [filter, setFilter] = useState("");
  const matches = ({ id, label, detail }: Option): boolean =>
    chosen.includes(id) || `${label}\n${detail}`.toLowerCase().includes(filter.trim().toLowerCase());
  const toggle = (id: string): void =>
    onChange(chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id]);
  const groups = (["sessions", "rooms", "clients"] as const)
    .map((kind) => ({ name: words.targets[kind], options: offer?.[kind].filter(matches) ?? [] }))
    .filter(({ options }) => options.length > 0);
  return (
    <div className={css.targets}>
      <Input
        autoFocus
        className={css.filter}
        icon={<Icon name="search" />}
        aria-label={words.form.filter}
        placeholder={words.form.filter}
        value={filter}
        onChange={({ target }): void => setFilter(target.value)}
        onKeyDown={(event): void => void (event.key === "Enter" && event.preventDefault())}
      />
      <div className={css.options}>
        {groups.map(({ name, options }) => (
          <fieldset key={name}>
            <legend>{name}</legend>
            {options.map(({ id, label, detail }) => (
              <label key={id} className={css.option}>
                <input type="checkbox" checked={chosen.includes(id)} onChange={(): void => toggle(id)} />
                <bdi>{label}</bdi> <small>{detail}</small>
              </label>
            ))}
          </fieldset>
        ))}
        {groups.length === 0 && <Hint>{offer ? words.form.noMatch : words.loading}</Hint>}
      </div>
    </div>
  );
}
