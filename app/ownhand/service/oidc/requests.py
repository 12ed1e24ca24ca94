"""Turning an authorization request into a check: pushed (RFC 9126), signed (RFC 9101), or with a plain hint."""

import time
from typing import Annotated, Any

from authlib.oauth2 import OAuth2Error
from authlib.oauth2.rfc6749 import (
    AccessDeniedError,
    AuthorizationResponse,
    AuthorizationSessionMixin,
    InvalidRequestError,
    OAuth2Request,
)
from authlib.oidc.core.errors import InvalidRequestObjectError, InvalidRequestURIError, LoginRequiredError
from pydantic import Field, TypeAdapter

from ownhand.service.checks.links import page_url, user_to_check
from ownhand.service.checks.state import (
    KEPT_SECONDS,
    LINK_SECONDS,
    Authorization,
    OpenCheck,
    State,
    add_check,
    id_of,
    new_token,
)
from ownhand.service.errors import Refusal
from ownhand.service.names import Address, UserName
from ownhand.service.oidc import hints
from ownhand.service.oidc.discovery import BEHAVIOUR, CLIENT_METHODS, MAILED_CODE
from ownhand.service.oidc.models import Message, Reply, Request
from ownhand.service.oidc.provider import Provider, secret_for

REQUEST_URI = "urn:ietf:params:oauth:request_uri:"
SIGNED_SECONDS = KEPT_SECONDS // 2  # a signed request must end before its check is forgotten, or it could start another
LONGEST_VALUE = 2000

_USER = TypeAdapter[str](UserName).validator
# One plain mailbox, as HTML's e-mail field defines it, but with no `?`: `=?…?=` in a header decodes to any other text.
_MAILBOX = r"^[A-Za-z0-9.!#$%&'*+/=^_`{|}~-]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*$"
_EMAIL = TypeAdapter[str](Annotated[str, Field(pattern=_MAILBOX, max_length=254)]).validator


class _NoSession(AuthorizationSessionMixin):
    """Nobody is ever signed in here, so every request is checked anew and `prompt=none` always fails."""

    def get_user(self) -> None:
        return None

    def get_request_time(self, request: OAuth2Request[Any, Any]) -> float:
        return time.time()


def push(provider: Provider, message: Message) -> Reply:
    try:
        request = provider.create_oauth2_request(message)
        client = provider.authenticate_client(request, CLIENT_METHODS, "pushed_authorization_request")
        if request.form.get("client_id", client.row.id) != client.row.id:
            raise InvalidRequestError("'client_id' is not the client that authenticated.")
        parameters = {**request.form, "client_id": client.row.id}
        request = Request(provider.issuer, message._replace(parameters=[*parameters.items()]))
        token = _start_check(provider, request, pushed=True)
    except OAuth2Error as error:
        error.redirect_uri = error.state = None
        return provider.handle_error_response(message, error)
    return Reply(201, {"request_uri": REQUEST_URI + token, "expires_in": LINK_SECONDS}, {})


def authorize(provider: Provider, message: Message) -> Reply:
    """Redirect to the page, or with an error to the client. Where that isn't safe, the reply is the error itself."""
    try:
        request = provider.create_oauth2_request(message)
        if "request_uri" in request.form:
            token = _pushed_token(provider, request)
        else:
            token = _start_check(provider, request, pushed=False)
    except OAuth2Error as error:
        return provider.handle_error_response(message, error)
    return Reply(303, None, {"Location": page_url(provider.store.settings, token)})


def _pushed_token(provider: Provider, request: Request) -> str:
    """All other parameters are ignored. The page ties the check to the first browser, so a reload is safe."""
    uri = request.form["request_uri"]
    token = uri.removeprefix(REQUEST_URI)
    grant = provider.find_grant(id_of(token), lock=False) if uri.startswith(REQUEST_URI) else None
    if grant is None or grant.client.row.id != request.payload.client_id:
        raise InvalidRequestURIError("The 'request_uri' is not one that this client pushed in the last hour.")
    return token


