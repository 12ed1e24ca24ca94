// Everything that a call can throw. None of it means that anybody was verified.

/** The codes known today: the client's own four, then the service's. A newer service may add others. */
export type ErrorCode =
  | "bad_setting"
  | "connection_failed"
  | "timed_out"
  | "unexpected_reply"
  | "unauthorized"
  | "forbidden"
  | "invalid_code"
  | "collection_not_found"
  | "user_not_found"
  | "attempt_not_found"
  | "key_not_found"
  | "webhook_not_found"
  | "check_not_found"
  | "client_not_found"
  | "not_found"
  | "method_not_allowed"
  | "not_enrolled"
  | "collection_in_use"
  | "too_many_profiles"
  | "not_configured"
  | "damaged"
  | "too_large"
  | "invalid_request"
  | "idempotency_conflict"
  | "not_installed"
  | "internal"
  | "unavailable";

type Details = Partial<Pick<ClientError, "status" | "field" | "requestId" | "retryAfter">>;

/** The root. A message never holds the key or a sample. */
export class ClientError extends Error {
  override name = "ClientError";
  readonly code: ErrorCode;
  /** The reply's HTTP status, if there was a reply. */
  declare readonly status?: number;
  /** With `invalid_request`: the field at fault. */
  declare readonly field?: string;
  /** Finds the request in the service's logs. */
  declare readonly requestId?: string;
  /** Seconds, if the reply asked for a wait. */
  declare readonly retryAfter?: number;

  constructor(code: ErrorCode, message: string, details: Details = {}) {
    super(message);
    this.code = code;
    Object.assign(this, details);
  }
}

/** The client can't be made with this URL, key or option. */
export class BadSetting extends ClientError {
  override name = "BadSetting";

  constructor(message: string) {
    super("bad_setting", message);
  }
}

/** The service gave no answer that can be acted on. The same call may work later. */
export class Outage extends ClientError {
  override name = "Outage";
}

/** The call itself is at fault, so repeating it won't help. */
export class Refused extends ClientError {
  override name = "Refused";
}

export function invalid(field: string, cause: string): Refused {
  return new Refused("invalid_request", `${field}: ${cause}`, { field });
}
