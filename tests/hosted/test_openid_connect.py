import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from authlib.oidc.discovery import OpenIDProviderMetadata
from joserfc import jwt
from joserfc.jwk import ECKey, KeySet, OctKey

from ownhand.client import Client
from tests.support.hosted import EITHER, LENIENT_FMR, PUBLIC_URL, Visitor, let_time_pass, query_of, sweep_now
from tests.support.hosted.relying_party import CALLBACK, Party, error_of, new_name
from tests.support.people import VECTOR, Person
from tests.support.server import ADMIN_KEY, ok, refused

ADA, THIEF = Person("ada"), Person("thief")
BEHAVIOUR, MAILED = "urn:ownhand:acr:behaviour", "urn:ownhand:acr:email-code"
KEY = ECKey.generate_key("P-256", auto_kid=True)


@pytest.fixture(scope="module")
def logins(server):
    collection = server.collection(EITHER, target_fmr=LENIENT_FMR)
    collection.enrol("ada", ADA.typings())
    return collection


@pytest.fixture(scope="module")
def party(server, logins):
    return Party(server, logins, jwks=KeySet([KEY]).as_dict(private=False))


@pytest.fixture(scope="module")
def hinting(server):
    return Party(server, server.collection(EITHER), allow_login_hint=True)


def passed(party, **changes):
    visitor = party.visit("ada", **changes)
    visitor.give(ADA.typing())
    return visitor


def redirected_error(reply):
    assert reply.headers["location"].startswith(f"{CALLBACK}?")
    returned = query_of(reply.headers["location"])
    assert returned["iss"] == PUBLIC_URL
    return returned["error"]


def test_discovery_is_valid(party):
    metadata = OpenIDProviderMetadata(ok(party.http.get("/.well-known/openid-configuration")))
    metadata.validate()
    assert metadata["issuer"] == PUBLIC_URL
    assert all(key.keys() == {"kty", "n", "e", "kid", "use", "alg"} for key in ok(party.http.get("/oidc/jwks"))["keys"])


def test_the_owner_passes_with_no_mail_and_the_token_says_only_who_and_how(party, mailbox):
    before = len(mailbox.messages)
    claims = party.token(passed(party, scope="openid email profile"), "ada").claims
    assert (claims["amr"], claims["acr"], claims["exp"] - claims["iat"]) == (["typing"], BEHAVIOUR, 300)
    assert claims.keys() == {"iss", "sub", "aud", "iat", "exp", "auth_time", "nonce", "acr", "amr", "at_hash"}
    assert len(mailbox.messages) == before


def test_codes_enrol_a_user_with_no_call_from_the_integrator(party, logins, mailbox):
    name, person = new_name(), Person("new")
    for login in range(2):
        visitor = party.visit(name)
        assert visitor.give(person.typing()).items() >= {"step": "code", "email": "u•••@mail.example"}.items()
        code = mailbox.codes(f"{name}@mail.example")[login]
        assert visitor.do("code", code=f" {code[:4]} {code[4:]}")["progress"] == [login + 1, 5]
        if login == 0:
            visitor.do("skip")
        else:
            assert [visitor.give(one)["step"] for one in person.typings(3)] == ["enrol", "enrol", "enrolled"]
        assert party.token(visitor, name).claims.items() >= {"amr": ["otp"], "acr": MAILED}.items()
    assert mailbox.messages[-1][1]["Subject"] == "Your sign-in code for Café <Site>"

    visitor = party.visit(name)
    visitor.give(person.typing())
    assert party.token(visitor, name).claims["amr"] == ["typing"]


def test_a_rejected_sample_is_learned_only_with_the_right_code(party, logins, mailbox):
    name = new_name()
    logins.enrol(name, Person("rested").typings())
    thief, owner = party.visit(name), party.visit(name)
    thief.give(THIEF.typing())
    owner.give(Person("tired").typing())
    code = mailbox.codes(f"{name}@mail.example")[1]
    assert thief.do("code", code=code)["notice"] == "wrong_code"
    for action in ("sample", "skip"):
        thief.do(action, sample=ADA.typing())
    assert thief.returned["error"] == "access_denied"
    assert "code" not in thief.returned
    assert logins.state(name)["lockout"]["rejects"] == 2

    assert owner.do("code", code=code)["step"] == "leave"
    party.token(owner, name)
    state = logins.state(name)
    assert (state["lockout"]["rejects"], state["profiles"]["default"]["samples"]) == (0, 11)


