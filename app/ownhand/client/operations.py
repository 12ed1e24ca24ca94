"""Every call of the HTTP API, under its name in the OpenAPI document."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from secrets import token_hex
from types import EllipsisType
from typing import Any, Literal, TypeAlias

from .calls import Call, paged, single
from .encoding import segment, without_none
from .errors import CollectionNotFound, UserNotFound, invalid
from .results import (
    Attempt,
    AuditRecord,
    Check,
    Collection,
    Confirmation,
    Decision,
    Enrolment,
    Export,
    Health,
    Key,
    Lockout,
    NewCheck,
    NewKey,
    NewOidcClient,
    OidcClient,
    Page,
    Reason,
    Retention,
    Retraining,
    Scope,
    Scores,
    Statistics,
    User,
    Verdict,
    Watching,
    Webhook,
    WebhookWithSecret,
)

Sample: TypeAlias = Mapping[str, Any]
"""A value for each input, by name. Arrays may stand for lists, and bytes for base64."""


class Operations:
    @single
    def enrol(
        self, collection: str, user: str, samples: Iterable[Sample], *, profile: str | None = None
    ) -> Call[Enrolment]:
        """Add up to 1,000 samples known to be the user's. With enough, the template is trained before the reply."""
        path = f"{_user(collection, user)}/samples"
        return Call("POST", path, Enrolment.model_validate_json, {"profile": profile}, _many(samples), slow=True)

    @single
    def verify(
        self,
        collection: str,
        user: str,
        sample: Sample,
        *,
        profile: str | None = None,
        target_fmr: float | None = None,
        reference: str | None = None,
        idempotency_key: str | None = None,
    ) -> Call[Verdict]:
        """Judge one sample. A reject is a result, not an error: read `accepted`."""
        return _judge(f"{_user(collection, user)}/verify", sample, profile, target_fmr, reference, idempotency_key)

    @single
    def auto(
        self,
        collection: str,
        user: str,
        sample: Sample,
        *,
        profile: str | None = None,
        target_fmr: float | None = None,
        reference: str | None = None,
        idempotency_key: str | None = None,
    ) -> Call[Verdict]:
        """As `verify`, but the decision is `enrolling` while there is no template. Only `confirm` learns."""
        return _judge(f"{_user(collection, user)}/auto", sample, profile, target_fmr, reference, idempotency_key)

    @single
    def watch(
        self, collection: str, user: str, session: str, samples: Iterable[Sample], *, profile: str | None = None
    ) -> Call[Watching]:
        """Add samples that are new since the last call to the evidence on a signed-in user's session."""
        path, body = f"{_user(collection, user)}/watch", _many(samples) | {"session": session}
        return Call("POST", path, Watching.model_validate_json, {"profile": profile}, body, token_hex(16))

    @single
    def confirm(self, collection: str, user: str, attempt_id: str) -> Call[Confirmation]:
        """Say, within 15 minutes, that another factor proved an attempt to be the user's."""
        path = f"{_user(collection, user)}/attempts/{segment('attempt_id', attempt_id)}/confirm"
        return Call("POST", path, Confirmation.model_validate_json, slow=True, read_repeat=_confirmed_again)

    @single
    def score(
        self, collection: str, user: str, samples: Iterable[Sample], *, profile: str | None = None
    ) -> Call[Scores]:
        """Give verify's scores, for evaluation: no record, lockout or replay check."""
        path = f"{_user(collection, user)}/score"
        return Call("POST", path, Scores.model_validate_json, {"profile": profile}, _many(samples), slow=True)

    @single
    def get_user(self, collection: str, user: str, *, profile: str | None = None) -> Call[User]:
        """Give the user's status, lockout and profiles."""
        return Call("GET", _user(collection, user), User.model_validate_json, {"profile": profile})

    @paged
    def list_users(self, collection: str, *, prefix: str | None = None, page_size: int = 100) -> Call[Page[User]]:
        """Iterate over the users, by id."""
        query = {"prefix": prefix, "limit": page_size}
        return Call("GET", f"{_collection(collection)}/users", Page[User].model_validate_json, query)

    @single
    def unlock_user(self, collection: str, user: str) -> Call[User]:
        """Clear the lockout."""
        return Call("POST", f"{_user(collection, user)}/unlock", User.model_validate_json)

    @single
    def reset_user(
        self, collection: str, user: str, *, profile: str | None = None, input: str | None = None
    ) -> Call[User]:
        """Forget the templates and samples of all profiles, or of the one named; of all inputs, or of one."""
        path = f"{_user(collection, user)}/reset"
        # A repeat could forget samples that were enrolled after the first try.
        return Call("POST", path, User.model_validate_json, {"profile": profile, "input": input}, repeatable=False)

    @single
    def export_user(self, collection: str, user: str) -> Call[Export]:
        """Give all that is held on the user, weights included."""
        return Call("GET", f"{_user(collection, user)}/export", Export.model_validate_json, slow=True)

    @single
    def erase_user(self, collection: str, user: str) -> Call[None]:
        """Erase the user, with all their profiles and attempts."""
        return Call("DELETE", _user(collection, user), _nothing, slow=True, done_if=UserNotFound)

    @single
    def put_collection(
        self,
        collection: str,
        inputs: Mapping[str, Mapping[str, Any]] | None = None,
        *,
        target_fmr: float | None = None,
        network: Mapping[str, Any] | None = None,
        lockout: Lockout | EllipsisType | None = ...,
        retention: Retention | None = None,
    ) -> Call[Collection]:
        """Create or update a collection. What is omitted keeps its value. `lockout=None` turns lockout off."""
        body = without_none(inputs=inputs, target_fmr=target_fmr, network=network, retention=retention)
        if lockout is not ...:
            body["lockout"] = lockout
        return Call("PUT", _collection(collection), Collection.model_validate_json, body=body)

    @single
    def get_collection(self, collection: str) -> Call[Collection]:
        """Give the collection's settings, and how many users and pending templates it has."""
        return Call("GET", _collection(collection), Collection.model_validate_json)

    @paged
    def list_collections(self, *, page_size: int = 100) -> Call[Page[Collection]]:
        """Iterate over the collections that the key can reach, by name."""
        return Call("GET", "/v1/collections", Page[Collection].model_validate_json, {"limit": page_size})

    @single
    def retrain(self, collection: str) -> Call[Retraining]:
        """Queue every template that today's population would change."""
        return Call("POST", f"{_collection(collection)}/retrain", Retraining.model_validate_json, slow=True)

    @single
    def erase_collection(self, collection: str, *, force: bool = False) -> Call[None]:
        """Erase the collection. If it has users, that needs `force`."""
        path = _collection(collection)
        return Call("DELETE", path, _nothing, {"force": force}, slow=True, done_if=CollectionNotFound)

    @paged
    def list_attempts(
        self,
        collection: str,
        *,
        user: str | None = None,
        decision: Decision | None = None,
        reason: Reason | None = None,
        reference: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        page_size: int = 100,
    ) -> Call[Page[Attempt]]:
        """Iterate over attempts, newest first."""
        query = without_none(
            user=user, decision=decision, reason=reason, reference=reference, since=since, until=until, limit=page_size
        )
        return Call("GET", f"{_collection(collection)}/attempts", Page[Attempt].model_validate_json, query, slow=True)

    @single
    def get_stats(
        self,
        collection: str,
        *,
        since: datetime | None = None,
        until: datetime | None = None,
        target_fmr: float | None = None,
    ) -> Call[Statistics]:
        """Count decisions over time and by score, and those that another `target_fmr` would have turned."""
        query = {"since": since, "until": until, "target_fmr": target_fmr}
        return Call("GET", f"{_collection(collection)}/stats", Statistics.model_validate_json, query, slow=True)

    @paged
    def list_audit(self, *, page_size: int = 100) -> Call[Page[AuditRecord]]:
        """Iterate over administrative acts, newest first."""
        return Call("GET", "/v1/audit", Page[AuditRecord].model_validate_json, {"limit": page_size})

    @single
    def create_key(self, scopes: list[Scope], *, name: str = "", collections: list[str] | None = None) -> Call[NewKey]:
        """Make an API key. The result is the only time that its secret is given."""
        body = {"scopes": scopes, "name": name, "collections": collections}
        # A repeat would leave a live key that nobody knows of.
        return Call("POST", "/v1/keys", NewKey.model_validate_json, body=body, repeatable=False)

    @paged
    def list_keys(self) -> Call[Page[Key]]:
        """Iterate over the API keys, oldest first."""
        return Call("GET", "/v1/keys", Page[Key].model_validate_json)

    @single
    def revoke_key(self, key_id: str) -> Call[None]:
        """Revoke an API key, by its `id`."""
        return Call("DELETE", f"/v1/keys/{segment('key_id', key_id)}", _nothing)

    @single
    def put_webhook(self, url: str, *, new_secret: bool = False) -> Call[WebhookWithSecret]:
        """Set where events are sent. The result has the secret that signs them."""
        return Call(
            "PUT", "/v1/webhook", WebhookWithSecret.model_validate_json, body={"url": url, "new_secret": new_secret}
        )

    @single
    def get_webhook(self) -> Call[Webhook]:
        """Give the address, and how many events are still to be delivered."""
        return Call("GET", "/v1/webhook", Webhook.model_validate_json)

    @single
    def delete_webhook(self) -> Call[None]:
        """Stop sending events, and drop those that are pending."""
        return Call("DELETE", "/v1/webhook", _nothing)

    @single
    def create_check(
        self,
        collection: str,
        user: str,
        return_url: str,
        *,
        purpose: Literal["verify", "enrol"] = "verify",
        profile: str | None = None,
    ) -> Call[NewCheck]:
        """Make a link to the hosted page. Keep its `id` in the user's session."""
        body = without_none(return_url=return_url, purpose=purpose, profile=profile)
        return Call("POST", f"{_user(collection, user)}/checks", NewCheck.model_validate_json, body=body)

    @single
    def get_check(self, collection: str, user: str, check_id: str, *, code: str | None = None) -> Call[Check]:
        """Give the check's status and, for the code that the browser brought back, its verdict. A code works once."""
        path = f"{_user(collection, user)}/checks/{segment('check_id', check_id)}"
        return Call("GET", path, Check.model_validate_json, {"code": code}, repeatable=code is None)

    @single
    def create_oidc_client(
        self,
        collection: str,
        redirect_uris: list[str],
        *,
        name: str = "",
        allow_login_hint: bool = False,
        jwks: Mapping[str, Any] | None = None,
    ) -> Call[NewOidcClient]:
        """Register an OpenID Connect relying party. The result is the only time that its secret is given."""
        body = without_none(
            collection=collection, redirect_uris=redirect_uris, name=name, allow_login_hint=allow_login_hint, jwks=jwks
        )
        return Call("POST", "/v1/oidc/clients", NewOidcClient.model_validate_json, body=body, repeatable=False)

    @paged
    def list_oidc_clients(self) -> Call[Page[OidcClient]]:
        """Iterate over the relying parties, oldest first."""
        return Call("GET", "/v1/oidc/clients", Page[OidcClient].model_validate_json)

    @single
    def revoke_oidc_client(self, client_id: str) -> Call[None]:
        """Revoke a relying party."""
        return Call("DELETE", f"/v1/oidc/clients/{segment('client_id', client_id)}", _nothing)

    @single
    def rotate_signing_keys(self, *, revoke: bool = False) -> Call[None]:
        """Sign ID tokens with the next key. `revoke` withdraws all present keys, as after a leak."""
        return Call("POST", "/v1/oidc/signing-keys/rotate", _nothing, {"revoke": revoke}, slow=True, repeatable=False)

    @single
    def healthz(self) -> Call[Health]:
        """Raise an `Outage` unless the process is alive."""
        return Call("GET", "/healthz", Health.model_validate_json)

    @single
    def readyz(self) -> Call[Health]:
        """Raise an `Outage` unless the service could verify somebody now."""
        return Call("GET", "/readyz", Health.model_validate_json)

    @single
    def metrics(self) -> Call[str]:
        """Give the metrics, in Prometheus's text format."""
        return Call("GET", "/metrics", bytes.decode)


