/** The edit of a capsule in review. One send holds the same text for each target, so one edit serves them all. */
import { useState } from "react";
import type { JobView } from "../../generated/wire.ts";
import { type Page, useFeed, usePage } from "../page.ts";
import { useLoad } from "../requests.ts";
import { splitCapsule } from "./Capsule.tsx";
import type { JobProps } from "./job.ts";

/** The Session's other handoffs that have not left yet, and may hold what the user takes out. */
export interface Others {
  /** In review, with the very same text. */
  readonly same: readonly JobView[];
  /** In review with another text, or still being summarized. */
  readonly different: readonly JobView[];
}

export interface Edit {
  /** Absent while the user does not edit. */
  readonly draft: string | undefined;
  readonly isChanged: boolean;
  readonly others: Others | undefined;
  /** Whether it goes to `others.same` too. */
  readonly shared: boolean;
  /** The originals hold what an edit takes out, so they go along only if the sender says so again. */
  readonly keepsOriginals: boolean;
  setKeepsOriginals(keeps: boolean): void;
  setDraft(text?: string): void;
  setShared(shared: boolean): void;
  save(): Promise<void>;
}

/** `body` is the text in review, if there is any. */
export function useEdit({ session, job }: JobProps, body: string | undefined): Edit {
  const page = usePage();
  const { id } = job.status;
  const [typed, setTyped] = useState(page.drafts.get(id));
  const [shared, setShared] = useState(true);
  const [keepsOriginals, setKeepsOriginals] = useState(false);
  const draft = body === undefined ? undefined : typed;
  const isChanged = draft !== undefined && draft !== body;

  const jobs = useFeed(session, (feed) => feed.jobs);
  const unsent = Array.from(jobs?.values() ?? []).filter(
    ({ sent, status }) =>
      sent && status.id !== id && ["queued", "summarizing", "review"].includes(status.state),
  );
  const compare = (): Promise<Others> => compareTexts(page, session, unsent, body);
  const versions = [job, ...unsent].map(({ lastSeq }) => lastSeq).join();
  const others = useLoad(draft === undefined ? null : versions, compare).value;

  function setDraft(text?: string): void {
    if (text === undefined) page.drafts.delete(id);
    else page.drafts.set(id, text);
    setTyped(text);
  }
  async function save(): Promise<void> {
    if (isChanged) {
      const same = shared ? (await compare()).same : [];
      // This job comes last: if a request fails, the next try still finds the rest by the old text.
      for (const { status } of [...same, job])
        await page.jobs("edit", { session, job: status.id, text: draft, keepsOriginals });
    }
    setDraft();
  }
  return { draft, isChanged, others, shared, keepsOriginals, setKeepsOriginals, setDraft, setShared, save };
}

async function compareTexts(
  page: Page,
  session: string,
  jobs: readonly JobView[],
  body: string | undefined,
): Promise<Others> {
  const matches = await Promise.all(
    jobs.map(async ({ status }): Promise<boolean> => {
      if (status.state !== "review") return false;
      const inspection = await page.jobs("inspect", { session, job: status.id });
      return splitCapsule(inspection?.capsule ?? "")?.body === body;
    }),
  );
  return {
    same: jobs.filter((_, index) => matches[index]),
    different: jobs.filter((_, index) => !matches[index]),
  };
}
