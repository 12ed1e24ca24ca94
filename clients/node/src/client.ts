// Every call of the HTTP API, under its name in the OpenAPI document. Options and results have the API's own fields.

import { type Call, Exchange } from "./exchange.js";
import { type ClientOptions, type Settings, settingsOf } from "./settings.js";
import type { Body, Check, Confirmation, Name, Query, Reply, Sample, Schemas, Verdict } from "./types.js";

type Samples = readonly Sample[];
type Options<N extends Name, Given extends string> = Omit<Body<N>, Given>;
type JudgeOptions = Options<"verify", "sample"> & {
  /** Makes your own retries count as one attempt. The client's retries always do. */
  idempotencyKey?: string;
};
type Listing = Extract<Name, `list_${string}`>;
type Filter<N extends Listing> = Omit<Query<N>, "cursor">;
type Items<N extends Listing> = AsyncGenerator<Reply<N>["items"][number], void>;

/** Calls an ownhand service, from a back end. Its key must never reach a browser. */
export class Client {
  readonly #settings: Settings;

  constructor(options: ClientOptions = {}) {
    this.#settings = settingsOf(options);
  }

  get url(): string {
    return this.#settings.url;
  }

  /** Add up to 1,000 samples known to be the user's. With enough, the template is trained before the reply. */
  enrol(
    collection: string,
    user: string,
    samples: Samples,
    options: Options<"enrol", "samples"> = {},
  ): Promise<Schemas["Enrolment"]> {
    return this.#make("enrol", { path: { collection, user }, body: { ...options, samples }, slow: true });
  }

  /** Judge one sample. A reject is a result, not an error: read `accepted`. */
  verify(collection: string, user: string, sample: Sample, options: JudgeOptions = {}): Promise<Verdict> {
    return this.#judge("verify", collection, user, sample, options);
  }

  /** As `verify`, but the decision is `enrolling` while there is no template. Only `confirm` learns. */
  auto(collection: string, user: string, sample: Sample, options: JudgeOptions = {}): Promise<Verdict> {
    return this.#judge("auto", collection, user, sample, options);
  }

  /** Add samples that are new since the last call to the evidence on a signed-in user's session. */
  watch(
    collection: string,
    user: string,
    session: string,
    samples: Samples,
    options: Options<"watch", "session" | "samples"> = {},
  ): Promise<Schemas["Watching"]> {
    const body = { ...options, session, samples };
    return this.#make("watch", { path: { collection, user }, body, idempotencyKey: crypto.randomUUID() });
  }

