import { type FormEvent, type ReactNode, useId, useMemo, useState } from "react";
import type { HandoffForm, With } from "../../generated/wire.ts";
import type { InSession } from "../host.ts";
import { Unanswered, usePage, useSession, useWords } from "../page.ts";
import { Dialog } from "../parts/Dialog.tsx";
import { Field } from "../parts/Field.tsx";
import { wholeNumber } from "../parts/numbers.ts";
import { Button, Choice, Icon, Problem } from "../parts/small.tsx";
import { useLoad, useTask } from "../requests.ts";
import { BLANK, type Draft, formOf, type Kind, scopeOf } from "./draft.ts";
import { newRequestId } from "./request-id.ts";
import css from "./sideband-form.module.css";
import { TargetList } from "./TargetList.tsx";
import { offer } from "./targets.ts";

const KINDS: readonly Kind[] = ["summary", "note", "pull"];
const PARTS: readonly (keyof With)[] = ["work", "originals", "received"];

/** The header's button. What was typed into the form outlasts a stray Escape; the ticked targets do not. */
export function HandOffButton({ session }: InSession): ReactNode {
  const words = useWords();
  const [open, setOpen] = useState(false);
  const [draft, setDraft] = useState(BLANK);
  if (useSession(`session:${session}`, (summary) => summary?.isSubagent)) return null;
  function close(sent: boolean): void {
    setOpen(false);
    setDraft((typed: Draft): Draft => (sent ? BLANK : { ...typed, targets: [] }));
  }
  return (
    <>
      <Button
        variant="outline"
        className={css.trigger}
        aria-haspopup="dialog"
        aria-label={words.form.open}
        onClick={(): void => setOpen(true)}
      >
        <span>{words.form.open}</span>
        <Icon name="share" />
      </Button>
      {open && <Form session={session} draft={draft} onChange={setDraft} onClose={close} />}
    </>
  );
}

interface FormProps {
  readonly session: string;
  readonly draft: Draft;
  onChange(draft: Draft): void;
  onClose(sent: boolean): void;
}

function Form({ session, draft, onChange, onClose }: FormProps): ReactNode {
  const page = usePage();
  const { form: words, close, notANumber } = useWords();
  const id = useId();
  const choices = useLoad(session, (signal) => page.jobs("choices", { session }, signal));
  const task = useTask();
  const [request] = useState(newRequestId);
  /** A send got no answer. From then on the form stays as it was sent, since the engine takes it only once. */
  const [inDoubt, setInDoubt] = useState(false);
  const [countError, setCountError] = useState<string>();
  const count = draft.count ?? String(choices.value?.defaultLastMessages ?? "");
  const locked = task.busy || inDoubt;
  const { kind } = draft;
  const shown = { scope: scopeOf(draft), delivery: draft.delivery };
  const offered = useMemo(
    () => choices.value && offer(page, session, choices.value.targets),
    [choices.value, words],
  );
  const text = kind === "note" ? "note" : "focus";
  const textName = kind === "pull" ? "question" : text;
  const submitName = { summary: words.submit(draft.targets.length), note: words.sendNote, pull: words.ask }[
    kind
  ];

  function change(changes: Partial<Draft>): void {
    setCountError(undefined);
    task.reset();
    onChange({ ...draft, ...changes });
  }
  async function send(form: HandoffForm): Promise<void> {
    try {
      await page.jobs("handOff", { session, request, form });
      onClose(true);
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error;
      setInDoubt(true);
    }
  }
  function submit(event: FormEvent): void {
    event.preventDefault();
    const most = choices.value?.maxLastMessages ?? 1;
    const isCounted = kind !== "note" && shown.scope === "last" && draft.count !== undefined;
    const last = isCounted ? wholeNumber(count, 1, most) : undefined;
    if (isCounted && !last) setCountError(notANumber(1, most));
    else task.run(() => send(formOf(draft, last)));
  }
  const radio = <K extends "scope" | "delivery">(name: K, value: (typeof shown)[K]): ReactNode => (
    <Choice
      type="radio"
      name={name}
      checked={shown[name] === value}
      onChange={(): void => change({ [name]: value })}
    >
      {words[value]}
    </Choice>
  );

  const footer = (
    <>
      <Problem>{task.error ?? (inDoubt ? words.inDoubt : choices.error)}</Problem>
      {kind !== "pull" && (
        <Choice
          type="checkbox"
          className={css.preview}
          disabled={locked}
          checked={draft.preview}
          onChange={(): void => change({ preview: !draft.preview })}
        >
          {words.preview}
        </Choice>
      )}
      <Button variant="outline" disabled={task.busy} onClick={(): void => onClose(false)}>
        {inDoubt ? close : words.cancel}
      </Button>
      <Button
        variant="primary"
        type="submit"
        form={id}
        disabled={draft.targets.length === 0 || (kind === "note" && !draft.note.trim())}
        aria-busy={task.busy}
      >
        {task.busy ? words.sending : submitName}
      </Button>
    </>
  );
  return (
    <Dialog
      wide
      title={kind === "summary" ? words.title : words.kinds[kind]}
      busy={task.busy}
      footer={footer}
      onClose={(): void => onClose(false)}
    >
      <form id={id} onSubmit={submit}>
        <fieldset className={css.form} disabled={locked}>
          <fieldset className={css.kinds} aria-label={words.kind}>
            {KINDS.map((choice) => (
              <Choice
                key={choice}
                type="radio"
                name="kind"
                checked={kind === choice}
                // A target is never taken for a source, nor a source for a target.
                onChange={(): void =>
                  change({ kind: choice, ...([kind, choice].includes("pull") && { targets: [] }) })
                }
              >
                {words.kinds[choice]}
              </Choice>
            ))}
          </fieldset>
          <TargetList
            offer={offered}
            isSource={kind === "pull"}
            chosen={draft.targets}
            onChange={(targets): void => change({ targets })}
          />
          <div className={css.columns}>
            <fieldset hidden={kind === "note"}>
              <legend>{words.scope}</legend>
              <div className={css.last}>
                {radio("scope", "last")}
                <Field error={countError}>
                  {(control) => (
                    <input
                      {...control}
                      inputMode="numeric"
                      disabled={shown.scope !== "last"}
                      aria-label={words.count}
                      value={count}
                      onChange={({ target }): void => change({ count: target.value })}
                    />
                  )}
                </Field>
              </div>
              {radio("scope", "all")}
              {radio("scope", "new")}
            </fieldset>
            <fieldset hidden={kind === "note"}>
              <legend>{words.with}</legend>
              {PARTS.map((part) => (
                <Choice
                  key={part}
                  type="checkbox"
                  checked={draft.with[part]}
                  onChange={(): void => change({ with: { ...draft.with, [part]: !draft.with[part] } })}
                >
                  {words.parts[part]}
                </Choice>
              ))}
            </fieldset>
            <fieldset hidden={kind === "pull"}>
              <legend>{words.delivery}</legend>
              {radio("delivery", "quiet")}
              {radio("delivery", "wakeup")}
            </fieldset>
          </div>
          <div className={css.focus}>
            <Field label={words[textName]}>
              {(control) => (
                <textarea
                  {...control}
                  rows={kind === "note" ? 4 : 2}
                  placeholder={words[`${textName}Hint`]}
                  value={draft[text]}
                  onChange={({ target }): void => change({ [text]: target.value })}
                />
              )}
            </Field>
          </div>
        </fieldset>
      </form>
    </Dialog>
  );
}
