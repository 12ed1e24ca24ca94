// From a reply, or the lack of one, to the result or the error that it means.

import { type ClientError, type ErrorCode, Outage, Refused } from "./errors.js";
import type { Schemas } from "./types.js";

/** Give the reply's value, or throw its error. */
export function read(reply: Response, text: string, route: { status: number; fields: string[] | null }, url: string) {
  // A web server at the wrong URL may answer 200 to anything, which must not pass for a verdict or an erasure.
  if (reply.status === route.status) {
    const value = route.fields ? objectWith(route.fields, text) : text;
    if (value !== null) return value;
  }
  const problem = reply.status >= 400 && (objectWith(["code", "detail"], text) as Schemas["Problem"] | null);
  throw problem ? errorOf(problem, reply, url) : unexpected(reply, url);
}

function objectWith(fields: string[], text: string): object | null {
  try {
    const value: unknown = JSON.parse(text);
    return value && typeof value === "object" && fields.every((field) => field in value) ? value : null;
  } catch {
    return null;
  }
}

function errorOf({ code, detail, field, request_id }: Schemas["Problem"], reply: Response, url: string): ClientError {
  const advice = code === "not_found" ? ` The client's URL, ${url}, must be the service's root, without /v1.` : "";
  const details = { status: reply.status, field: field ?? undefined, requestId: request_id };
  const Kind = reply.status >= 500 || reply.status === 429 ? Outage : Refused;
  return new Kind(code as ErrorCode, detail + advice, { ...details, retryAfter: retryAfter(reply) });
}

// The body isn't quoted: an error page may echo the request's headers.
function unexpected(reply: Response, url: string): Outage {
  const isRedirect = reply.status >= 300 && reply.status < 400;
  const advice = isRedirect ? "Redirects aren't followed: use the final URL." : "Check the URL and any proxy.";
  const message = `The reply from ${url} (${reply.status}) isn't one of ownhand's. ${advice}`;
  return new Outage("unexpected_reply", message, { status: reply.status, retryAfter: retryAfter(reply) });
}

// It is seconds or a date.
function retryAfter(reply: Response): number | undefined {
  const text = reply.headers.get("Retry-After") ?? "";
  const seconds = /^-?\d+$/.test(text) ? Number(text) : (Date.parse(text) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(0, seconds);
}

const NEVER_CONNECTED = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];

const causeOf = (error: unknown) =>
  (error as { cause?: { code?: string } } | undefined)?.cause?.code ?? "no reason given";

export const wasNeverSent = (error: unknown) => NEVER_CONNECTED.includes(causeOf(error));

/** The error itself isn't kept as a cause, since a protocol error holds the bytes that it met. */
export function noReply(error: unknown, url: string): Outage {
  const advice = wasNeverSent(error) ? " Is the service running there?" : "";
  return new Outage("connection_failed", `The connection to ${url} failed (${causeOf(error)}).${advice}`);
}
