import { type FormEvent, type InputHTMLAttributes, type ReactNode, useEffect, useState } from "react";
import type { Settings } from "../../generated/wire.ts";
import type { Card } from "../../web/api.ts";
import { usePage, useWords } from "../page.ts";
import { Field } from "../parts/Field.tsx";
import { Outcome } from "../parts/Outcome.tsx";
import { Icon, SmallButton } from "../parts/small.tsx";
import { type Question, useTask } from "../requests.ts";
import { changesOf, type Draft, draftOf, ENDPOINT, hostRoute, SESSION_MODEL } from "./draft.ts";
import { errorsOf, type FieldErrors } from "./errors.ts";
import { announceSave } from "./other-tabs.ts";
import css from "./sideband-settings.module.css";

/** A field that the user has not touched follows `loaded`. */
export function SettingsForm({ loaded }: { readonly loaded: Card }): ReactNode {
  const page = usePage();
  const { settings: words, ask } = useWords();
  const task = useTask();
  const [card, setCard] = useState(loaded);
  useEffect(() => setCard(loaded), [loaded]);
  const [typed, setTyped] = useState<Partial<Draft>>({});
  const [errors, setErrors] = useState<FieldErrors>({});
  const [justSaved, setJustSaved] = useState(false);
  const inForce = draftOf(card.settings);
  const draft = { ...inForce, ...typed };
  const changes = changesOf(draft, inForce);
  const dirty = Object.keys(changes).length > 0;

  function type(fields: Partial<Draft>): void {
    setTyped(fields);
    setErrors({});
    setJustSaved(false);
    task.reset();
  }
  async function save(changes: Partial<Settings> | null): Promise<void> {
    setJustSaved(false);
    const name = changes?.apiKeyEnv;
    if (name && !(await page.setup("hasVariable", { name })))
      return setErrors({ keyEnv: words.error.noVariable });
    setCard(await page.setup("save", { changes }));
    type({});
    setJustSaved(true);
    announceSave();
  }
  /** A shorter retention erases at once. */
  function erasure(): Question | undefined {
    const days = changes.retainTextDays ?? Infinity;
    if (days >= (card.settings.retainTextDays ?? Infinity)) return undefined;
    return { text: ask.erase(days), proceed: words.saveAndErase };
  }
  function submit(event: FormEvent): void {
    event.preventDefault();
    const found = errorsOf(page.words, draft, card.settings);
    setErrors(found);
    if (dirty && !Object.values(found).some(Boolean)) task.run(() => save(changes), erasure());
  }
  const bind = (key: keyof Draft) => ({
    value: draft[key],
    onChange: ({ target }: { target: { value: string } }): void => type({ ...typed, [key]: target.value }),
  });
  const input = (
    key: keyof Draft,
    hint?: string,
    more?: InputHTMLAttributes<HTMLInputElement>,
  ): ReactNode => (
    <div className={css.entry}>
      <Field label={words[key]} hint={hint} error={errors[key]}>
        {(control) => <input autoComplete="off" spellCheck={false} {...control} {...bind(key)} {...more} />}
      </Field>
    </div>
  );
  const select = (key: keyof Draft, hint: string, options: ReactNode): ReactNode => (
    <div className={css.entry}>
      <Field label={words[key]} hint={hint}>
        {(control) => (
          <div className={css.select}>
            <select {...control} {...bind(key)}>
              {options}
            </select>
            <Icon name="chevron" />
          </div>
        )}
      </Field>
    </div>
  );

  return (
    <form onSubmit={submit}>
      {select(
        "route",
        words.routeHint,
        <>
          <option value={SESSION_MODEL}>{words.sessionModel}</option>
          <Models {...card} />
          <option value={ENDPOINT}>{words.endpoint}</option>
        </>,
      )}
      {draft.route === ENDPOINT && (
        <>
          {input("url", undefined, { inputMode: "url", placeholder: "http://127.0.0.1:11434/v1" })}
          {input("model")}
          {input("keyEnv", words.keyEnvHint)}
        </>
      )}
      {input("last", words.lastHint, { inputMode: "numeric" })}
      {input("days", words.daysHint, { inputMode: "numeric", placeholder: words.forever })}
      {select(
        "agentSends",
        words.agentSendsHint,
        Object.entries(words.agentSendsChoices).map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        )),
      )}
      <div className={css.buttons}>
        <Outcome task={{ ...task, error: task.error && words.notSaved(task.error) }} />
        {!task.asking && (
          <>
            <span role="status">{justSaved && !task.error && words.saved}</span>
            {card.overridden && (
              <SmallButton
                onClick={(): void => task.run(() => save(null), { text: ask.reset, proceed: words.reset })}
              >
                {words.reset}
              </SmallButton>
            )}
            <SmallButton variant="outline" disabled={!dirty} onClick={(): void => type({})}>
              {words.discard}
            </SmallButton>
            <SmallButton variant="primary" type="submit" disabled={!dirty} aria-busy={task.busy}>
              {words.save}
            </SmallButton>
          </>
        )}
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
