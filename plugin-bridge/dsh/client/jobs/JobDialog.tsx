import { Button } from "@deepseek-ai/dsh-client-ui-primitives";
import { type ReactNode, useState } from "react";
import type { Action } from "../../generated/wire.ts";
import { usePage, useWords } from "../page.ts";
import { Dialog } from "../parts/Dialog.tsx";
import parts from "../parts/sideband-parts.module.css";
import { Hint, Problem } from "../parts/small.tsx";
import { jobNote } from "../words/phrases.ts";
import { Capsule, splitCapsule } from "./Capsule.tsx";
import { Facts } from "./Facts.tsx";
import { type JobProps, useCounterpart, useInspection, useSteering } from "./job.ts";
import css from "./sideband-capsule.module.css";

/** The capsule, to read or, in review, to edit and send. */
export function JobDialog({ session, job, onClose }: JobProps & { onClose(): void }): ReactNode {
  const page = usePage();
  const words = useWords();
  const { id, delivery } = job.status;
  const other = useCounterpart(job);
  const inspection = useInspection({ session, job });
  const { can, act, on, run, error } = useSteering({ session, job });
  const [typed, setTyped] = useState(page.drafts.get(id));
  const capsule = splitCapsule(inspection.value?.capsule ?? "");
  const inReview = can("approve") && capsule !== undefined;
  const draft = inReview ? typed : undefined;

  function setDraft(text?: string): void {
    if (text === undefined) page.drafts.delete(id);
    else page.drafts.set(id, text);
    setTyped(text);
  }
  async function save(): Promise<void> {
    if (draft !== undefined && draft !== capsule?.body)
      await page.jobs("edit", { session, job: id, text: draft });
    setDraft();
  }
  const finish = (action: Action) => (): void =>
    run(async (): Promise<void> => {
      if (action === "approve") await save();
      await act(action);
      onClose();
    });

  const { action } = words;
  const editing = draft !== undefined;
  const footer = (
    <>
      <Problem>{error ?? inspection.error}</Problem>
      {inReview && (
        <>
          <Button className={css.apart} onClick={finish("cancel")}>
            {action.discard}
          </Button>
          <Button onClick={editing ? (): void => setDraft() : on("retry")}>
            {editing ? action.revert : action.rewrite}
          </Button>
          <Button variant="outline" onClick={(): void => (editing ? run(save) : setDraft(capsule.body))}>
            {editing ? action.save : action.edit}
          </Button>
          <Button variant="primary" onClick={finish("approve")}>
            {action.send}
          </Button>
        </>
      )}
      {can("dismiss") && (
        <Button className={css.apart} onClick={finish("dismiss")}>
          {action.dismiss}
        </Button>
      )}
      {!inReview && (
        <Button variant="outline" onClick={onClose}>
          {words.close}
        </Button>
      )}
      {can("wake") && delivery === "quiet" && (
        <Button variant="primary" onClick={finish("wake")}>
          {action.wake}
        </Button>
      )}
    </>
  );
  return (
    <Dialog wide title={`${other.direction} ${other.name}`} footer={footer} onClose={onClose}>
      <Facts job={job} />
      {editing && (
        <textarea
          autoFocus
          aria-label={words.capsule.text}
          className={`${parts.field} ${css.editor}`}
          value={draft}
          onChange={({ target }): void => setDraft(target.value)}
        />
      )}
      {!editing && capsule && <Capsule {...capsule} />}
      {!capsule && <Hint>{inspection.value ? jobNote(words, job) : words.loading}</Hint>}
    </Dialog>
  );
}
