import type { ReactNode } from "react";
import type { JobView } from "../../generated/wire.ts";
import { useWords } from "../page.ts";
import { SmallButton } from "../parts/small.tsx";
import { usePutAway } from "./attention.ts";
import type { Steering } from "./job.ts";

/** The buttons of a failed job that can be retried. */
export function FailureActions({
  job,
  steering,
}: {
  readonly job: JobView;
  readonly steering: Steering;
}): ReactNode {
  const { action } = useWords();
  const { isPutAway, putAway } = usePutAway(job);
  return (
    <>
      {!isPutAway && <SmallButton onClick={putAway}>{action.putAway}</SmallButton>}
      {job.callsAModel && job.status.firstLine === null && (
        <SmallButton onClick={steering.on("retry", true)}>{action.retryNoModel}</SmallButton>
      )}
      <SmallButton variant="outline" onClick={steering.on("retry")}>
        {action.retry}
      </SmallButton>
    </>
  );
}