def _start_check(provider: Provider, request: Request, *, pushed: bool) -> str:
    """Give the token of the check's link."""
    grant = provider.get_consent_grant(request, session=_NoSession())  # from here on, the payload is the signed one
    signed = request.form.get("request")
    try:
        address, email = _subject(request, is_vouched=pushed or bool(signed))
        _check_parameters(provider, request, address, is_signed=bool(signed))
        try:
            user, is_new = user_to_check(provider.session, address)
        except Refusal:
            raise _server_error("The client's collection is gone, or has no input that the page can record.") from None
        # A signed request that is sent again leads to the same check. Its signature is left out of the token,
        # since a signature can be altered and still verify.
        token = id_of(signed.rpartition(".")[0]) if signed else new_token()
        if not OpenCheck.find(provider.session, provider.store.ring, id_of(token)):
            client_id = request.client.row.id
            is_unproven = not pushed and not signed and hints.admit(provider.session, client_id, user, is_new)
            state = _state(provider, request, token, email)
            add_check(provider.session, provider.store.ring, user, token, state, client_id if is_unproven else None)
    except OAuth2Error as error:
        provider.session.rollback()
        error.redirect_uri, error.state = grant.redirect_uri, request.payload.state
        raise
    return token


def _subject(request: Request, *, is_vouched: bool) -> tuple[Address, str]:
    """Give who is to be checked, and the address that their code may go to."""
    client, data = request.client.row, request.payload.data
    if not is_vouched and not client.allow_login_hint:
        raise InvalidRequestError("This client must name the user in a pushed or signed request.")
    user = data.get("login_hint")
    if not _USER.isinstance_python(user, strict=True):
        raise InvalidRequestError("'login_hint' must be the id of the user whose password was just checked.")
    email = data.get("email") if is_vouched else None
    if email is None and client.allow_login_hint:
        if not _EMAIL.isinstance_python(user):
            raise InvalidRequestError("A plain 'login_hint' must be an e-mail address.")
        email = user
    if client.allow_login_hint and email != user:
        raise InvalidRequestError("This client's users are their addresses, so 'email' must equal 'login_hint'.")
    if not _EMAIL.isinstance_python(email, strict=True):
        raise InvalidRequestError("'email' must be the user's verified address, in ASCII.")
    return Address(client.collection, str(user)), str(email)


def _check_parameters(provider: Provider, request: Request, address: Address, *, is_signed: bool) -> None:
    data = request.payload.data
    if data.get("response_mode", "query") != "query":
        raise InvalidRequestError("The only 'response_mode' is 'query'.")
    if any(len(data.get(name) or "") > LONGEST_VALUE for name in ("state", "nonce")):
        raise InvalidRequestError(f"'state' and 'nonce' can be {LONGEST_VALUE} characters at most.")
    if is_signed and not data["exp"] <= time.time() + SIGNED_SECONDS:
        raise InvalidRequestObjectError(f"'exp' must be within {SIGNED_SECONDS // 60} minutes.")
    if request.id_token_hint_sub not in (None, address.user):
        raise LoginRequiredError("'id_token_hint' names another user than 'login_hint'.")
    if not provider.store.settings.smtp_url:
        raise _server_error("The provider can't send codes: OWNHAND_SMTP_URL is not set.")


def _state(provider: Provider, request: Request, token: str, email: str) -> State:
    data, redirect_uri = request.payload.data, request.payload.redirect_uri or ""
    code, state, wanted = secret_for(id_of(token)), request.payload.state, data.get("acr_values", "").split()
    granted = AuthorizationResponse(redirect_uri, [("code", code), *([("state", state)] if state else [])])
    denied = AccessDeniedError("The user did not pass the check.", state=state, redirect_uri=redirect_uri)
    return State(
        purpose="verify",
        stage="sample",
        expires_at=time.time() + LINK_SECONDS,
        code=code,
        done_url=dict(provider.encode_response(granted)[2])["Location"],
        cancel_url=provider.handle_error_response(request, denied).headers["Location"],
        authorization=Authorization(
            client_id=request.client.row.id,
            redirect_uri=redirect_uri,
            nonce=data.get("nonce"),
            code_challenge=data["code_challenge"],
            email=email,
            always_mail=MAILED_CODE in wanted and BEHAVIOUR not in wanted,
        ),
    )


def _server_error(description: str) -> OAuth2Error:
    return OAuth2Error(description, error="server_error", status_code=500)
