import type { KeyboardEvent, ReactNode } from "react";
import { useWords } from "../page.ts";
import type { Task } from "../requests.ts";
import css from "./sideband-parts.module.css";
import { Problem, SmallButton } from "./small.tsx";

/** A task's error, or its question. The question starts on the answer that loses nothing. */
export function Outcome({ task }: { readonly task: Task }): ReactNode {
  const words = useWords();
  if (!task.asking) return <Problem>{task.error}</Problem>;
  const { question, work } = task.asking;
  function backOnEscape(event: KeyboardEvent): void {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    task.reset();
  }
  return (
    <div role="alertdialog" aria-label={question.text} className={css.question} onKeyDown={backOnEscape}>
      <p>{question.text}</p>
      <SmallButton autoFocus variant="outline" onClick={task.reset}>
        {words.goBack}
      </SmallButton>
      <SmallButton variant="primary" onClick={(): void => task.run(work)}>
        {question.proceed}
      </SmallButton>
    </div>
  );
}
