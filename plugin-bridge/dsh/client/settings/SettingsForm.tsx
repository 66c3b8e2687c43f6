import { type FormEvent, type InputHTMLAttributes, type ReactNode, useId, useState } from "react";
import type { Settings } from "../../generated/wire.ts";
import type { Card } from "../../web/api.ts";
import { usePage, useWords } from "../page.ts";
import parts from "../parts/sideband-parts.module.css";
import { Hint, Icon, Problem, SmallButton } from "../parts/small.tsx";
import { useTask } from "../requests.ts";
import { changesOf, type Draft, draftOf, ENDPOINT, hostRoute, SESSION_MODEL } from "./draft.ts";
import css from "./sideband-settings.module.css";

export function SettingsForm({ initial }: { readonly initial: Card }): ReactNode {
  const page = usePage();
  const words = useWords().settings;
  const id = useId();
  const task = useTask();
  const [card, setCard] = useState(initial);
  const inForce = draftOf(card.settings);
  const [draft, setDraft] = useState(inForce);
  const changes = changesOf(draft, inForce);
  const dirty = Object.keys(changes).length > 0;

  function save(changes: Partial<Settings> | null): void {
    task.run(async (): Promise<void> => {
      const saved = await page.setup("save", { changes });
      setCard(saved);
      setDraft(draftOf(saved.settings));
    });
  }
  function submit(event: FormEvent): void {
    event.preventDefault();
    save(changes);
  }
  /** What ties a control to its key, its label and its hint. */
  const bind = (key: keyof Draft) => ({
    id: `${id}-${key}`,
    "aria-describedby": `${id}-${key}-hint`,
    className: parts.field,
    value: draft[key],
    onChange: ({ target }: { target: { value: string } }): void =>
      setDraft({ ...draft, [key]: target.value }),
  });
  const entry = (key: keyof Draft, hint: string, control: ReactNode): ReactNode => (
    <div className={css.entry}>
      <label htmlFor={`${id}-${key}`}>{words[key]}</label>
      {control}
      <Hint id={`${id}-${key}-hint`}>{hint}</Hint>
    </div>
  );
  const input = (key: keyof Draft, hint: string, rules: InputHTMLAttributes<HTMLInputElement>): ReactNode =>
    entry(key, hint, <input autoComplete="off" spellCheck={false} {...bind(key)} {...rules} />);

  return (
    <form onSubmit={submit}>
      {entry(
        "route",
        words.routeHint,
        <div className={css.select}>
          <select {...bind("route")}>
            <option value={SESSION_MODEL}>{words.sessionModel}</option>
            <Models {...card} />
            <option value={ENDPOINT}>{words.endpoint}</option>
          </select>
          <Icon name="chevron" />
        </div>,
      )}
      {draft.route === ENDPOINT && (
        <>
          {input("url", "", { required: true, type: "url", placeholder: "http://127.0.0.1:11434/v1" })}
          {input("model", "", { required: true })}
          {input("keyEnv", words.keyEnvHint, {})}
        </>
      )}
      {input("last", words.lastHint, {
        type: "number",
        required: true,
        min: 1,
        max: card.settings.maxLastMessages,
      })}
      {input("days", words.daysHint, { type: "number", min: 0, placeholder: words.forever })}
      <div className={css.buttons}>
        <Problem>{task.error && words.notSaved(task.error)}</Problem>
        <span role="status">{card !== initial && !dirty && !task.error && words.saved}</span>
        {card.overridden && <SmallButton onClick={(): void => save(null)}>{words.reset}</SmallButton>}
        <SmallButton
          variant="outline"
          disabled={!dirty}
          onClick={(): void => task.run(async () => setDraft(inForce))}
        >
          {words.discard}
        </SmallButton>
        <SmallButton variant="primary" type="submit" disabled={!dirty}>
          {words.save}
        </SmallButton>
      </div>
    </form>
  );
}

/** DSH's models, and the one in force if DSH does not list it. */
function Models({ providers, settings: { provider, model, endpoint } }: Card): ReactNode {
  const listed = providers.some((it) => it.id === provider && it.models.some(({ id }) => id === model));
  return (
    <>
      {model && !endpoint && !listed && (
        <option value={hostRoute(provider, model)}>{`${provider}/${model}`}</option>
      )}
      {providers.map(({ id, name, models }) => (
        <optgroup key={id} label={name}>
          {models.map((it) => (
            <option key={it.id} value={hostRoute(id, it.id)}>
              {it.name}
            </option>
          ))}
        </optgroup>
      ))}
    </>
  );
}
