// One call across all its tries: what to send, whether to send it again, and what came of it.

import { ROUTES } from "./api.js";
import { jsonOf, pathOf, queryOf } from "./encoding.js";
import { ClientError, type ErrorCode, Outage, invalid } from "./errors.js";
import { noReply, read, wasNeverSent } from "./replies.js";
import type { Settings } from "./settings.js";
import type { Body, Name, Operations, Query, Reply } from "./types.js";

const LONGEST_WAIT_MS = 30_000; // A Retry-After beyond this, or beyond the timeout, is left to the caller.
const LAST_TRY_MS = 240_000; // After the first. The service remembers an Idempotency-Key for 300 seconds.
const TURNED_AWAY = [408, 429];
// A 503 isn't among those: the service may have stopped waiting for a commit that then went through.
const PASSING = [...TURNED_AWAY, 502, 503, 504];

export interface Call<N extends Name> {
  path?: Operations[N]["path"];
  query?: Query<N>;
  body?: Body<N>;
  idempotencyKey?: string;
  /** It may wait for training, or for work that grows with what is stored. */
  slow?: boolean;
  /** False if it must not be sent again when nobody knows whether it was carried out. */
  repeatable?: boolean;
  /** The refusal by which a repeat shows that an earlier try was carried out. */
  doneIf?: ErrorCode;
}

export class Exchange<N extends Name> {
  /** Whether a try that failed may have been carried out all the same. */
  maybeDone = false;
  readonly #settings: Settings;
  readonly #route: (typeof ROUTES)[Name];
  readonly #call: Call<N>;
  readonly #url: string;
  readonly #request: RequestInit;

  constructor(settings: Settings, name: N, call: Call<N>) {
    const { path = {}, query = {}, body, idempotencyKey } = call;
    const route = ROUTES[name];
    const headers: Record<string, string> = { Authorization: `Bearer ${settings.key}` };
    if (body) headers["Content-Type"] = "application/json";
    if (idempotencyKey) {
      if (typeof idempotencyKey !== "string" || /[^ -~]|^ | $/.test(idempotencyKey))
        throw invalid("idempotencyKey", "must be printable ASCII, with no space at either end.");
      headers["Idempotency-Key"] = idempotencyKey;
    }
    this.#settings = settings;
    this.#route = route;
    this.#call = call;
    this.#url = settings.url + pathOf(route.path, path) + queryOf(route.query, query);
    // Some frameworks, such as Next.js, put a cache in front of fetch.
    this.#request = { method: route.method, headers, body: jsonOf(body), redirect: "manual", cache: "no-store" };
  }

  async result(): Promise<Reply<N>> {
    const deadline = performance.now() + LAST_TRY_MS;
    for (let retries = 0; ; retries++) {
      try {
        return (await this.#try()) as Reply<N>;
      } catch (error) {
        if (retries >= this.#settings.retries || !this.#mayRetry(error)) throw error;
        // The backoff is added, so that callers who were all asked for the same wait don't return together.
        const waitMs = askedWaitMs(error) + Math.min(100 * 2 ** retries, 5000) + 100 * Math.random();
        if (performance.now() + waitMs >= deadline) throw error;
        await new Promise((resolve) => setTimeout(resolve, waitMs));
      }
    }
  }

  async #try(): Promise<unknown> {
    const [reply, text] = await this.#send();
    try {
      return read(reply, text, this.#route, this.#settings.url);
    } catch (error) {
      if (this.maybeDone && error instanceof ClientError && error.code === this.#call.doneIf) return "";
      this.maybeDone ||= !TURNED_AWAY.includes(reply.status);
      throw error;
    }
  }

  async #send(): Promise<[Response, string]> {
    const { fetch, url, timeoutMs, slowTimeoutMs } = this.#settings;
    const signal = AbortSignal.timeout(this.#call.slow ? slowTimeoutMs : timeoutMs);
    try {
      const reply = await fetch(this.#url, { ...this.#request, signal });
      return [reply, await reply.text()];
    } catch (error) {
      this.maybeDone ||= !wasNeverSent(error);
      throw signal.aborted
        ? new Outage("timed_out", `The service at ${url} didn't answer in time.`)
        : noReply(error, url);
    }
  }

  #mayRetry(error: unknown): error is Outage {
    return (
      error instanceof Outage &&
      (error.status === undefined || PASSING.includes(error.status)) &&
      askedWaitMs(error) <= Math.min(LONGEST_WAIT_MS, this.#settings.timeoutMs) &&
      (this.#call.repeatable !== false || !this.maybeDone)
    );
  }
}

const askedWaitMs = (error: Outage) => 1000 * (error.retryAfter ?? 0);
