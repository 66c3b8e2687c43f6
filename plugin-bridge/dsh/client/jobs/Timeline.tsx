import { writeClipboard } from "@deepseek-ai/dsh-client-ui-primitives";
import { type ReactNode, useState } from "react";
import { useWords } from "../page.ts";
import { Problem, SmallButton } from "../parts/small.tsx";
import { stepText } from "../words/phrases.ts";
import { type JobProps, useInspection } from "./job.ts";
import css from "./sideband-job.module.css";

/** A job's events, from the log. */
export function Timeline({ session, job }: JobProps): ReactNode {
  const words = useWords();
  const { value, error } = useInspection({ session, job });
  const [copied, setCopied] = useState(false);
  const clock = new Intl.DateTimeFormat(words.locale, {
    dateStyle: "short",
    timeStyle: "medium",
    hour12: false,
  });
  return (
    <div className={css.timeline}>
      <Problem>{error}</Problem>
      <ol aria-label={words.action.timeline}>
        {value?.timeline.map((step) => (
          <li key={step.seq} data-failed={step.fault ?? undefined}>
            <time dateTime={step.at}>{clock.format(new Date(step.at))}</time>
            <span>{stepText(words, step)}</span>
          </li>
        ))}
      </ol>
      <SmallButton variant="outline" onClick={(): void => void writeClipboard(job.status.id).then(setCopied)}>
        {copied ? words.action.copied : words.action.copyId}
      </SmallButton>
    </div>
  );
}
