/** What every component works with: the plugin's host side, DSH's Sessions and the user's language. */
import {
  createContext,
  type Context as ReactContext,
  useCallback,
  useContext,
  useSyncExternalStore,
} from "react";
import { Refused } from "../errors.ts";
import type { Party } from "../generated/wire.ts";
import { JOBS_CHANNEL, type JobsApi, type Remote, SETUP_CHANNEL, type SetupApi } from "../web/api.ts";
import { Cell } from "./cell.ts";
import { Feed, type FeedState } from "./feed.ts";
import type { Host, SessionSummary, Store } from "./host.ts";
import { PutAway } from "./put-away.ts";
import { en, type Words } from "./words/en.ts";
import { zh } from "./words/zh.ts";

type Call<Api> = <M extends keyof Api & string>(
  method: M,
  params: Parameters<Remote<Api>[M]>[0],
  signal?: AbortSignal,
) => ReturnType<Remote<Api>[M]>;

/** No answer came, so the request may or may not have been carried out. */
export class Unanswered extends Error {}

export class Page {
  readonly host: Host;
  readonly jobs: Call<JobsApi>;
  readonly setup: Call<SetupApi>;
  /** Edits of capsules in review, by job. They outlive their dialog, which Escape closes. */
  readonly drafts: Map<string, string> = new Map();
  readonly putAway: PutAway = new PutAway();
  /** The jobs that wait for the user and whose cards are on the screen. */
  readonly cardsInView: Cell<readonly string[]> = new Cell<readonly string[]>([]);
  /** How often DSH or the engine has come back. Errors from before are out of date. */
  readonly recoveries: Cell<number> = new Cell(0);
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
      this.#feeds.get(session) ??
      new Feed(
        (after, signal) => this.jobs("watch", { session, after }, signal),
        () => this.recovered(),
      );
    this.#feeds.set(session, feed);
    return feed;
  }

  recovered(): void {
    this.recoveries.update((count) => count + 1);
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

  /** The party under the title that the sidebar gives it now. */
  renamed({ address, title }: Party): Party {
    return { address, title: this.session(address)?.title ?? title };
  }

  #caller<Api>(channel: string): Call<Api> {
    const call = async (method: string, params: unknown, signal?: AbortSignal): Promise<unknown> => {
      const answer = await this.host
        .call(channel, method, params, signal)
        .catch((): Promise<never> => Promise.reject(new Unanswered(this.words.unreachable)));
      if (!answer.ok) throw new Refused(answer.error.message, answer.error.details?.issues?.[0]);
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

/** One part of a store, kept current. */
export function useStore<T, Part>(store: Store<T>, pick: (snapshot: T) => Part): Part {
  return useSyncExternalStore(
    useCallback((listener: () => void) => store.subscribe(listener), [store]),
    () => pick(store.getSnapshot()),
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
  return useStore(usePage().feed(session), pick);
}
