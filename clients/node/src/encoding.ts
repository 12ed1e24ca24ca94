// From JavaScript values to a request's path, query and body.

import { invalid } from "./errors.js";

const LONGEST_NAME = 255;

/** Fill in the template, so that each name is one step of the path, whatever it holds. */
export function pathOf(template: string, names: Record<string, unknown>): string {
  return template.replace(/{(\w+)}/g, (_, field: string) => {
    const name = names[field];
    // String() would make everybody whose id is undefined one user.
    if (typeof name !== "string") throw invalid(field, `must be a string, not ${name === null ? name : typeof name}.`);
    if (!name || [...name].length > LONGEST_NAME) throw invalid(field, `must have 1 to ${LONGEST_NAME} characters.`);
    if (name.includes("/")) throw invalid(field, "must hold no `/`.");
    // fetch resolves these even when they are escaped: erasing the user `..` would erase the collection.
    if (name === "." || name === "..") throw invalid(field, "can't be `.` or `..`, which fetch is unable to send.");
    return escaped(field, name);
  });
}

/** An unknown name is refused, since a misspelt filter would otherwise widen the call. */
export function queryOf(known: readonly string[], parameters: Record<string, unknown>): string {
  const pairs = Object.entries(parameters).flatMap(([field, value]) => {
    if (!known.includes(field)) throw invalid(field, "isn't an option of this call.");
    if (value === undefined || value === null) return [];
    if (value instanceof Date && Number.isNaN(value.getTime())) throw invalid(field, "must be a valid date.");
    return `${field}=${escaped(field, value instanceof Date ? value.toISOString() : String(value))}`;
  });
  return pairs.length ? `?${pairs.join("&")}` : "";
}

export function jsonOf(body: unknown): string {
  return JSON.stringify(body, function (this: Record<string, unknown>, field, value: unknown) {
    const given = this[field]; // By now, a Buffer's own toJSON has turned `value` into an object.
    if (given instanceof Uint8Array) return btoa(Array.from(given, (byte) => String.fromCharCode(byte)).join(""));
    if (given instanceof Float32Array || given instanceof Float64Array) return Array.from(given);
    // JSON would have null in its place, which means "the default" or "off".
    if (typeof value === "number" && !Number.isFinite(value)) throw invalid("body", `can't hold ${value}.`);
    if (typeof value === "bigint") throw invalid("body", "can't hold a BigInt.");
    return value;
  });
}

function escaped(field: string, text: string): string {
  if (/\p{Surrogate}/u.test(text)) throw invalid(field, "must be valid Unicode, with no lone surrogate.");
  return encodeURIComponent(text);
}
