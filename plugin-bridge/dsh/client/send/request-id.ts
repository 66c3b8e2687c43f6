/** The engine queues one request's jobs once. `crypto.randomUUID` is absent from a page on plain HTTP. */
export function newRequestId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
