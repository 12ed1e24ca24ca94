"""Authlib's authorization server, set up for the code flow with PKCE and bound to one transaction."""

import time
from typing import Any

from authlib.oauth2.rfc6749 import AuthorizationCodeGrant, AuthorizationServer, OAuth2Request
from authlib.oauth2.rfc6750 import BearerTokenGenerator
from authlib.oauth2.rfc7636 import CodeChallenge
from authlib.oauth2.rfc9101 import JWTAuthenticationRequest
from authlib.oauth2.rfc9207 import IssuerParameter
from authlib.oidc.core import OpenIDCode, UserInfo
from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey
from sqlalchemy.orm import Session

from ownhand.service.checks.state import OpenCheck, is_same, new_token
from ownhand.service.oidc.discovery import metadata
from ownhand.service.oidc.models import TOKEN_SECONDS, Client, Grant, Message, Reply, Request
from ownhand.service.oidc.signing_keys import Keys
from ownhand.storage.rows.hosted import clients
from ownhand.storage.store import Store


class Provider(AuthorizationServer[Client, Any, Reply]):
    defer_anonymous_errors = False  # there is no sign-in to wait for, and only an admin registers redirect addresses

    def __init__(self, session: Session, store: Store, keys: Keys) -> None:
        super().__init__()
        self.session, self.store, self.keys = session, store, keys
        self.issuer = store.settings.base_url or ""
        self.register_grant(_CodeGrant, [_Pkce(), _IdToken(self)])
        self.register_extension(_SignedRequests(self.issuer))
        self.register_extension(_Issuer(self.issuer))
        self.register_token_generator("default", BearerTokenGenerator(_access_token, None, TOKEN_SECONDS))

    def query_client(self, client_id: str) -> Client | None:
        row = clients.find_valid(self.session, client_id)
        return Client(row) if row else None

    def find_grant(self, secret: str, *, lock: bool) -> Grant | None:
        """Find the check that a code or an access token names. The caller has yet to compare the secret."""
        check = OpenCheck.find(self.session, self.store.ring, secret.partition(".")[0], lock=lock)
        if check and check.state.authorization and check.client:
            return Grant(check, check.state.authorization, Client(check.client))
        return None

    def save_token(self, token: dict[str, Any], request: OAuth2Request[Client, Any]) -> None:
        held = request.authorization_code.request
        held.access_token, held.token_expires_at = token["access_token"], time.time() + TOKEN_SECONDS

    def resolve_jwks(self) -> KeySet:
        return self.keys.published

    def resolve_signing_key(self, alg: str) -> RSAKey:
        return self.keys.signing

    def create_oauth2_request(self, request: Message | Request) -> Request:
        return request if isinstance(request, Request) else Request(self.issuer, request)

    def handle_response(
        self, status: int | None, body: dict[str, Any] | str | None, headers: list[tuple[str, str]]
    ) -> Reply:
        return Reply(status or 400, body, dict(headers))

    def send_signal(self, name: str, *args: Any, **kwargs: Any) -> None:
        """Nothing listens."""


def secret_for(check_id: str) -> str:
    """Make a code or an access token. It names its check, and so needs no index of its own."""
    return f"{check_id}.{new_token()}"


def _access_token(*, request: OAuth2Request[Client, Any], **_: Any) -> str:
    return secret_for(request.authorization_code.check.row.id)


class _CodeGrant(AuthorizationCodeGrant[Client, Any, Grant]):
    server: Provider

    def query_authorization_code(self, code: str, client: Client) -> Grant | None:
        grant = self.server.find_grant(code, lock=True)
        return grant if grant and grant.client.row.id == client.row.id and grant.check.state.can_redeem(code) else None

    def authenticate_user(self, authorization_code: Grant) -> str:
        return authorization_code.get_user()

    def delete_authorization_code(self, authorization_code: Grant) -> None:
        authorization_code.check.state.redeemed = True
        authorization_code.check.save(self.server.session, self.server.store.ring)

    def revoke_authorization_code_tokens(self, code: str, client: Client) -> None:
        """A code that is used twice may have been stolen, so the token that it gave ends (RFC 6749, 4.1.2)."""
        if (grant := self.server.find_grant(code, lock=True)) and is_same(code, grant.check.state.code):
            grant.request.access_token = None
            grant.check.save(self.server.session, self.server.store.ring)


class _Pkce(CodeChallenge):
    SUPPORTED_CODE_CHALLENGE_METHOD = ["S256"]  # noqa: RUF012

    def is_code_challenge_required(self, request: OAuth2Request[Any, Any]) -> bool:
        return True


class _IdToken(OpenIDCode[Client, Any, Grant]):
    DEFAULT_EXPIRES_IN = TOKEN_SECONDS

    def __init__(self, provider: Provider) -> None:
        super().__init__()
        self._issuer = provider.issuer

    def exists_nonce(self, nonce: str, request: OAuth2Request[Client, Any]) -> bool:
        return False  # it is for the relying party to check

    def get_client_claims(self, client: Client) -> dict[str, Any]:
        return {"iss": self._issuer}

    def generate_user_info(self, user: str, scope: str, claims: dict[str, Any] | None) -> UserInfo:
        return UserInfo(sub=user)


class _SignedRequests(JWTAuthenticationRequest[Client]):
    def __init__(self, issuer: str) -> None:
        super().__init__(support_request_uri=False)
        self._issuer = issuer
        needed: Any = {name: {"essential": True} for name in ("client_id", "aud", "exp")}
        self.claims_validator = jwt.JWTClaimsRegistry(leeway=30, **needed)

    def get_server_metadata(self) -> dict[str, Any]:
        return metadata(self._issuer)


class _Issuer(IssuerParameter):
    def __init__(self, issuer: str) -> None:
        self._issuer = issuer

    def get_issuer(self) -> str:
        return self._issuer
