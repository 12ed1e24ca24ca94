import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import test from "node:test";
import { inspect } from "node:util";
import { Client, Outage } from "ownhand";
import { all, client, newCollection, person } from "./support.js";

const LOSE = "pass the request on, and hang up without the reply";
const STALL = "start a reply, and never end it";
const problem = (status, code, headers) => ({ status, headers, body: JSON.stringify({ code, detail: "Not now." }) });

/** Give a client behind a proxy on loopback, which does with each of the next requests what `script` says. */
async function behindProxy(context, script, options) {
  const proxy = createServer(async (request, response) => {
    const [action, { method, headers }, body] = [script.shift(), request, await buffer(request)];
    if (action?.status) return response.writeHead(action.status, action.headers).end(action.body);
    if (action === STALL) return response.write("{");
    const reply = await fetch(client.url + request.url, { method, headers, body: body.length ? body : null });
    const text = await reply.text();
    if (action === LOSE) response.destroy();
    else response.writeHead(reply.status).end(text);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  context.after(() => proxy.close().closeAllConnections());
  return new Client({ url: `http://127.0.0.1:${proxy.address().port}`, ...options });
}

test("a lost reply changes nothing twice", async (context) => {
  const [name, script, sample] = [await newCollection(), [LOSE, LOSE], person()()];
  const flaky = await behindProxy(context, script);
  const verdict = await flaky.auto(name, "ada", sample);
  assert.deepEqual(
    (await all(client.listAttempts(name))).map((one) => one.attempt_id),
    [verdict.attempt_id],
  );
  script.push(LOSE);
  assert.deepEqual(await flaky.confirm(name, "ada", verdict.attempt_id), { learned: null, reason: "reply_lost" });
  script.push(LOSE);
  await flaky.eraseUser(name, "ada");
  script.push({ status: 429 }); // Turned away, so it wasn't this call that erased.
  await assert.rejects(flaky.eraseUser(name, "ada"), { code: "user_not_found" });
});

test("the caller's own idempotency key spans calls", async () => {
  const [name, ada] = [await newCollection(), person()];
  const sample = ada();
  const send = (sample) => client.auto(name, "ada", sample, { idempotencyKey: "k" });
  assert.deepEqual(await send(sample), await send(sample));
  await assert.rejects(send(ada()), { code: "idempotency_conflict" });
});

test("what isn't safe to repeat is repeated only if it was turned away", async (context) => {
  const [name, script] = [await newCollection(), []];
  const flaky = await behindProxy(context, script);
  const createKey = () => flaky.createKey({ scopes: ["verify"], name });
  for (const action of [LOSE, problem(503, "unavailable"), { status: 504 }])
    for (const call of [
      createKey,
      () => flaky.resetUser(name, "ada"),
      () => flaky.getCheck(name, "ada", "id", { code: "c" }),
    ]) {
      script.push(action);
      await assert.rejects(call(), Outage);
    }
  script.push({ status: 429 });
  await createKey();
  assert.equal((await all(client.listKeys())).filter((key) => key.name === name).length, 2);
});

test("tries run out, and a long Retry-After is left to the caller", async (context) => {
  const script = [LOSE, { status: 502 }, problem(503, "unavailable"), problem(503, "new", { "Retry-After": 20 })];
  const flaky = await behindProxy(context, script);
  await assert.rejects(flaky.healthz(), { name: "Outage", code: "unavailable" });
  await assert.rejects(flaky.healthz(), { name: "Outage", code: "new", retryAfter: 20 });
});

test("a reply that never ends times out", async (context) => {
  const flaky = await behindProxy(context, [STALL], { timeoutMs: 200, retries: 0 });
  await assert.rejects(flaky.healthz(), { name: "Outage", code: "timed_out" });
});

test("a call that never connected is tried again", async () => {
  const url = process.env.CLOSED_URL;
  let tries = 0;
  const lonely = new Client({ url, retries: 1, fetch: (...given) => (tries++, fetch(...given)) });
  await assert.rejects(lonely.createKey({ scopes: ["verify"] }), { code: "connection_failed", message: /running/ });
  assert.equal(tries, 2);
});

test("other servers' replies are errors that don't quote them", async (context) => {
  const script = [];
  const flaky = await behindProxy(context, script);
  const echo = `<html>Authorization: Bearer ${process.env.OWNHAND_KEY}</html>`;
  const replies = [200, 401, 404, 500].map((status) => ({ status, body: echo }));
  replies.push(...['{"decision": "accept"}', "null", ""].map((body) => ({ status: 200, body })));
  replies.push({ status: 307, headers: { Location: "/healthz" } });
  for (const reply of replies)
    for (const call of [() => flaky.verify("c", "ada", {}), () => flaky.eraseUser("c", "ada")]) {
      script.push(reply);
      const error = await call().then(assert.fail, (error) => error);
      assert.deepEqual([error.code, error.status], ["unexpected_reply", reply.status]);
      assert.ok(!inspect(error).includes(process.env.OWNHAND_KEY));
    }
});
