import { type FormEvent, type ReactNode, useId, useState } from "react";
import type { HandoffForm } from "../../generated/wire.ts";
import type { InSession } from "../host.ts";
import { Unanswered, usePage, useSession, useWords } from "../page.ts";
import { Dialog } from "../parts/Dialog.tsx";
import { Field } from "../parts/Field.tsx";
import { wholeNumber } from "../parts/numbers.ts";
import { Button, Choice, Icon, Problem } from "../parts/small.tsx";
import { useLoad, useTask } from "../requests.ts";
import { newRequestId } from "./request-id.ts";
import css from "./sideband-form.module.css";
import { TargetList } from "./TargetList.tsx";
import { offer } from "./targets.ts";

interface Draft {
  readonly targets: readonly string[];
  readonly scope: "last" | "all" | "new";
  /** Absent until the user types a number. */
  readonly count?: string;
  readonly focus: string;
  readonly delivery: "quiet" | "wakeup";
  readonly preview: boolean;
}

const BLANK: Draft = { targets: [], scope: "last", focus: "", delivery: "quiet", preview: false };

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
    const last = wholeNumber(count, 1, most);
    const scope = draft.scope === "last" ? last && { last } : draft.scope;
    if (!scope) {
      setCountError(notANumber(1, most));
      return;
    }
    const { targets, focus, preview, delivery } = draft;
    // Left open, the delivery is quiet wherever it can be: a Room always wakes.
    task.run(() =>
      send({ targets: [...targets], scope, focus, preview, ...(delivery === "wakeup" && { delivery }) }),
    );
  }
  const radio = <K extends "scope" | "delivery">(name: K, value: Draft[K]): ReactNode => (
    <Choice
      type="radio"
      name={name}
      checked={draft[name] === value}
      onChange={(): void => change({ [name]: value })}
    >
      {words[value]}
    </Choice>
  );

  const footer = (
    <>
      <Problem>{task.error ?? (inDoubt ? words.inDoubt : choices.error)}</Problem>
      <Choice
        type="checkbox"
        className={css.preview}
        disabled={locked}
        checked={draft.preview}
        onChange={(): void => change({ preview: !draft.preview })}
      >
        {words.preview}
      </Choice>
      <Button variant="outline" disabled={task.busy} onClick={(): void => onClose(false)}>
        {inDoubt ? close : words.cancel}
      </Button>
      <Button
        variant="primary"
        type="submit"
        form={id}
        disabled={draft.targets.length === 0}
        aria-busy={task.busy}
      >
        {task.busy ? words.sending : words.submit(draft.targets.length)}
      </Button>
    </>
  );
  return (
    <Dialog title={words.title} busy={task.busy} footer={footer} onClose={(): void => onClose(false)}>
      <form id={id} onSubmit={submit}>
        <fieldset className={css.form} disabled={locked}>
          <TargetList
            offer={choices.value && offer(page, session, choices.value.targets)}
            chosen={draft.targets}
            onChange={(targets): void => change({ targets })}
          />
          <div className={css.columns}>
            <fieldset>
              <legend>{words.scope}</legend>
              <div className={css.last}>
                {radio("scope", "last")}
                <Field error={countError}>
                  {(control) => (
                    <input
                      {...control}
                      inputMode="numeric"
                      disabled={draft.scope !== "last"}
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
            <fieldset>
              <legend>{words.delivery}</legend>
              {radio("delivery", "quiet")}
              {radio("delivery", "wakeup")}
            </fieldset>
          </div>
          <div className={css.focus}>
            <Field label={words.focus}>
              {(control) => (
                <textarea
                  {...control}
                  rows={2}
                  placeholder={words.focusHint}
                  value={draft.focus}
                  onChange={({ target }): void => change({ focus: target.value })}
                />
              )}
            </Field>
          </div>
        </fieldset>
      </form>
    </Dialog>
  );
}
