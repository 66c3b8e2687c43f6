import type { ReactNode } from "react";
import type { Action, JobView } from "../../generated/wire.ts";
import { usePage, useWords } from "../page.ts";
import { Dialog } from "../parts/Dialog.tsx";
import { Outcome } from "../parts/Outcome.tsx";
import parts from "../parts/sideband-parts.module.css";
import { Button, Choice, Hint, Problem } from "../parts/small.tsx";
import type { Question } from "../requests.ts";
import { jobNote, partyName } from "../words/phrases.ts";
import { Capsule } from "./Capsule.tsx";
import { Facts } from "./Facts.tsx";
import { type JobProps, useCapsule, useCounterpart, useSteering } from "./job.ts";
import { Originals } from "./Originals.tsx";
import { type Edit, useEdit } from "./review.ts";
import css from "./sideband-capsule.module.css";

/** The capsule, to read or, in review, to edit and send. */
export function JobDialog({ session, job, onClose }: JobProps & { onClose(): void }): ReactNode {
  const words = useWords();
  const other = useCounterpart({ session, job });
  const { capsule, isCurrent, error } = useCapsule({ session, job });
  const steering = useSteering({ session, job });
  const { can, act, on, run, busy, question } = steering;
  const inReview = can("approve") && capsule !== undefined;
  const edit = useEdit({ session, job }, inReview ? capsule.body : undefined);
  const canRecall = (!job.sent || other.isPulled) && job.status.originals && job.status.state === "received";
  const editing = edit.draft !== undefined;

  const finish = (action: Action) => (): void =>
    run(async (): Promise<void> => {
      if (action === "approve") await edit.save();
      await act(action);
      onClose();
    }, question(action));
  const { action } = words;
  const dropQuestion: Question = { text: words.ask.dropEdit, proceed: action.revert };
  const dropEdit = (): void => run(async () => edit.setDraft(), edit.isChanged && dropQuestion);

  const buttons = (
    <>
      {inReview && (
        <>
          <Button className={css.apart} onClick={finish("cancel")}>
            {action.discard}
          </Button>
          <Button onClick={editing ? dropEdit : on("retry")}>
            {editing ? action.revert : action.rewrite}
          </Button>
          <Button
            variant="outline"
            disabled={!isCurrent}
            onClick={(): void => (editing ? run(edit.save) : edit.setDraft(capsule.body))}
          >
            {editing ? action.save : action.edit}
          </Button>
          {/* Only the text that is on the screen can be approved. */}
          <Button variant="primary" disabled={!isCurrent} aria-busy={busy} onClick={finish("approve")}>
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
      {can("wake") && job.status.delivery === "quiet" && (
        <Button variant="primary" onClick={finish("wake")}>
          {action.wake}
        </Button>
      )}
    </>
  );
  const footer = (
    <>
      <Problem>{steering.error ? undefined : error}</Problem>
      <Outcome task={steering} />
      {!steering.asking && buttons}
    </>
  );
  return (
    <Dialog wide busy={busy} title={`${other.direction} ${other.name}`} footer={footer} onClose={onClose}>
      <Facts job={job} editing={editing} />
      {editing && <Editor edit={edit} busy={busy} hasOriginals={job.status.originals} />}
      {!editing && capsule && <Capsule {...capsule} />}
      {canRecall && <Originals session={session} job={job} />}
      {!capsule && <Hint>{isCurrent ? jobNote(words, job) : words.loading}</Hint>}
    </Dialog>
  );
}

interface EditorProps {
  readonly edit: Edit;
  readonly busy: boolean;
  readonly hasOriginals: boolean;
}

function Editor({ edit, busy, hasOriginals }: EditorProps): ReactNode {
  const page = usePage();
  const words = useWords();
  const { same = [], different = [] } = edit.others ?? {};
  const names = (jobs: readonly JobView[]): string =>
    new Intl.ListFormat(words.locale).format(
      jobs.map(({ status }) => partyName(words, page.renamed(status.target))),
    );
  return (
    <>
      <textarea
        // biome-ignore lint/a11y/noAutofocus: the user has just asked to edit
        autoFocus
        readOnly={busy}
        aria-label={words.capsule.text}
        className={`${parts.field} ${css.editor}`}
        value={edit.draft}
        onChange={({ target }): void => edit.setDraft(target.value)}
      />
      {hasOriginals && (
        <Choice
          type="checkbox"
          checked={edit.keepsOriginals}
          onChange={(): void => edit.setKeepsOriginals(!edit.keepsOriginals)}
        >
          {words.capsule.keepOriginals}
        </Choice>
      )}
      {same.length > 0 && (
        <Choice type="checkbox" checked={edit.shared} onChange={(): void => edit.setShared(!edit.shared)}>
          {words.capsule.editToo(names(same))}
        </Choice>
      )}
      {different.length > 0 && <Hint>{words.capsule.notEdited(names(different))}</Hint>}
    </>
  );
}
