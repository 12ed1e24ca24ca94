// Names for the generated types, and the few types that differ from the API's own.

import type { components } from "./api.js";

/** Every request and reply of the HTTP API, under its name in the OpenAPI document. */
export type Schemas = Omit<components["schemas"], "Operations">;

export type Operations = components["schemas"]["Operations"];
export type Name = keyof Operations;
export type Reply<N extends Name> = Operations[N]["reply"];

type Time = "since" | "until";
type WithDates<T> = { [K in keyof T]: K extends Time ? T[K] | Date : T[K] };
export type Query<N extends Name> = WithDates<Operations[N]["query"]>;

type WithBytes<T> = { [K in keyof T]: K extends "image" | "record" ? T[K] | Uint8Array : T[K] };
type Value = Schemas["VerifyBody"]["sample"][string] | Float32Array | Float64Array | WithBytes<Schemas["Fingerprint"]>;

/** A value for each input, by name. A typed array may stand for a vector, and bytes for base64. */
export type Sample = Record<string, Value>;

type WithSamples<T> = { [K in keyof T]: K extends "sample" ? Sample : K extends "samples" ? readonly Sample[] : T[K] };
export type Body<N extends Name> = WithSamples<Operations[N]["body"]>;

/** Anything but `accepted` means "not verified: ask for another factor". */
export type Verdict = Schemas["Verdict"] & { accepted: boolean };

/** The fields from `decision` on are there only if a code was given. */
export type Check = Schemas["CheckStatus"] & { accepted: boolean };

/** `learned` is null if the attempt is confirmed, but the reply that told more never came. */
export type Confirmation = Schemas["Confirmation"] | { learned: null; reason: "reply_lost" };
