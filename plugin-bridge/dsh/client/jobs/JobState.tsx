import { StateDot, type StateDotState } from "@deepseek-ai/dsh-client-ui-primitives";
import type { ReactNode } from "react";
import type { State } from "../../generated/wire.ts";
import { useWords } from "../page.ts";
import css from "./sideband-job.module.css";

const DOTS: Readonly<Partial<Record<State, StateDotState>>> = {
  queued: "ongoing",
  summarizing: "ongoing",
  review: "warning",
  delivering: "ongoing",
  delivered: "done",
  received: "done",
  failed: "error",
};

export function JobState({ state }: { readonly state: State }): ReactNode {
  const dot = DOTS[state];
  return (
    <span role="status" className={css.state}>
      {dot ? <StateDot state={dot} /> : <span className={css.ended} />}
      {useWords().job.state[state]}
    </span>
  );
}
