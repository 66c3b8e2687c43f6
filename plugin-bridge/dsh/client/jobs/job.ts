/** What the components that show a job have in common. */
import type { MouseEventHandler } from "react";
import type { Action, Inspection, JobView } from "../../generated/wire.ts";
import { useFeed, usePage, useSession, useWords } from "../page.ts";
import { type Loaded, type Task, useLoad, useTask } from "../requests.ts";
import { partyName } from "../words/phrases.ts";
import { explain } from "../words/refusals.ts";

export interface JobProps {
  /** The Session that the page shows. */
  readonly session: string;
  readonly job: JobView;
}

export interface Counterpart {
  readonly address: string;
  readonly name: string;
  /** "Handoff to" or "Handoff from". */
  readonly direction: string;
}

/** The job's other end, under the title that the sidebar gives it now. */
export function useCounterpart({ sent, status }: JobView): Counterpart {
  const words = useWords();
  const { address, title } = sent ? status.target : status.source;
  const current = useSession(address, (session) => session?.title);
  const name = partyName(words, { address, title: current ?? title });
  return { address, name, direction: sent ? words.job.to : words.job.from };
}

/** Why a Session's jobs cannot be kept current, while that is so. */
export function useTrouble(session: string): string | undefined {
  const words = useWords();
  const trouble = useFeed(session, (feed) => feed.trouble);
  return trouble && explain(words, trouble);
}

/** The job in full, read again after each of its events. */
export function useInspection({ session, job }: JobProps): Loaded<Inspection | null> {
  const page = usePage();
  const { id } = job.status;
  return useLoad(`${id} ${job.lastSeq}`, (signal) => page.jobs("inspect", { session, job: id }, signal));
}

export interface Steering extends Task {
  /** Whether the engine offers the action. */
  can(action: Action): boolean;
  act(action: Action, noModel?: boolean): Promise<void>;
  /** The click handler that takes the action. A double click's second half may land on another button. */
  on(action: Action, noModel?: boolean): MouseEventHandler;
}

export function useSteering({ session, job: { status } }: JobProps): Steering {
  const page = usePage();
  const task = useTask();
  async function act(action: Action, noModel = false): Promise<void> {
    await page.jobs("act", { session, job: status.id, action, noModel });
    page.drafts.delete(status.id);
  }
  return {
    ...task,
    act,
    can: (action) => status.actions.includes(action),
    on: (action, noModel) => (click) => click.detail > 1 || task.run(() => act(action, noModel)),
  };
}
