// Where the service is, and how long to wait for it. No error here quotes a value, which may be a misplaced key.

import { BadSetting } from "./errors.js";

declare const process: { env: Record<string, string | undefined> } | undefined;

const DEFAULT_URL = "http://127.0.0.1:8000";
const LONGEST_TIMER_MS = 2 ** 31 - 1; // Node.js fires a longer one at once.

export interface ClientOptions {
  /** By default OWNHAND_URL, or else http://127.0.0.1:8000. It may end in a path. */
  url?: string;
  /** By default OWNHAND_KEY. */
  key?: string;
  /** For each try. By default 10 seconds. */
  timeoutMs?: number;
  /** The same, for calls that train, erase or search. By default 150 seconds. */
  slowTimeoutMs?: number;
  /** Tries after the first. By default 2. */
  retries?: number;
  /** A `fetch` of your own, as for mutual TLS or a proxy. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

export type Settings = Required<ClientOptions>;

export function settingsOf(options: ClientOptions): Settings {
  if (typeof options !== "object") throw new BadSetting("Pass the settings as an object: new Client({ url, key }).");
  const environment = typeof process === "undefined" ? {} : process.env;
  // An empty argument is a mistake, and must not fall back to what may be another service or a stronger key.
  const {
    url = environment.OWNHAND_URL || DEFAULT_URL,
    key = environment.OWNHAND_KEY ?? "",
    timeoutMs = 10_000,
    slowTimeoutMs = 150_000,
    retries = 2,
    fetch = (url: string, init: RequestInit) => globalThis.fetch(url, init),
    ...others
  } = options;
  const [unknown] = Object.keys(others);
  if (unknown) throw new BadSetting(`There is no setting named ${unknown}.`);
  if (![timeoutMs, slowTimeoutMs].every((ms) => Number.isInteger(ms) && ms > 0 && ms <= LONGEST_TIMER_MS))
    throw new BadSetting("Timeouts must be whole, positive numbers of milliseconds, under 24 days.");
  if (!(Number.isInteger(retries) && retries >= 0)) throw new BadSetting("retries must be a whole number, 0 or more.");
  return { url: checkedUrl(url), key: checkedKey(key), timeoutMs, slowTimeoutMs, retries, fetch };
}

function checkedUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || /[?#]/.test(text))
    throw new BadSetting(`The service's URL must look like ${DEFAULT_URL}, with no password or query.`);
  return url.href.replace(/\/+$/, "");
}

function checkedKey(text: string): string {
  const key = typeof text === "string" ? text.trim() : "";
  if (!key) throw new BadSetting("There is no API key. Pass one, or set OWNHAND_KEY.");
  if (/[^ -~]/.test(key)) throw new BadSetting("The API key holds a character that no key has. Copy it again.");
  return key;
}