def _collection(collection: str) -> str:
    return f"/v1/collections/{segment('collection', collection)}"


def _user(collection: str, user: str) -> str:
    return f"{_collection(collection)}/users/{segment('user', user)}"


def _many(samples: Iterable[Sample]) -> dict[str, object]:
    if isinstance(samples, Mapping):
        raise invalid("samples", "must be a list. For one sample, pass [sample].")
    return {"samples": list(samples)}


def _judge(
    path: str, sample: Sample, profile: str | None, target_fmr: float | None, reference: str | None, key: str | None
) -> Call[Verdict]:
    if key and not (key.isascii() and key.isprintable() and key == key.strip()):
        raise invalid("idempotency_key", "must be printable ASCII, with no space at either end.")
    body = {"sample": sample} | without_none(target_fmr=target_fmr, reference=reference)
    return Call("POST", path, Verdict.model_validate_json, {"profile": profile}, body, key or token_hex(16))


def _confirmed_again(content: bytes) -> Confirmation:
    """The service's "not learned" is then about the repeat: the first try may well have learned."""
    confirmation = Confirmation.model_validate_json(content)
    if confirmation.reason == "already_confirmed":
        return Confirmation(learned=None, reason="reply_lost")
    return confirmation


def _nothing(content: bytes) -> None:
    if content:  # a web server at the wrong URL may answer 200 to anything, which must not pass for an erasure
        raise ValueError("The reply should be empty.")
