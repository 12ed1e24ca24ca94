export { Client } from "./client.js";
export { BadSetting, ClientError, Outage, Refused, type ErrorCode } from "./errors.js";
export type { ClientOptions } from "./settings.js";
export type { Check, Confirmation, Sample, Schemas, Verdict } from "./types.js";
