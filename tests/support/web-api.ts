/** The web API of a running DSH of either generation, under rc.8's names. */
import type { Generation } from "./install.ts";

export class WebApi {
  readonly #origin: string;
  readonly #rc8: boolean;
  readonly #cookie: string;

  /** Later versions trade the token in the printed address for a cookie. */
  static async signIn(pageUrl: string, generation: Generation): Promise<WebApi> {
    const response = await fetch(pageUrl, { redirect: "manual" });
    await response.arrayBuffer();
    return new WebApi(new URL(pageUrl).origin, generation, response.headers.getSetCookie()[0] ?? "");
  }

  constructor(origin: string, generation: Generation, setCookie: string) {
    this.#origin = origin;
    this.#rc8 = generation === "rc8";
    this.#cookie = setCookie.split(";")[0];
  }

  call(method: string, payload: object) {
    if (this.#rc8) return this.#value(method, payload);
    const request = method === "session.prompt" ? { requestId: crypto.randomUUID(), ...payload } : payload;
    const args = method === "session.list" ? { _request: request } : { request };
    return this.#value(method.replace(".", "/"), { args });
  }

  command(agentId: string, line: string) {
    const attachments = this.#rc8 ? { images: [] } : { submittedAttachments: [] };
    return this.#value("commands/execute", { args: { agentId, line, ...attachments } });
  }

  async events(sessionId: string) {
    const maxMessages = 100_000;
    if (this.#rc8) {
      const { events } = await this.call("session.history", { sessionId, maxMessages });
      return events.map(({ event }) => event);
    }
    // A page must name its last event, and only the refusal of a later one says which that is.
    const page = (throughSeq: number) =>
      this.call("session.page", { address: { kind: "session", sessionId }, throughSeq, maxMessages });
    const refusal = await page(1e9).catch((error) => error);
    const last = refusal.message.match(/past cursor (-?\d+)/)?.[1];
    if (!last) throw refusal;
    return (await page(Number(last))).records.map(({ event }) => event);
  }

  callPlugin(channel: string, method: string, payload: object) {
    return this.#rc8
      ? this.#post(channel, method, payload)
      : this.#post("api", `${channel}/${method}`, payload);
  }

  async #value(method: string, payload: object) {
    const result = await this.#post("api", method, payload);
    if (!result.ok) throw new Error(`${method}: ${JSON.stringify(result.error)}`);
    return result.value;
  }

  async #post(channel: string, method: string, payload: object) {
    const response = await fetch(`${this.#origin}/${channel}/${method}`, {
      method: "POST",
      headers: { "content-type": "application/json", cookie: this.#cookie },
      body: JSON.stringify({ type: "client-request", rpcId: crypto.randomUUID(), method, payload }),
    });
    if (!response.ok) throw new Error(`${method}: HTTP ${response.status} ${await response.text()}`);
    return (await response.json()).result;
  }
}
