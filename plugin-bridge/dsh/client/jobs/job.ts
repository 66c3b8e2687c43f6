/** What the components that show a job have in common. */
import type { Action, Inspection, JobView } from "../../generated/wire.ts";
import { sessionOf, useFeed, usePage, useSession, useWords } from "../page.ts";
import { type Loaded, type Question, type Task, useLoad, useTask } from "../requests.ts";
import { partyName } from "../words/phrases.ts";
import { explain } from "../words/refusals.ts";
import { type CapsuleText, splitCapsule } from "./Capsule.tsx";

export interface JobProps {
  /** The Session that the page shows. */
  readonly session: string;
  readonly job: JobView;
}

export interface Counterpart {
  readonly address: string;
  readonly name: string;
  /** "Handoff to", "Handoff from" or "Answer from". */
  readonly direction: string;
  /** The Session ordered the job from its source, for itself. */
  readonly isPulled: boolean;
}

/** The job's other end, under the title that the sidebar gives it now. */
export function useCounterpart({ session, job: { sent, status } }: JobProps): Counterpart {
  const words = useWords();
  const isPulled = sent && sessionOf(status.target.address) === session;
  const { address, title } = sent && !isPulled ? status.target : status.source;
  const current = useSession(address, (summary) => summary?.title);
  const name = partyName(words, { address, title: current ?? title });
  const direction = sent ? words.job.to : words.job.from;
  return { address, name, isPulled, direction: isPulled ? words.job.pulled : direction };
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

export interface LoadedCapsule {
  readonly capsule: CapsuleText | undefined;
  /** False while the text from before the job's last event is still shown. */
  readonly isCurrent: boolean;
  readonly error: string | undefined;
}

export function useCapsule({ session, job }: JobProps): LoadedCapsule {
  const { value, error } = useInspection({ session, job });
  // An erased or replaced text goes at once, whether or not the next answer comes.
  const capsule = job.status.firstLine === null ? undefined : splitCapsule(value?.capsule ?? "");
  return { capsule, isCurrent: (value?.job.lastSeq ?? 0) >= job.lastSeq, error };
}

export interface Steering extends Task {
  /** Whether the engine offers the action. */
  can(action: Action): boolean;
  act(action: Action, noModel?: boolean): Promise<void>;
  /** What to ask first, if the action would lose what the user wrote. */
  question(action: Action): Question | undefined;
  /** The click handler that takes the action. */
  on(action: Action, noModel?: boolean): () => void;
}

export function useSteering({ session, job: { status, lastSeq } }: JobProps): Steering {
  const page = usePage();
  const words = useWords();
  const task = useTask(lastSeq);
  async function act(action: Action, noModel = false): Promise<void> {
    await page.jobs("act", { session, job: status.id, action, noModel });
    page.drafts.delete(status.id);
  }
  function question(action: Action): Question | undefined {
    const hasEdit = status.state === "review" && (status.edited || page.drafts.has(status.id));
    if (hasEdit && action === "retry") return { text: words.ask.rewrite, proceed: words.action.rewrite };
    if (hasEdit && action === "cancel") return { text: words.ask.discard, proceed: words.action.discard };
    return undefined;
  }
  return {
    ...task,
    act,
    question,
    can: (action) => status.actions.includes(action),
    on: (action, noModel) => () => task.run(() => act(action, noModel), question(action)),
  };
}