def test_a_relying_party_can_demand_the_code(party, mailbox):
    visitor = passed(party, acr_values=MAILED)
    visitor.do("code", code=mailbox.codes("ada@mail.example")[-1])
    assert party.token(visitor, "ada").claims.items() >= {"amr": ["typing", "otp"], "acr": MAILED}.items()
    visitor = passed(party, acr_values=MAILED)
    visitor.do("cancel")
    assert visitor.returned["error"] == "access_denied"


def test_guesses_are_limited_by_check_and_by_user(party, server, replica, logins, mailbox):
    name = new_name()
    visitors = [party.visit(name) for _ in range(3)]
    for visitor in visitors:
        visitor.do("skip")
    codes = mailbox.codes(f"{name}@mail.example")
    with ThreadPoolExecutor(4) as pool:  # one turn is one guess, however many are sent
        list(pool.map(lambda via: ok(visitors[0].send("code", via, code="1")), [server, replica] * 2))
    assert visitors[0].do("open")["turn"] == 2
    for visitor, guesses in zip(visitors, (4, 5, 0), strict=True):
        for _ in range(guesses):
            visitor.do("code", code="")
        view = visitor.do("code", code=codes[visitors.index(visitor)])
        assert (view["step"], view["can_guess"], view["can_send"]) == ("code", False, False)

    ok(logins.post(f"/users/{name}/unlock"))
    assert visitors[0].do("code", code=codes[0])["step"] == "code"
    assert visitors[2].do("code", code=codes[2])["step"] == "leave"


def test_sends_are_limited_and_only_the_latest_code_works(party, mailbox):
    name = new_name()
    first, second = party.visit(name), party.visit(name)
    for visitor, sent in [(first, 3), (second, 5)]:
        for action in ("skip", "resend", "resend", "resend"):
            visitor.do(action)
        assert len(mailbox.codes(f"{name}@mail.example")) == sent
    codes = mailbox.codes(f"{name}@mail.example")
    assert [first.do("code", code=code)["step"] for code in codes[:3]] == ["code", "code", "leave"]
    assert party.visit(name).do("skip")["can_guess"]


def test_a_mail_outage_is_shown_and_can_be_retried(party, server, mailbox):
    name = new_name()
    visitor, mailbox.is_down = party.visit(name), True
    try:
        for action in ("skip", "resend", "resend"):
            assert visitor.do(action).items() >= {"notice": "not_sent", "can_guess": False, "can_send": True}.items()
    finally:
        mailbox.is_down = False
    visitor.do("resend")
    visitor.do("code", code=mailbox.codes(f"{name}@mail.example")[0])
    party.token(visitor, name)
    assert "mail failed" in server.log
    assert name not in server.log


def test_a_reused_code_is_refused_and_ends_its_access_token(party):
    code = passed(party).returned["code"]
    reply = party.exchange(code)
    assert reply.headers["cache-control"] == "no-store"
    assert "refresh_token" not in ok(reply)
    token = reply.json()["access_token"]
    assert ok(party.user_info(token)) == {"sub": "ada"}
    assert error_of(party.user_info(code), 401) == "invalid_token"
    assert error_of(party.exchange(code)) == "invalid_grant"
    assert error_of(party.user_info(token), 401) == "invalid_token"


def test_a_code_sent_to_two_replicas_at_once_gives_one_token(party, server, replica):
    code, ways = passed(party).returned["code"], [party.http, replica.client(key=None)] * 3
    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(lambda http: party.exchange(code, http).status_code, ways)) == [200] + [400] * 5


def test_a_code_needs_its_own_client_verifier_and_address(party, hinting):
    visitor = passed(party)
    code = visitor.returned["code"]
    assert error_of(hinting.exchange(code)) == "invalid_grant"
    for change in ({"code_verifier": "w" * 50}, {"redirect_uri": f"{CALLBACK}/"}, {"redirect_uri": ""}):
        assert error_of(party.exchange(code, **change)) == "invalid_grant"
    assert error_of(party.exchange(code, code_verifier="")) == "invalid_request"
    for guess in (visitor.id, f"{visitor.id}.", f"{code}x", "\0é"):
        assert error_of(party.exchange(guess)) == "invalid_grant"
    for grant in ("refresh_token", "client_credentials", "password", 'é"'):
        assert error_of(party.exchange(code, grant_type=grant)) == "unsupported_grant_type"
    form = {"grant_type": "authorization_code", "code": code, "client_id": party.id}
    for auth in (None, (party.id, hinting.secret), ("\0", "x")):
        assert error_of(party.http.post("/oidc/token", data=form, auth=auth), 401) == "invalid_client"
    refused(party.collection.get(f"/users/ada/checks/{visitor.id}", code=code), 404, "check_not_found")
    party.token(visitor, "ada")


