import type { ReactNode } from "react";
import { useFeed, useWords } from "../page.ts";
import { Problem } from "../parts/small.tsx";
import { explain } from "../words/refusals.ts";

/** Says so while a Session's jobs cannot be kept current. */
export function Trouble({ session }: { readonly session: string }): ReactNode {
  const words = useWords();
  const trouble = useFeed(session, (feed) => feed.trouble);
  return <Problem>{trouble && words.stale(explain(words, trouble))}</Problem>;
}
