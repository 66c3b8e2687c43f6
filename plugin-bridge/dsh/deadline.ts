/** A wait ran out of time. The work itself goes on. */
export class Overdue extends Error {}

/** Waits for `work` for at most `ms`, and no longer than `signal` allows. */
export async function within<T>(ms: number, work: Promise<T>, signal?: AbortSignal): Promise<T> {
  const { promise, reject } = Promise.withResolvers<never>();
  const abort = (): void => reject(signal?.reason);
  const timer = setTimeout((): void => reject(new Overdue(`no answer within ${ms / 1000} seconds`)), ms);
  if (signal?.aborted) abort();
  signal?.addEventListener("abort", abort);
  try {
    return await Promise.race([work, promise]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}
