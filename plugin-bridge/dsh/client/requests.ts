/** Requests as component state: `useLoad` for all that reads, `useTask` for every action. */
import { useEffect, useRef, useState } from "react";
import { Unanswered, usePage, useStore, useWords } from "./page.ts";
import { explain } from "./words/refusals.ts";

export interface Loaded<T> {
  readonly value?: T;
  readonly error?: string;
}

function useRecoveries(): number {
  return useStore(usePage().recoveries, (count) => count);
}

/**
 * Calls `load` again whenever `key` changes or DSH is back, and keeps the last value meanwhile.
 * With no key it waits.
 */
export function useLoad<T>(key: string | null, load: (signal: AbortSignal) => Promise<T>): Loaded<T> {
  const page = usePage();
  const recoveries = useRecoveries();
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useEffect(() => {
    if (key === null) return;
    const request = new AbortController();
    load(request.signal).then(
      (value: T): void => {
        if (!request.signal.aborted) setLoaded({ value });
      },
      (error: unknown): void => {
        if (!request.signal.aborted) setLoaded(({ value }) => ({ value, error: explain(page.words, error) }));
      },
    );
    return (): void => request.abort();
  }, [key, recoveries]);
  return loaded;
}

/** What an action would lose, and the name of the button that goes ahead. */
export interface Question {
  readonly text: string;
  readonly proceed: string;
}

type Work = () => Promise<unknown>;

export interface Task {
  readonly busy: boolean;
  readonly error: string | undefined;
  /** `Outcome` puts it to the user. */
  readonly asking: { readonly question: Question; readonly work: Work } | undefined;
  /** Does nothing while earlier work is under way. With a question, the work waits for the user's yes. */
  run(work: Work, question?: Question | false): void;
  /** Withdraws the question, or the error. */
  reset(): void;
}

interface Failure {
  readonly cause: unknown;
  readonly recoveries: number;
  readonly version: unknown;
}

/**
 * An error goes once DSH is back. One that only says that no answer came also goes when `version` changes:
 * the page has then heard what became of the thing.
 */
export function useTask(version?: unknown): Task {
  const page = usePage();
  const words = useWords();
  const recoveries = useRecoveries();
  const running = useRef(false);
  const [state, setState] = useState<{ busy?: true; failure?: Failure; asking?: Task["asking"] }>({});

  async function perform(work: Work): Promise<void> {
    running.current = true;
    setState({ busy: true });
    try {
      await work();
      setState({});
    } catch (cause) {
      setState({ failure: { cause, version, recoveries: page.recoveries.getSnapshot() } });
    }
    running.current = false;
  }
  function run(work: Work, question?: Question | false): void {
    if (running.current) return;
    if (question) setState({ asking: { question, work } });
    else void perform(work);
  }
  function reset(): void {
    if (!running.current) setState({});
  }

  const { busy = false, failure, asking } = state;
  const overtaken = failure?.cause instanceof Unanswered && failure.version !== version;
  const stands = failure?.recoveries === recoveries && !overtaken;
  return { busy, asking, error: stands ? explain(words, failure.cause) : undefined, run, reset };
}