def test_codes_tokens_and_links_expire(party, shared_site):
    late, used, idle = passed(party), passed(party), party.visit("ada")
    token = ok(party.exchange(used.returned["code"]))["access_token"]
    for visitor, seconds in [(late, 121), (used, 301), (idle, 601)]:
        let_time_pass(shared_site, visitor.id, seconds)
    assert error_of(party.exchange(late.returned["code"])) == "invalid_grant"
    assert error_of(party.user_info(token), 401) == "invalid_token"
    assert (idle.do("skip")["step"], idle.returned["error"]) == ("expired", "access_denied")


def test_a_pushed_request_cannot_be_changed_or_used_by_another_client(party, hinting, server, mailbox):
    name = new_name()
    uri = ok(party.push(name))["request_uri"]
    assert hinting.authorize(request_uri=uri).status_code == 400
    changes = party.parameters("thief", redirect_uri="https://thief.example/")
    visitor = Visitor(server, party.authorize(request_uri=uri, **changes).headers["location"])
    assert Visitor(server, party.authorize(request_uri=uri).headers["location"]).view["step"] == "elsewhere"
    visitor.do("skip")
    visitor.do("code", code=mailbox.codes(f"{name}@mail.example")[0])
    assert visitor.view["location"].startswith(CALLBACK)
    party.token(visitor, name)


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"login_hint": None}, "invalid_request"),
        ({"login_hint": "a/b"}, "invalid_request"),
        ({"email": None}, "invalid_request"),
        ({"email": "a@mail.example, b@mail.example"}, "invalid_request"),
        ({"email": "a@mail.example\r\nBcc: b@mail.example"}, "invalid_request"),
        ({"email": "a@mail.example\n"}, "invalid_request"),
        ({"email": "=?utf-8?q?b=40other.example=2C?=@mail.example"}, "invalid_request"),
        ({"code_challenge": None, "code_challenge_method": None}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"redirect_uri": f"{CALLBACK}?a=b"}, "invalid_request"),
        ({"redirect_uri": None}, "invalid_request"),
        ({"response_mode": "fragment"}, "invalid_request"),
        ({"client_id": "another"}, "invalid_request"),
        ({"state": ["one", "two"]}, "invalid_request"),
        ({"id_token_hint": "x"}, "invalid_request"),
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"response_type": "code id_token"}, "unsupported_response_type"),
        ({"scope": "email"}, "invalid_scope"),
        ({"scope": None}, "invalid_scope"),
        ({"prompt": "none"}, "login_required"),
        ({"request_uri": "https://site.example/request"}, "request_uri_not_supported"),
    ],
)
def test_a_wrong_push_is_refused_and_stores_nothing(party, logins, change, error):
    name = new_name()
    assert error_of(party.push(name, **change)) == error
    refused(logins.get(f"/users/{name}"), 404, "user_not_found")


def test_an_id_token_hint_must_name_the_same_user(party):
    hint = ok(party.exchange(passed(party).returned["code"]))["id_token"]
    assert error_of(party.push("thief", id_token_hint=hint)) == "login_required"
    ok(party.push("ada", id_token_hint=hint, prompt="login", max_age="0"))


def test_errors_go_only_to_a_registered_address(party):
    assert error_of(party.http.post("/oidc/par", data=party.parameters("ada")), 401) == "invalid_client"
    for change in (
        *({"redirect_uri": one} for one in ("https://thief.example/", f"{CALLBACK}/../x", CALLBACK.upper(), "")),
        {"client_id": "<b>"},
        {"client_id": ""},
        {"request_uri": "https://site.example/request"},
    ):
        reply = party.authorize(**party.parameters("ada") | change)
        assert (reply.status_code, reply.headers["content-type"]) == (400, "text/html; charset=utf-8")
        assert "<b>" not in reply.text


