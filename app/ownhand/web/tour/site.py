"""The stand-in site's side of OpenID Connect. It talks to the provider over HTTP, as any relying party would."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlencode

import httpx
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import KeySet

from ownhand.service.administration import collections
from ownhand.service.definitions import CollectionChange
from ownhand.service.oidc import clients
from ownhand.service.oidc.clients import ClientRequest, NewClient
from ownhand.service.runtime.runtime import Runtime
from ownhand.web.demo.exercises import PHRASE, TYPINGS
from ownhand.web.demo.walkthrough import TARGET_FMR

NAME, USER, EMAIL, PASSWORD = "Example Notes", "user-1", "you@example.com", "example"
_COLLECTION = "tour"
_INPUTS = {
    "typing": {"kind": "keystroke", "phrase": PHRASE, "min_samples": TYPINGS, "optional": True},
    "signature": {"kind": "signature", "optional": True},
}


@dataclass(slots=True)
class Site:
    issuer: str
    client: NewClient
    verifiers: dict[str, str]
    """Of the logins that have passed the password, by `state`."""

    @classmethod
    async def register(cls, runtime: Runtime) -> Self:
        issuer = runtime.store.settings.base_url or ""
        definition = CollectionChange.model_validate({"inputs": _INPUTS, "target_fmr": TARGET_FMR})
        await collections.put(runtime, "demo", _COLLECTION, definition)
        request = ClientRequest(name=NAME, collection=_COLLECTION, redirect_uris=[f"{issuer}/tour/callback"])
        return cls(issuer, await runtime.write(clients.create, "demo", request), {})

    async def start(self) -> tuple[str, str]:
        """Push a request for the user whose password was right. Give its state, and where to send the browser."""
        state, verifier = secrets.token_urlsafe(), secrets.token_urlsafe(48)
        challenge = {"code_challenge": create_s256_code_challenge(verifier), "code_challenge_method": "S256"}
        who = {"login_hint": USER, "email": EMAIL}
        pushed = await self._post("par", response_type="code", scope="openid", state=state, **who, **challenge)
        self.verifiers[state] = verifier
        query = urlencode({"client_id": self.client.client_id, "request_uri": pushed["request_uri"]})
        return state, f"{self.issuer}/oidc/authorize?{query}"

    async def finish(self, state: str | None, returned: Mapping[str, str]) -> dict[str, Any] | None:
        """Give the ID token's claims, if this browser's login has passed. `state` is from its cookie."""
        if state != returned.get("state") or state not in self.verifiers or "code" not in returned:
            return None
        proof = {"code": returned["code"], "code_verifier": self.verifiers.pop(state)}
        try:
            tokens = await self._post("token", grant_type="authorization_code", **proof)
        except httpx.HTTPStatusError:
            return None
        async with httpx.AsyncClient(trust_env=False) as http:
            keys = KeySet.import_key_set((await http.get(f"{self.issuer}/oidc/jwks")).json())
        claims = jwt.decode(tokens["id_token"], keys, ["RS256"]).claims
        expected = {"iss": self.issuer, "aud": self.client.client_id, "sub": USER}
        options: Any = {name: {"essential": True, "value": value} for name, value in expected.items()}
        jwt.JWTClaimsRegistry(**options).validate(claims)
        return claims

    async def _post(self, endpoint: str, **form: str) -> Any:
        credentials = self.client.client_id, self.client.client_secret
        async with httpx.AsyncClient(auth=credentials, trust_env=False, timeout=30) as http:
            data = form | {"redirect_uri": self.client.redirect_uris[0]}
            return (await http.post(f"{self.issuer}/oidc/{endpoint}", data=data)).raise_for_status().json()
