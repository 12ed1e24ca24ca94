import { Client } from "ownhand";

export const client = new Client();

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5;

/** Give a function that makes samples of one made-up person. */
export function person() {
  const centre = Float32Array.from({ length: 24 }, random);
  return () => ({ x: centre.map((value) => value + random() / 20) });
}

export async function newCollection() {
  const name = `c${crypto.randomUUID().slice(0, 8)}`;
  await client.putCollection(name, { inputs: { x: { kind: "vector", size: 24 } }, target_fmr: 0.01 });
  return name;
}

export async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}
