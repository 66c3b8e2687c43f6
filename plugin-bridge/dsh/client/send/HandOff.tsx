import { Button } from "@deepseek-ai/dsh-client-ui-primitives";
import { type FormEvent, type ReactNode, useId, useState } from "react";
import type { HandoffForm } from "../../generated/wire.ts";
import type { InSession } from "../host.ts";
import { usePage, useSession, useWords } from "../page.ts";
import { Dialog } from "../parts/Dialog.tsx";
import parts from "../parts/sideband-parts.module.css";
import { Icon, Problem } from "../parts/small.tsx";
import { useLoad, useTask } from "../requests.ts";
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
  const words = useWords().form;
  const id = useId();
  const choices = useLoad(session, (signal) => page.jobs("choices", { session }, signal));
  const task = useTask();
  const count = draft.count ?? String(choices.value?.defaultLastMessages ?? "");
  const change = (changes: Partial<Draft>): void => onChange({ ...draft, ...changes });

  function submit(event: FormEvent): void {
    event.preventDefault();
    const form: HandoffForm = {
      targets: [...draft.targets],
      scope: draft.scope === "last" ? { last: Number(count) } : draft.scope,
      focus: draft.focus,
      preview: draft.preview,
      // Left open, it is quiet wherever it can be: a Room always wakes.
      ...(draft.delivery === "wakeup" && { delivery: "wakeup" }),
    };
    task.run(() => page.jobs("handOff", { session, form }).then((): void => onClose(true)));
  }
  const radio = <K extends "scope" | "delivery">(name: K, value: Draft[K]): ReactNode => (
    <label className={css.choice}>
      <input
        type="radio"
        name={name}
        checked={draft[name] === value}
        onChange={(): void => change({ [name]: value })}
      />
      {words[value]}
    </label>
  );

  const footer = (
    <>
      <Problem>{task.error ?? choices.error}</Problem>
      <label className={`${css.choice} ${css.preview}`}>
        <input
          type="checkbox"
          checked={draft.preview}
          onChange={(): void => change({ preview: !draft.preview })}
        />
        {words.preview}
      </label>
      <Button variant="outline" onClick={(): void => onClose(false)}>
        {words.cancel}
      </Button>
      <Button
        variant="primary"
        type="submit"
        form={id}
        disabled={draft.targets.length === 0}
        aria-busy={task.busy}
      >
        {words.submit(draft.targets.length)}
      </Button>
    </>
  );
  return (
    <Dialog title={words.title} footer={footer} onClose={(): void => onClose(false)}>
      <form id={id} className={css.form} onSubmit={submit}>
        <TargetList
          offer={choices.value && offer(page, choices.value.targets)}
          chosen={draft.targets}
          onChange={(targets): void => change({ targets })}
        />
        <div className={css.columns}>
          <fieldset>
            <legend>{words.scope}</legend>
            <div className={css.last}>
              {radio("scope", "last")}
              <input
                type="number"
                required
                min={1}
                max={choices.value?.maxLastMessages}
                disabled={draft.scope !== "last"}
                aria-label={words.count}
                className={`${parts.field} ${css.count}`}
                value={count}
                onChange={({ target }): void => change({ count: target.value })}
              />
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
          <label htmlFor={`${id}-focus`}>{words.focus}</label>
          <textarea
            id={`${id}-focus`}
            rows={2}
            className={parts.field}
            placeholder={words.focusHint}
            value={draft.focus}
            onChange={({ target }): void => change({ focus: target.value })}
          />
        </div>
      </form>
    </Dialog>
  );
}
