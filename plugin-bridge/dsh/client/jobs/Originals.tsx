/** The receiver's search of a handoff's original messages. Each use is an event, so only a click or Enter asks. */
import { type FormEvent, type ReactNode, useState } from "react";
import type { Recalled } from "../../generated/wire.ts";
import type { Sought } from "../../web/api.ts";
import { usePage, useWords } from "../page.ts";
import parts from "../parts/sideband-parts.module.css";
import { Hint, Problem, SmallButton, Verbatim } from "../parts/small.tsx";
import { useTask } from "../requests.ts";
import { reveal } from "./Capsule.tsx";
import type { JobProps } from "./job.ts";
import css from "./sideband-capsule.module.css";

const PAGE_OF = /^Original message \d+ of \d+, page (\d+) of (\d+)\./;

interface Props extends JobProps {
  /** The positions that a typed `recall` found, the best first. */
  readonly found?: readonly number[];
}

export function Originals({ session, job, found }: Props): ReactNode {
  const page = usePage();
  const { originals: words, job: jobWords } = useWords();
  const task = useTask();
  const [query, setQuery] = useState("");
  const [matches, setMatches] = useState(found);
  const [recalled, setRecalled] = useState<Recalled>();
  if (job.status.erased) return <Hint>{jobWords.erased}</Hint>;

  function recall(sought: Sought): void {
    task.run(async (): Promise<void> => {
      const answer = await page.jobs("recall", { session, job: job.status.id, ...sought });
      setRecalled(answer);
      if (sought.query) setMatches(answer.messages);
    });
  }
  function search(event: FormEvent): void {
    event.preventDefault();
    if (query.trim()) recall({ query });
  }
  const [, shownPage, lastPage] = recalled?.text.match(PAGE_OF) ?? [];
  return (
    <div className={css.originals}>
      <form onSubmit={search}>
        <input
          className={parts.field}
          aria-label={words.query}
          placeholder={words.query}
          value={query}
          onChange={({ target }): void => setQuery(target.value)}
        />
        <SmallButton variant="outline" type="submit" aria-busy={task.busy}>
          {words.search}
        </SmallButton>
      </form>
      {matches?.length === 0 && <Hint>{words.noMatch}</Hint>}
      {Boolean(matches?.length) && (
        <fieldset aria-label={words.matches}>
          {matches?.map((message) => (
            <SmallButton key={message} variant="outline" onClick={(): void => recall({ message })}>
              {words.open(message)}
            </SmallButton>
          ))}
          {shownPage !== lastPage && (
            <SmallButton
              onClick={(): void => recall({ message: recalled?.messages[0], page: Number(shownPage) + 1 })}
            >
              {words.nextPage}
            </SmallButton>
          )}
        </fieldset>
      )}
      <Problem>{task.error}</Problem>
      {recalled && recalled.messages.length > 0 && (
        <Verbatim name={words.name}>{reveal(recalled.text)}</Verbatim>
      )}
      <Hint>{words.hint}</Hint>
    </div>
  );
}
