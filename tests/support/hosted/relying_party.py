"""A relying party that sends whatever a test tells it to, right or wrong."""

import secrets

from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import KeySet

from tests.support.hosted import PUBLIC_URL, Visitor
from tests.support.server import ok

CALLBACK = "https://site.example/callback"
VERIFIER = "v" * 50


class Party:
    def __init__(self, server, collection, **registration):
        body = {"collection": collection.name, "redirect_uris": [CALLBACK]} | registration
        made = ok(server.http.post("/v1/oidc/clients", json=body))
        self.server, self.collection, self.http = server, collection, server.client(key=None)
        self.id, self.secret = made["client_id"], made["client_secret"]

    def parameters(self, user, **changes):
        """A change to None leaves the parameter out."""
        usual = {
            "response_type": "code",
            "client_id": self.id,
            "redirect_uri": CALLBACK,
            "scope": "openid",
            "state": "a state & more",
            "nonce": "a nonce",
            "code_challenge": create_s256_code_challenge(VERIFIER),
            "code_challenge_method": "S256",
            "login_hint": user,
            "email": f"{user}@mail.example",
        }
        return {name: value for name, value in (usual | changes).items() if value is not None}

    def push(self, user, **changes):
        return self.http.post("/oidc/par", data=self.parameters(user, **changes), auth=(self.id, self.secret))

    def authorize(self, **parameters):
        return self.http.get("/oidc/authorize", params={"client_id": self.id} | parameters)

    def visit(self, user, **changes):
        uri = ok(self.push(user, **changes))["request_uri"]
        return Visitor(self.server, self.authorize(request_uri=uri).headers["location"])

    def exchange(self, code, http=None, **changes):
        form = {"grant_type": "authorization_code", "code": code, "redirect_uri": CALLBACK, "code_verifier": VERIFIER}
        return (http or self.http).post("/oidc/token", data=form | changes, auth=(self.id, self.secret))

    def token(self, visitor, user):
        """Finish a login as a relying party must, comparing `sub` with its own user."""
        assert visitor.returned.items() >= {"state": "a state & more", "iss": PUBLIC_URL}.items()
        keys = KeySet.import_key_set(ok(self.http.get("/oidc/jwks")))
        token = jwt.decode(ok(self.exchange(visitor.returned["code"]))["id_token"], keys, ["RS256"])
        assert token.claims.items() >= {"iss": PUBLIC_URL, "aud": self.id, "sub": user, "nonce": "a nonce"}.items()
        return token

    def user_info(self, access_token):
        return self.http.get("/oidc/userinfo", headers={"Authorization": f"Bearer {access_token}"})


def new_name():
    return f"u{secrets.token_hex(5)}"


def error_of(reply, status=400):
    assert reply.status_code == status, reply.text
    return reply.json()["error"]
