/** Which of a Session's own handoffs wait for the user, and whether their cards can be seen. */
import { type RefObject, useLayoutEffect, useRef } from "react";
import type { JobView } from "../../generated/wire.ts";
import { usePage, useStore } from "../page.ts";

/** The composer lies over about this much of the conversation's end. */
const ABOVE_COMPOSER = "0px 0px -150px 0px";
const DAY_MS = 86_400_000;

/** It is held for review, or it failed and can be retried. */
function waitsForSender({ sent, status }: JobView): boolean {
  return sent && status.actions.includes("retry");
}

/** A review waits until it is done. A failure is news for a day, so that old ones do not pile up. */
export function deservesSign(job: JobView): boolean {
  const { state, updatedAt } = job.status;
  return waitsForSender(job) && (state === "review" || Date.now() - Date.parse(updatedAt) < DAY_MS);
}

/** The ref for a job's card, which keeps `page.cardsInView` true. */
export function useCardInView(job: JobView): RefObject<HTMLElement> {
  const { cardsInView } = usePage();
  const card = useRef<HTMLElement>(null);
  const { id } = job.status;
  const watched = waitsForSender(job);
  useLayoutEffect(() => {
    if (!watched || !card.current) return;
    const report = (inView: boolean): void =>
      cardsInView.update((ids) => [...ids.filter((other) => other !== id), ...(inView ? [id] : [])]);
    const watcher = new IntersectionObserver((seen) => report(seen.at(-1)?.isIntersecting === true), {
      rootMargin: ABOVE_COMPOSER,
    });
    // The watcher answers a frame later, and until then the dock would flash its sign.
    report(true);
    watcher.observe(card.current);
    return (): void => {
      watcher.disconnect();
      report(false);
    };
  }, [id, watched]);
  return card;
}

/** Names one failure: the next one of the same job is news again. */
export function failureOf({ status, lastSeq }: JobView): string {
  return `${status.id}@${lastSeq}`;
}

export function usePutAway(job: JobView): { readonly isPutAway: boolean; putAway(): void } {
  const page = usePage();
  const failure = failureOf(job);
  return {
    isPutAway: useStore(page.putAway.failures, (failures) => failures.includes(failure)),
    putAway: (): void => page.putAway.add(failure),
  };
}
