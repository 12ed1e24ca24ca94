import assert from "node:assert/strict";
import test from "node:test";
import { inspect } from "node:util";
import { BadSetting, Client, Refused } from "ownhand";
import { all, client, newCollection, person } from "./support.js";

const KEY = process.env.OWNHAND_KEY;

test("there is a method for every operation", async () => {
  const { paths } = await (await fetch(`${client.url}/openapi.json`)).json();
  const operations = Object.values(paths).flatMap(Object.values);
  const names = operations.map(({ operationId }) => operationId.replace(/_(.)/g, (_, next) => next.toUpperCase()));
  assert.deepEqual(Object.getOwnPropertyNames(Client.prototype).sort(), [...names, "constructor", "url"].sort());
});

test("a user's life", async () => {
  const [name, ada, eve] = [await newCollection(), person(), person()];
  const first = await client.auto(name, "ada", ada());
  assert.deepEqual([first.decision, first.accepted], ["enrolling", false]);
  assert.equal((await client.confirm(name, "ada", first.attempt_id)).learned, true);
  assert.equal((await client.confirm(name, "ada", first.attempt_id)).reason, "already_confirmed");
  assert.equal((await client.enrol(name, "ada", Array.from({ length: 9 }, ada))).status, "enrolled");
  assert.equal((await client.verify(name, "ada", ada())).accepted, true);

  const rejected = await client.verify(name, "ada", eve(), { reference: "a&b +c", target_fmr: 1e-6 });
  assert.deepEqual([rejected.accepted, rejected.reason, rejected.threshold], [false, "mismatch", 6]);
  const [found] = await all(client.listAttempts(name, { reference: "a&b +c", since: new Date(Date.now() - 600_000) }));
  assert.equal(found.attempt_id, rejected.attempt_id);
  assert.deepEqual((await client.getStats(name)).reasons, { mismatch: 1 });
  assert.equal((await client.getUser(name, "ada")).lockout.rejects, 1);
  assert.equal((await client.unlockUser(name, "ada")).lockout.rejects, 0);

  const [genuine, impostor] = (await client.score(name, "ada", [ada(), eve()])).scores;
  assert.ok(genuine > impostor);
  assert.match((await client.watch(name, "ada", "session", [ada()])).state, /^(owner|unsure)$/);
  assert.equal((await client.exportUser(name, "ada")).profiles.default.observations.x.length, 10);
  await client.enrol(name, "ada", [ada()], { profile: "phone & tablet" });
  const { profiles } = await client.resetUser(name, "ada", { profile: "phone & tablet" });
  assert.deepEqual(Object.keys(profiles), ["default"]);
  await client.eraseUser(name, "ada");
  await assert.rejects(client.eraseUser(name, "ada"), { name: "Refused", code: "user_not_found", status: 404 });
});

test("administration", async () => {
  const name = await newCollection();
  assert.equal((await client.putCollection(name, { lockout: null })).lockout, null);
  assert.equal((await client.retrain(name)).queued, 0);
  const made = await client.createKey({ scopes: ["admin"], collections: [name] });
  const limited = new Client({ key: made.key });
  assert.deepEqual(await all(limited.listCollections()), [await client.getCollection(name)]);
  await client.revokeKey(made.id);
  assert.ok((await all(client.listKeys())).find(({ id }) => id === made.id).revoked_at);
  assert.equal((await client.listAudit().next()).value.action, "key.revoke");
  assert.deepEqual([await client.healthz(), await client.readyz()], [{ status: "ok" }, { status: "ok" }]);
  assert.match(await client.metrics(), /# TYPE/);
  await assert.rejects(client.createCheck(name, "ada", { return_url: client.url }), { code: "not_configured" });

  await client.auto(name, "ada", person()());
  await assert.rejects(client.eraseCollection(name), { code: "collection_in_use" });
  await client.eraseCollection(name, { force: true });
  await assert.rejects(client.getCollection(name), { code: "collection_not_found", requestId: /\w/ });
});

test("any id names its own user, and lists run over pages", async () => {
  const name = await newCollection();
  const ids = ["...", "%", "%2F", "%2e%2e", "a?b=c", "a#b", " a b+c ", "a\\b", "$&", "{user}", "علي", "😀".repeat(255)];
  for (const id of ids) await client.enrol(name, id, [person()()]);
  const users = await all(client.listUsers(name, { limit: 5 }));
  assert.deepEqual(users.map(({ user }) => user).sort(), ids.sort());
});

test("what can't be sent as it was meant is refused unsent", async () => {
  const offline = new Client({ fetch: () => assert.fail("It was sent.") });
  for (const id of ["", ".", "..", "a/b", "\ud800", "x".repeat(256), 7, null, undefined])
    await assert.rejects(offline.eraseUser("c", id), { code: "invalid_request", field: "user" });
  await assert.rejects(offline.resetUser("c", "ada", { profle: "phone" }), { field: "profle" });
  await assert.rejects(offline.resetUser("c", "ada", "phone"), Refused);
  await assert.rejects(offline.getStats("c", { since: new Date(NaN) }), { field: "since" });
  await assert.rejects(offline.verify("c", "ada", {}, { target_fmr: NaN }), { field: "body" });
  await assert.rejects(offline.verify("c", "ada", { x: Float32Array.of(Infinity) }), { field: "body" });
  await assert.rejects(offline.verify("c", "ada", {}, { idempotencyKey: "a\nb" }), { field: "idempotencyKey" });
});

test("a misspelt option is the service's to refuse", async () => {
  const call = client.auto(await newCollection(), "ada", person()(), { targetFmr: 1e-6 });
  await assert.rejects(call, { code: "invalid_request", field: "targetFmr", status: 422 });
});

test("bytes are sent as base64", async () => {
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, at) => at));
  let sent;
  const spy = new Client({ retries: 0, fetch: async (_, { body }) => ((sent = JSON.parse(body)), new Response()) });
  await assert.rejects(spy.verify("c", "ada", { a: { image: bytes }, b: { record: new Uint8Array(bytes) } }));
  assert.deepEqual(sent.sample, { a: { image: bytes.toString("base64") }, b: { record: bytes.toString("base64") } });
});

test("a bad setting is refused, and nothing shows the key", () => {
  const urls = [KEY, "", null, "localhost:1", `http://a:${KEY}@localhost`, `http://localhost/?key=${KEY}`];
  const keys = ["", null, `${KEY}\nX: y`, `“${KEY}”`];
  const others = [KEY, { timeoutMs: 0 }, { timeoutMs: 2 ** 31 }, { timeout: 5 }, { retries: -1 }];
  for (const options of [...urls.map((url) => ({ url })), ...keys.map((key) => ({ key })), ...others])
    assert.throws(
      () => new Client(options),
      (error) => error instanceof BadSetting && !inspect(error).includes(KEY),
    );
  assert.ok(!inspect(client, { showHidden: true }).includes(KEY));
  assert.equal(new Client({ url: "http://localhost:1/auth/" }).url, "http://localhost:1/auth");
});
