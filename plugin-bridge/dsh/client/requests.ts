/** Requests as component state. Their errors are worded for the page. */
import { useEffect, useRef, useState } from "react";
import { usePage } from "./page.ts";
import { explain } from "./words/refusals.ts";

export interface Loaded<T> {
  readonly value?: T;
  readonly error?: string;
}

/** Calls `load` again whenever `key` changes, and keeps the last value meanwhile. With no key it waits. */
export function useLoad<T>(key: string | null, load: (signal: AbortSignal) => Promise<T>): Loaded<T> {
  const page = usePage();
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useEffect(() => {
    if (key === null) return;
    const request = new AbortController();
    const settle = (outcome: Loaded<T>): void => void (request.signal.aborted || setLoaded(outcome));
    load(request.signal).then(
      (value: T): void => settle({ value }),
      (error: unknown): void => settle({ error: explain(page.words, error) }),
    );
    return (): void => request.abort();
  }, [key]);
  return loaded;
}

export interface Task {
  readonly busy: boolean;
  readonly error: string | undefined;
  /** Does nothing while earlier work is under way, so a double click counts once. */
  run(work: () => Promise<unknown>): void;
}

export function useTask(): Task {
  const page = usePage();
  const running = useRef(false);
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  function finish(error?: string): void {
    running.current = false;
    setState({ busy: false, error });
  }
  function run(work: () => Promise<unknown>): void {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    work().then(
      (): void => finish(),
      (error: unknown): void => finish(explain(page.words, error)),
    );
  }
  return { busy: state.busy, error: state.error, run };
}