  /** Say, within 15 minutes, that another factor proved an attempt to be the user's. */
  async confirm(collection: string, user: string, attemptId: string): Promise<Confirmation> {
    const path = { collection, user, attempt_id: attemptId };
    const exchange = new Exchange(this.#settings, "confirm", { path, slow: true });
    const confirmation = await exchange.result();
    // The service's "not learned" is then about the repeat: the first try may well have learned.
    const isRepeat = exchange.maybeDone && confirmation.reason === "already_confirmed";
    return isRepeat ? { learned: null, reason: "reply_lost" } : confirmation;
  }

  /** Give verify's scores, for evaluation: no record, lockout or replay check. */
  score(
    collection: string,
    user: string,
    samples: Samples,
    options: Options<"score", "samples"> = {},
  ): Promise<Schemas["Scores"]> {
    return this.#make("score", { path: { collection, user }, body: { ...options, samples }, slow: true });
  }

  /** Give the user's status, lockout and profiles. */
  getUser(collection: string, user: string, query: Query<"get_user"> = {}): Promise<Schemas["UserState"]> {
    return this.#make("get_user", { path: { collection, user }, query });
  }

  /** Iterate over the users, by id. */
  listUsers(collection: string, query: Filter<"list_users"> = {}): Items<"list_users"> {
    return this.#iterate("list_users", { path: { collection }, query });
  }

  /** Clear the lockout. */
  unlockUser(collection: string, user: string): Promise<Schemas["UserState"]> {
    return this.#make("unlock_user", { path: { collection, user } });
  }

  /** Forget the templates and samples of all profiles, or of the one named; of all inputs, or of one. */
  resetUser(collection: string, user: string, query: Query<"reset_user"> = {}): Promise<Schemas["UserState"]> {
    // A repeat could forget samples that were enrolled after the first try.
    return this.#make("reset_user", { path: { collection, user }, query, repeatable: false });
  }

  /** Give all that is held on the user, weights included. */
  exportUser(collection: string, user: string): Promise<Schemas["Export"]> {
    return this.#make("export_user", { path: { collection, user }, slow: true });
  }

  /** Erase the user, with all their profiles and attempts. */
  async eraseUser(collection: string, user: string): Promise<void> {
    await this.#make("erase_user", { path: { collection, user }, slow: true, doneIf: "user_not_found" });
  }

  /** Create or update a collection. What is omitted keeps its value. `lockout: null` turns lockout off. */
  putCollection(collection: string, body: Schemas["CollectionChange"]): Promise<Schemas["CollectionState"]> {
    return this.#make("put_collection", { path: { collection }, body });
  }

  /** Give the collection's settings, and how many users and pending templates it has. */
  getCollection(collection: string): Promise<Schemas["CollectionState"]> {
    return this.#make("get_collection", { path: { collection } });
  }

  /** Iterate over the collections that the key can reach, by name. */
  listCollections(query: Filter<"list_collections"> = {}): Items<"list_collections"> {
    return this.#iterate("list_collections", { query });
  }

  /** Queue every template that today's population would change. */
  retrain(collection: string): Promise<Schemas["Retraining"]> {
    return this.#make("retrain", { path: { collection }, slow: true });
  }

  /** Erase the collection. If it has users, that needs `force`. */
  async eraseCollection(collection: string, query: Query<"erase_collection"> = {}): Promise<void> {
    await this.#make("erase_collection", { path: { collection }, query, slow: true, doneIf: "collection_not_found" });
  }

  /** Iterate over attempts, newest first. */
  listAttempts(collection: string, query: Filter<"list_attempts"> = {}): Items<"list_attempts"> {
    return this.#iterate("list_attempts", { path: { collection }, query, slow: true });
  }

  /** Count decisions over time and by score, and those that another `target_fmr` would have turned. */
  getStats(collection: string, query: Query<"get_stats"> = {}): Promise<Schemas["Statistics"]> {
    return this.#make("get_stats", { path: { collection }, query, slow: true });
  }

  /** Iterate over administrative acts, newest first. */
  listAudit(query: Filter<"list_audit"> = {}): Items<"list_audit"> {
    return this.#iterate("list_audit", { query });
  }

  /** Make an API key. The result is the only time that its secret is given. */
  createKey(body: Schemas["KeyRequest"]): Promise<Schemas["NewKey"]> {
    // A repeat would leave a live key that nobody knows of.
    return this.#make("create_key", { body, repeatable: false });
  }

  /** Iterate over the API keys, oldest first. */
  listKeys(): Items<"list_keys"> {
    return this.#iterate("list_keys", {});
  }

  /** Revoke an API key, by its `id`. */
  async revokeKey(keyId: string): Promise<void> {
    await this.#make("revoke_key", { path: { key_id: keyId } });
  }

  /** Set where events are sent. The result has the secret that signs them. */
  putWebhook(body: Schemas["WebhookChange"]): Promise<Schemas["WebhookWithSecret"]> {
    return this.#make("put_webhook", { body });
  }

  /** Give the address, and how many events are still to be delivered. */
  getWebhook(): Promise<Schemas["Webhook"]> {
    return this.#make("get_webhook", {});
  }

  /** Stop sending events, and drop those that are pending. */
  async deleteWebhook(): Promise<void> {
    await this.#make("delete_webhook", {});
  }

  /** Make a link to the hosted page. Keep its `id` in the user's session. */
  createCheck(collection: string, user: string, body: Schemas["CheckRequest"]): Promise<Schemas["NewCheck"]> {
    return this.#make("create_check", { path: { collection, user }, body });
  }

  /** Give the check's status and, for the code that the browser brought back, its verdict. A code works once. */
  async getCheck(collection: string, user: string, checkId: string, query: Query<"get_check"> = {}): Promise<Check> {
    const path = { collection, user, check_id: checkId };
    return withAccepted(await this.#make("get_check", { path, query, repeatable: !query.code }));
  }

  /** Register an OpenID Connect relying party. The result is the only time that its secret is given. */
  createOidcClient(body: Schemas["ClientRequest"]): Promise<Schemas["NewClient"]> {
    return this.#make("create_oidc_client", { body, repeatable: false });
  }

  /** Iterate over the relying parties, oldest first. */
  listOidcClients(): Items<"list_oidc_clients"> {
    return this.#iterate("list_oidc_clients", {});
  }

  /** Revoke a relying party. */
  async revokeOidcClient(clientId: string): Promise<void> {
    await this.#make("revoke_oidc_client", { path: { client_id: clientId } });
  }

  /** Sign ID tokens with the next key. `revoke` withdraws all present keys, as after a leak. */
  async rotateSigningKeys(query: Query<"rotate_signing_keys"> = {}): Promise<void> {
    await this.#make("rotate_signing_keys", { query, slow: true, repeatable: false });
  }

  /** Throw an `Outage` unless the process is alive. */
  healthz(): Promise<Schemas["Health"]> {
    return this.#make("healthz", {});
  }

  /** Throw an `Outage` unless the service could verify somebody now. */
  readyz(): Promise<Schemas["Health"]> {
    return this.#make("readyz", {});
  }

  /** Give the metrics, in Prometheus's text format. */
  metrics(): Promise<string> {
    return this.#make("metrics", {});
  }

  // It is async so that a bad argument rejects the promise, as the service's refusal would.
  async #make<N extends Name>(name: N, call: Call<N>): Promise<Reply<N>> {
    return new Exchange(this.#settings, name, call).result();
  }

  async #judge(
    name: "verify" | "auto",
    collection: string,
    user: string,
    sample: Sample,
    options: JudgeOptions,
  ): Promise<Verdict> {
    const { idempotencyKey, ...fields } = options;
    const call = { path: { collection, user }, body: { ...fields, sample } };
    return withAccepted(await this.#make(name, { ...call, idempotencyKey: idempotencyKey || crypto.randomUUID() }));
  }

  async *#iterate<N extends Listing>(name: N, call: Call<N>): Items<N> {
    for (;;) {
      const page = await this.#make(name, call);
      yield* page.items;
      if (!page.next_cursor) return;
      call = { ...call, query: { ...call.query, cursor: page.next_cursor } as Query<N> };
    }
  }
}

function withAccepted<T extends { decision?: string }>(result: T): T & { accepted: boolean } {
  return { ...result, accepted: result.decision === "accept" };
}