def test_a_plain_hint_counts_only_where_allowed_and_is_itself_mailed(party, hinting, server, mailbox):
    address = f"{new_name()}@mail.example"
    plain = {"email": "thief@mail.example"}
    assert redirected_error(party.authorize(**party.parameters(address, **plain))) == "invalid_request"
    for change in ({"login_hint": "ada"}, {"login_hint": None}):
        assert redirected_error(hinting.authorize(**hinting.parameters(address, **change))) == "invalid_request"
    assert redirected_error(hinting.authorize(**hinting.parameters(address, prompt="none"))) == "login_required"

    posted = hinting.http.post("/oidc/authorize", data=hinting.parameters(address, **plain))
    visitor = Visitor(server, posted.headers["location"])
    visitor.do("skip")
    assert mailbox.codes("thief@mail.example") == []
    visitor.do("code", code=mailbox.codes(address)[0])
    hinting.token(visitor, address)


def test_a_plain_hint_never_overrides_a_vouched_address(party, hinting, server):
    for collection, allowed in [(party.collection, True), (hinting.collection, False)]:
        body = {"collection": collection.name, "redirect_uris": [CALLBACK], "allow_login_hint": allowed}
        refused(server.http.post("/v1/oidc/clients", json=body), 422, "invalid_request")
    assert error_of(hinting.push("kim@old.example", email="kim@new.example")) == "invalid_request"


def test_other_spellings_of_a_mailbox_do_not_multiply_its_limits(hinting):
    name = new_name()
    spellings = [f"{name}@mail.example", f"{name}@Mail.example", f"{name}+a@mail.example", f"u.{name[1:]}@mail.example"]
    replies = [hinting.authorize(**hinting.parameters(one)) for one in [*spellings, spellings[0]]]
    assert [one.headers["location"].startswith(PUBLIC_URL) for one in replies] == [True, True, False, False, True]
    assert redirected_error(replies[2]) == "temporarily_unavailable"


def test_a_revoked_clients_open_checks_neither_mail_nor_teach(server, logins, mailbox):
    party, name = Party(server, logins), new_name()
    waiting, fresh = party.visit(name), party.visit(name)
    waiting.give(THIEF.typing())
    (code,) = mailbox.codes(f"{name}@mail.example")
    ok(server.http.delete(f"/v1/oidc/clients/{party.id}"))
    assert waiting.do("code", code=code)["step"] == fresh.do("skip")["step"] == "unknown"
    assert mailbox.codes(f"{name}@mail.example") == [code]
    assert logins.state(name)["profiles"] == {}


def test_a_client_does_not_pass_to_a_new_collection_of_the_same_name(server, party):
    old = Party(server, server.collection(EITHER))
    ok(old.collection.delete())
    new = Party(server, server.collection(EITHER, name=old.collection.name))
    assert error_of(old.push("ada"), 401) == "invalid_client"
    ok(new.push("ada"))
    ok(party.push("ada"))


def test_a_user_who_passed_is_not_denied_for_lingering_over_enrolment(party, shared_site, mailbox):
    visitor = party.visit(name := new_name())
    visitor.give(Person(name).typing())
    assert visitor.do("code", code=mailbox.codes(f"{name}@mail.example")[0])["step"] == "enrol"
    let_time_pass(shared_site, visitor.id, 601)
    assert visitor.do("skip")["step"] == "leave"
    party.token(visitor, name)


def test_a_right_code_clears_the_lockout_without_a_sample(party, logins, mailbox):
    logins.enrol(name := new_name(), Person(name).typings())
    logins.verify(name, THIEF.typing())
    assert logins.state(name)["lockout"]["rejects"] == 1
    (visitor := party.visit(name)).do("skip")
    visitor.do("code", code=mailbox.codes(f"{name}@mail.example")[0])
    assert logins.state(name)["lockout"]["rejects"] == 0


def test_users_whom_only_a_hint_named_are_limited_and_removed(server, shared_site, mailbox):
    party = Party(server, logins := server.collection(EITHER), allow_login_hint=True)
    made_up, real, another = (f"{new_name()}@mail.example" for _ in range(3))
    visitors = [
        Visitor(server, party.authorize(**party.parameters(one)).headers["location"]) for one in (made_up, real)
    ]
    visitors[0].give(THIEF.typing())
    visitors[1].do("skip")
    visitors[1].do("code", code=mailbox.codes(real)[0])

    copies = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 999) SELECT i FROM n"
    shared_site.sql(
        f"INSERT INTO checks SELECT 'copy' || i, user_id, created_at, unproven_for, sealed FROM checks, ({copies}) c"
        " WHERE id = :id",
        id=visitors[0].id,
    )
    assert redirected_error(party.authorize(**party.parameters(another))) == "temporarily_unavailable"
    refused(logins.get(f"/users/{another}"), 404, "user_not_found")
    assert party.authorize(**party.parameters(real)).headers["location"].startswith(PUBLIC_URL)
    shared_site.sql("UPDATE checks SET created_at = created_at - 61 WHERE id LIKE 'copy%'")  # the flood has ended
    assert party.authorize(**party.parameters(another)).headers["location"].startswith(PUBLIC_URL)
    shared_site.sql("DELETE FROM checks WHERE id LIKE 'copy%'")

    shared_site.sql("UPDATE checks SET created_at = 0 WHERE user_id = :id", id=shared_site.user_id(logins, real))
    let_time_pass(shared_site, visitors[0].id, 3601)
    sweep_now(shared_site)
    refused(logins.get(f"/users/{made_up}"), 404, "user_not_found")
    assert ok(logins.get(f"/users/{real}/export"))["checks"] == []


