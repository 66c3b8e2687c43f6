import { memo, type NamedExoticComponent, type ReactNode } from "react";
import type { JobView } from "../../generated/wire.ts";
import type { InSession } from "../host.ts";
import { useFeed, useWords } from "../page.ts";
import { Hint, Problem } from "../parts/small.tsx";
import { JobCard } from "./JobCard.tsx";
import { type JobProps, useTrouble } from "./job.ts";
import css from "./sideband-job.module.css";

/** An update draws only the jobs that it changed. */
const Entry: NamedExoticComponent<JobProps> = memo((props: JobProps) => <JobCard {...props} history />);

/** The tabs share one scroll position, and the conversation leaves it at the end. */
function showTop(tab: HTMLElement | null): void {
  tab?.scrollIntoView();
}

/** What this Session sent and received, newest first. */
export function HandoffsTab({ session }: InSession): ReactNode {
  const { tab } = useWords();
  const jobs = useFeed(session, (feed) => feed.jobs);
  const trouble = useTrouble(session);
  const all = Array.from(jobs?.values() ?? []).sort((one, other) => other.firstSeq - one.firstSeq);
  const group = (name: string, members: JobView[]): ReactNode =>
    members.length > 0 && (
      <section aria-label={name} className={css.stack}>
        <h2>{name}</h2>
        {members.map((job) => (
          <Entry key={job.status.id} session={session} job={job} />
        ))}
      </section>
    );
  const [sent, received] = [all.filter((job) => job.sent), all.filter((job) => !job.sent)];
  return (
    <div ref={showTop} className={css.tab}>
      {!jobs?.size && <Problem>{trouble}</Problem>}
      {jobs?.size === 0 && (
        <div className={css.empty}>
          <h2>{tab.empty}</h2>
          <Hint>{tab.emptyHint}</Hint>
        </div>
      )}
      {group(tab.sent, sent)}
      {group(tab.received, received)}
    </div>
  );
}
