"""Requests, clients and checks, in the shapes that Authlib asks for."""

import hmac
import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from authlib.oauth2.rfc6749 import AuthorizationCodeMixin, ClientMixin, InvalidRequestError, OAuth2Request, TokenMixin
from authlib.oauth2.rfc6749.requests import BasicOAuth2Payload
from joserfc.jwk import KeySet

from ownhand.service.administration.keys import digest_of
from ownhand.service.checks.state import Authorization, OpenCheck
from ownhand.service.oidc.discovery import BEHAVIOUR, CLIENT_METHODS, MAILED_CODE
from ownhand.storage.rows.hosted.tables import OidcClient

TOKEN_SECONDS = 5 * 60


class Message(NamedTuple):
    """An HTTP request. The parameters are those of the query for a GET, and of the form for a POST."""

    method: str
    parameters: list[tuple[str, str]]
    authorization: str | None


class Reply(NamedTuple):
    status: int
    body: dict[str, Any] | str | None
    headers: dict[str, str]


class Request(OAuth2Request["Client", Any]):
    def __init__(self, issuer: str, message: Message) -> None:
        super().__init__(message.method, issuer, headers={"Authorization": message.authorization or ""})
        self._form = dict(message.parameters)
        if len(self._form) < len(message.parameters):
            raise InvalidRequestError("A parameter is given twice.")
        self.payload = BasicOAuth2Payload(self._form)

    @property
    def form(self) -> Mapping[str, str]:
        return self._form


@dataclass
class Client(ClientMixin):
    row: OidcClient

    def get_client_id(self) -> str:
        return self.row.id

    def get_default_redirect_uri(self) -> None:
        return None

    def get_allowed_scope(self, scope: str | None) -> str | None:
        """Other scopes are ignored: the provider knows nothing of a user that a relying party could sign them in by."""
        return "openid" if "openid" in (scope or "").split() else None

    def check_redirect_uri(self, redirect_uri: str) -> bool:
        return redirect_uri in self.row.redirect_uris.split()

    def check_client_secret(self, client_secret: str) -> bool:
        return hmac.compare_digest(digest_of(client_secret), self.row.digest)

    def get_jwks(self) -> KeySet | None:
        return KeySet.import_key_set(json.loads(self.row.jwks)) if self.row.jwks else None

    def check_endpoint_auth_method(self, method: str, endpoint: str) -> bool:
        return method in CLIENT_METHODS

    def check_response_type(self, response_type: str) -> bool:
        return response_type == "code"

    def check_grant_type(self, grant_type: str) -> bool:
        return grant_type == "authorization_code"


@dataclass
class Grant(AuthorizationCodeMixin, TokenMixin):
    """A check, which Authlib sees first as an authorization code and then as an access token."""

    check: OpenCheck
    request: Authorization
    client: Client

    code_challenge_method = "S256"

    @property
    def code_challenge(self) -> str:
        return self.request.code_challenge

    def get_redirect_uri(self) -> str:
        return self.request.redirect_uri

    def get_scope(self) -> str:
        return "openid"

    def get_nonce(self) -> str | None:
        return self.request.nonce

    def get_auth_time(self) -> int:
        return int(self.request.passed_at or 0)

    def get_acr(self) -> str:
        return MAILED_CODE if "otp" in self.request.methods else BEHAVIOUR

    def get_amr(self) -> list[str]:
        return self.request.methods

    def get_user(self) -> str:
        return self.check.user.name

    def get_client(self) -> Client:
        return self.client

    def is_expired(self) -> bool:
        return time.time() > self.request.token_expires_at

    def is_revoked(self) -> bool:
        return False  # a revoked token is forgotten