def signed(party, key=KEY, algorithm="ES256", **changes):
    claims = party.parameters("ada", **{"iss": party.id, "aud": PUBLIC_URL, "exp": int(time.time()) + 60} | changes)
    return jwt.encode({"alg": algorithm, "kid": KEY.kid}, claims, key, [algorithm])


def test_a_signed_request_names_the_user_and_starts_one_check(party, server):
    request = signed(party)
    first, again = (party.authorize(request=request, login_hint="thief").headers["location"] for _ in range(2))
    assert first == again
    visitor = Visitor(server, first)
    visitor.give(ADA.typing())
    party.token(visitor, "ada")


def test_a_wrongly_signed_request_is_refused(party, hinting):
    unsigned = "eyJhbGciOiJub25lIn0." + signed(party).split(".")[1] + "."
    wrong = [
        *(unsigned, "x", "e30.e30.", "W10.W10.", signed(party, ECKey.generate_key("P-256"))),
        signed(party, OctKey.import_key(party.secret), "HS256"),
        *(signed(party, exp=exp) for exp in (None, 1, "x", int(time.time()) + 3600)),
        *(signed(party, aud=aud) for aud in (None, "https://other.example")),
        *(signed(party, **{name: [1]}) for name in ("login_hint", "email", "state", "acr_values", "code_challenge")),
        signed(party, client_id=hinting.id),
    ]
    for client, request in [*((party, one) for one in wrong), (hinting, signed(hinting))]:
        reply = client.authorize(request=request)
        assert reply.status_code == 400 or redirected_error(reply), request


def test_signing_keys_rotate_without_surprising_a_relying_party(party, server, replica):
    def published():
        return {key["kid"] for key in ok(replica.client(key=None).get("/oidc/jwks"))["keys"]}

    cached, first = published(), party.token(passed(party), "ada").header["kid"]
    with Client(server.url, ADMIN_KEY) as client:
        client.rotate_signing_keys()
        second = party.token(passed(party), "ada").header["kid"]
        assert first != second
        assert {first, second} <= cached & published()
        leaked = published()
        client.rotate_signing_keys(revoke=True)
    assert not leaked & published()


def test_clients_are_managed_over_the_api(server, logins):
    def register(http=server.http, **changes):
        return http.post("/v1/oidc/clients", json={"collection": logins.name, "redirect_uris": [CALLBACK]} | changes)

    for uri in ("http://site.example/", "https://*.site.example/", f"{CALLBACK}#a"):
        refused(register(redirect_uris=[uri]), 422, "invalid_request")
    for jwks in (KeySet([KEY]).as_dict(private=True), {"keys": [OctKey.generate_key().as_dict()]}, {"keys": [1]}, {}):
        refused(register(jwks=jwks), 422, "invalid_request")
    refused(register(collection=server.collection(VECTOR).name), 409, "not_configured")
    limited = ok(server.http.post("/v1/keys", json={"scopes": ["admin"], "collections": [logins.name]}))["key"]
    refused(register(server.client(limited)), 403, "forbidden")

    party = Party(server, logins)
    code = passed(party).returned["code"]
    with Client(server.url, ADMIN_KEY) as client:
        client.revoke_oidc_client(party.id)
        made = client.create_oidc_client(logins.name, [CALLBACK], name="new")
        *_, revoked, listed = client.list_oidc_clients()
    assert (revoked.client_id, listed.client_id, listed.revoked_at) == (party.id, made.client_id, None)
    assert revoked.revoked_at
    assert not listed.model_extra
    assert error_of(party.exchange(code), 401) == error_of(party.push("ada"), 401) == "invalid_client"
