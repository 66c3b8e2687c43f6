/** What every component works with: the plugin's host side, DSH's Sessions and the user's language. */
import {
  createContext,
  type Context as ReactContext,
  useCallback,
  useContext,
  useSyncExternalStore,
} from "react";
import { JOBS_CHANNEL, type JobsApi, type Remote, SETUP_CHANNEL, type SetupApi } from "../web/api.ts";
import { Feed, type FeedState } from "./feed.ts";
import type { Host, SessionSummary, Store } from "./host.ts";
import { en, type Words } from "./words/en.ts";
import { zh } from "./words/zh.ts";

type Call<Api> = <M extends keyof Api & string>(
  method: M,
  params: Parameters<Remote<Api>[M]>[0],
  signal?: AbortSignal,
) => ReturnType<Remote<Api>[M]>;

export class Page {
  readonly host: Host;
  readonly jobs: Call<JobsApi>;
  readonly setup: Call<SetupApi>;
  /** Edits of capsules in review, by job. They outlive their dialog, which Escape closes. */
  readonly drafts: Map<string, string> = new Map();
  readonly #feeds = new Map<string, Feed>();

  constructor(host: Host) {
    this.host = host;
    this.jobs = this.#caller(JOBS_CHANNEL);
    this.setup = this.#caller(SETUP_CHANNEL);
  }

  get words(): Words {
    return this.host.language.getSnapshot() === "zh" ? zh : en;
  }

  feed(session: string): Feed {
    const feed =
      this.#feeds.get(session) ?? new Feed((after, signal) => this.jobs("watch", { session, after }, signal));
    this.#feeds.set(session, feed);
    return feed;
  }

  /** Call it when the tab is hidden or shown, and when DSH is back. */
  renewFeeds(): void {
    for (const feed of this.#feeds.values()) feed.renew();
  }

  /** DSH's own entry for the Session at an address. */
  session(address: string): SessionSummary | undefined {
    const id = sessionOf(address);
    return id === undefined ? undefined : this.host.sessions.getSnapshot()[id];
  }

  #caller<Api>(channel: string): Call<Api> {
    const call = async (method: string, params: unknown, signal?: AbortSignal): Promise<unknown> => {
      const answer = await this.host
        .call(channel, method, params, signal)
        .catch((): Promise<never> => Promise.reject(new Error(this.words.unreachable)));
      if (!answer.ok) throw new Error(answer.error.message);
      return answer.value;
    };
    return call as Call<Api>;
  }
}

export function sessionOf(address: string): string | undefined {
  return address.match(/^session:(.+)/)?.[1];
}

export const PageContext: ReactContext<Page> = createContext<Page>(undefined as never);

export function usePage(): Page {
  return useContext(PageContext);
}

function useStore<T>(store: Store<unknown>, read: () => T): T {
  return useSyncExternalStore(
    useCallback((listener: () => void) => store.subscribe(listener), [store]),
    read,
  );
}

export function useWords(): Words {
  const page = usePage();
  return useStore(page.host.language, () => page.words);
}

/** One fact about the Session at an address, kept current. */
export function useSession<T>(address: string, pick: (session: SessionSummary | undefined) => T): T {
  const page = usePage();
  return useStore(page.host.sessions, () => pick(page.session(address)));
}

/** One part of a Session's feed, kept current. All of a Session's components share one request. */
export function useFeed<T>(session: string, pick: (state: FeedState) => T): T {
  const feed = usePage().feed(session);
  return useStore(feed, () => pick(feed.getSnapshot()));
}
