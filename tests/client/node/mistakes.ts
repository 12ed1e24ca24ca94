// Only compiled. tsc fails on an expected error that doesn't come, so each shows that the next line's mistake is caught.

import type { Client, ClientError, Schemas } from "ownhand";
import { record, watch } from "ownhand/recorder";

export async function use(client: Client, error: ClientError, field: HTMLInputElement) {
  const verdict = await client.verify("c", "u", { x: new Float32Array(3), finger: { image: new Uint8Array() } });
  for await (const attempt of client.listAttempts("c", { since: new Date() }))
    attempt satisfies Schemas["AttemptRecord"];
  watch(field, (events) => client.watch("c", "u", "session", [{ text: events }]));
  // @ts-expect-error
  verdict.decision === "accepted";
  // @ts-expect-error
  error.code === "no_such_code";
  // @ts-expect-error
  client.verify("c", 7, {});
  // @ts-expect-error
  client.verify("c", "u", {}, { targetFmr: 0.1 });
  // @ts-expect-error
  client.verify("c", "u", { x: "1, 2" });
  // @ts-expect-error
  client.putCollection("c", { lockout: { afetr: 3 } });
  // @ts-expect-error
  client.listAttempts("c", { decision: "accepted" });
  // @ts-expect-error
  record(field, { mode: "password" });
}
