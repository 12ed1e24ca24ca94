import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from ownhand.client import Client, InvalidCode
from tests.support.hosted import EITHER, LENIENT_FMR, PUBLIC_URL, RETURN_URL, Visitor, let_time_pass, sweep_now
from tests.support.people import PHRASE, TYPING, VECTOR, Person
from tests.support.server import ADMIN_KEY, ok, refused, wait_for
from tests.support.signatures import Signer

ADA, THIEF = Person("ada"), Person("thief")


@pytest.fixture(scope="module")
def logins(server):
    collection = server.collection(EITHER, lockout=None, target_fmr=LENIENT_FMR)
    collection.enrol("ada", ADA.typings())
    return collection


def create(collection, user="ada", **fields):
    return collection.post(f"/users/{user}/checks", {"return_url": RETURN_URL} | fields)


def visit(server, collection, user="ada", touch=False, **fields):
    return Visitor(server, ok(create(collection, user, **fields))["url"], touch=touch)


def read(collection, visitor, user="ada", **query):
    return collection.get(f"/users/{user}/checks/{visitor.id}", **query)


def verdict(collection, visitor, user="ada"):
    return ok(read(collection, visitor, user, code=visitor.returned["code"]))


def test_one_call_a_redirect_and_the_verdict_on_any_replica(server, replica, logins):
    with Client(server.url, ADMIN_KEY) as client:
        check = client.create_check(logins.name, "ada", RETURN_URL)
        assert check.url.startswith(f"{PUBLIC_URL}/check/")
        assert check.id not in check.url
        visitor = Visitor(replica, check.url)
        assert client.get_check(logins.name, "ada", check.id).status == "pending"
        view = visitor.give(ADA.typing(), via=server)
        assert view["location"] == f"{RETURN_URL}&code={visitor.returned['code']}"

        without_code = client.get_check(logins.name, "ada", check.id)
        assert (without_code.status, without_code.decision) == ("done", None)
        done = client.get_check(logins.name, "ada", check.id, code=visitor.returned["code"])
        assert done.accepted
        assert not done.model_extra
        assert [one["attempt_id"] for one in logins.attempts(reference=check.id)] == [done.attempt_id]
        with pytest.raises(InvalidCode):
            client.get_check(logins.name, "ada", check.id, code=visitor.returned["code"])
    assert visitor.do("open").items() >= {"step": "finished", "location": "https://site.example/"}.items()


def test_the_browser_cannot_tell_an_accept_from_a_reject(server, logins):
    visit(server, logins).do("consent")
    heard = []
    for person, decision in [(ADA, "accept"), (THIEF, "reject")]:
        visitor = visit(server, logins)
        visitor.give(person.typing())
        assert verdict(logins, visitor)["decision"] == decision
        heard.append(json.dumps(visitor.heard).replace(visitor.returned["code"], ""))
    assert heard[0] == heard[1]


def test_a_forwarded_link_gives_the_thief_nothing(server, logins):
    url = ok(create(logins))["url"]
    owner = Visitor(server, url)
    owner.give(ADA.typing())
    thief = Visitor(server, url)
    assert thief.view.items() >= {"step": "elsewhere", "location": "https://site.example/"}.items()
    assert "decision" not in ok(read(logins, thief))
    for guess in ("", "é", thief.id, url.rpartition("/")[2]):
        refused(read(logins, thief, code=guess), 403, "invalid_code")
    assert verdict(logins, owner)["decision"] == "accept"

    thief = visit(server, logins)
    owner = Visitor(server, thief.path)
    assert owner.do("sample", sample=ADA.typing())["step"] == "elsewhere"
    assert ok(read(logins, thief))["status"] == "pending"


def test_a_code_fits_only_its_own_check_and_user(server, logins):
    own, other = visit(server, logins, "thief"), visit(server, logins)
    own.do("skip"), other.do("skip")
    refused(read(logins, other, code=own.returned["code"]), 403, "invalid_code")
    refused(read(logins, own, code=own.returned["code"]), 404, "check_not_found")
    elsewhere = server.collection(TYPING)
    ok(create(elsewhere))
    refused(read(elsewhere, other, code=other.returned["code"]), 404, "check_not_found")
    assert verdict(logins, other).items() >= {"decision": "skipped", "attempt_id": None}.items()


def test_samples_and_codes_sent_at_once_count_once(server, replica, logins):
    visitor = visit(server, logins)
    visitor.do("consent")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda via: ok(visitor.send("sample", via, sample=THIEF.typing())), [server, replica] * 4))
        assert len(logins.attempts(reference=visitor.id)) == 1
        visitor.do("open")
        assert visitor.do("sample", sample=ADA.typing())["step"] == "leave"
        code, ways = visitor.returned["code"], [logins, logins.through(replica.http)] * 4
        replies = list(pool.map(lambda way: read(way, visitor, code=code), ways))
    assert [reply.json()["decision"] for reply in replies if reply.is_success] == ["reject"]


def test_a_slip_gets_two_more_tries(server, logins):
    visitor = visit(server, logins)
    assert [visitor.give(ADA.typing("other words"))["notice"] for _ in range(3)] == ["again", "again", None]
    assert verdict(logins, visitor)["decision"] == "retry"


def test_links_and_codes_expire_and_are_then_deleted(server, shared_site, logins):
    late, done = visit(server, logins), visit(server, logins)
    done.do("skip")
    for visitor in (late, done):
        let_time_pass(shared_site, visitor.id, 601)
    assert late.do("sample", sample=ADA.typing()).items() >= {"step": "expired", "location": RETURN_URL}.items()
    assert ok(read(logins, late))["status"] == "expired"
    refused(read(logins, done, code=done.returned["code"]), 403, "invalid_code")

    let_time_pass(shared_site, late.id, 3000)
    sweep_now(shared_site)
    assert late.do("open")["step"] == "unknown"
    refused(read(logins, late), 404, "check_not_found")
    assert ok(read(logins, done))["status"] == "done"


def test_nothing_is_recorded_before_consent_and_a_thiefs_consent_does_not_last(server, logins):
    visitor = visit(server, logins, "new")
    assert visitor.do("sample", sample=THIEF.typing())["step"] == "consent"
    assert logins.attempts(user="new") == []
    visitor.give(THIEF.typing())
    assert verdict(logins, visitor, "new")["decision"] == "enrolling"
    assert logins.state("new")["profiles"] == {}

    visitor = visit(server, logins, "new")
    assert visitor.view["step"] == "consent"
    visitor.give(Person("new").typing())
    assert logins.confirm("new", verdict(logins, visitor, "new")) == {"learned": True}
    assert visit(server, logins, "new").view["step"] == "sample"
    assert visit(server, logins, "new", touch=True).view["step"] == "consent"
    assert ok(logins.get("/users/new/export"))["consents"].keys() == {"typing"}


def test_consent_of_a_user_enrolled_elsewhere_lasts_only_once_they_pass(server, logins):
    logins.enrol("imported", (person := Person("imported")).typings())
    visit(server, logins, "imported").give(THIEF.typing())
    assert ok(logins.get("/users/imported/export"))["consents"] == {}
    visitor = visit(server, logins, "imported")
    assert visitor.view["step"] == "consent"
    visitor.give(person.typing())
    assert visit(server, logins, "imported").view["step"] == "sample"


def test_a_reset_ends_the_users_open_links(server, logins):
    visitor = visit(server, logins, "taken", purpose="enrol")
    visitor.give(THIEF.typing())
    ok(logins.post("/users/taken/reset"))
    assert visitor.give(THIEF.typing())["step"] == "unknown"
    assert logins.state("taken")["profiles"] == {}


def test_enrolment_needs_its_scope_and_shows_progress(server, logins):
    def with_scope(scope):
        return logins.through(server.client(ok(server.http.post("/v1/keys", json={"scopes": [scope]}))["key"]))

    refused(create(with_scope("verify"), "bea", purpose="enrol"), 403, "forbidden")
    refused(create(with_scope("enroll"), "bea"), 403, "forbidden")
    signer, visitor = Signer(1), visit(server, with_scope("enroll"), "bea", touch=True, purpose="enrol")
    assert visitor.give({"signature": [[{"x": 1, "y": 1, "t": 0}]]})["notice"] == "again"
    views = [visitor.give(sample) for sample in signer.samples(5)]
    assert [view["progress"] for view in views] == [[1, 5], [2, 5], [3, 5], [4, 5], None]
    assert verdict(logins, visitor, "bea")["decision"] == "enrolled"

    visitor = visit(server, logins, "bea", touch=True)
    visitor.give({"signature": signer.sign(9)})
    assert verdict(logins, visitor, "bea")["decision"] == "accept"


@pytest.mark.parametrize(
    ("inputs", "at_a_keyboard", "on_a_phone"),
    [
        (EITHER, ["phrase"], ["signature"]),
        (
            {"a": {"kind": "free_text"}, "b": {"kind": "signature"}},
            ["sentence", "signature"],
            ["sentence", "signature"],
        ),
        ({"a": {"kind": "keystroke", "optional": True}, "b": {"kind": "free_text"}}, ["sentence"], ["sentence"]),
    ],
)
def test_the_page_asks_for_what_suits_the_device(server, inputs, at_a_keyboard, on_a_phone):
    collection = server.collection(inputs)
    for touch, forms in [(False, at_a_keyboard), (True, on_a_phone)]:
        assert [one["form"] for one in visit(server, collection, touch=touch).view["prompts"]] == forms


def test_typing_on_a_phone_has_a_profile_of_its_own_unless_one_is_named(server):
    collection = server.collection(TYPING)
    for fields in ({}, {"profile": "tablet"}):
        visit(server, collection, touch=True, **fields).give(ADA.typing(PHRASE))
    assert [attempt["profile"] for attempt in collection.attempts()] == ["tablet", "touch"]


def test_bad_requests_are_refused_and_leave_the_check_usable(server, logins):
    for inputs in (VECTOR, {"password": {"kind": "keystroke"}}, TYPING | VECTOR):
        refused(create(server.collection(inputs)), 409, "not_configured")
    for url in [
        *("http://site.example/", "javascript:alert(1)", "//site.example", "/back", "https:site.example"),
        *("http://127.0.0.1.site.example/", "http://127.0.0.1@site.example/", "http://site.example\\@127.0.0.1/"),
        *("https://site.example/\r\nA: b", "https://site.example/?code=1", " https://site.example"),
    ]:
        assert refused(create(logins, return_url=url), 422, "invalid_request")["field"] == "return_url"
    for url in ("http://localhost:3000/", "http://[::1]/a#b", "https://bücher.example/ü"):
        ok(create(logins, return_url=url))

    visitor = visit(server, logins)
    visitor.do("consent")
    for sample in ({}, {"typing": "x"}, ADA.typing() | {"signature": []}):
        refused(visitor.send("sample", sample=sample), 422, "invalid_request")
        assert visitor.do("open")["step"] == "sample"
    refused(visitor.send("sample", sample={"typing": "x" * 2**20}), 413, "too_large")
    assert (
        "objects" in refused(visitor.send("sample", sample={"typing": [{}] * 50_000}), 422, "invalid_request")["detail"]
    )
    visitor.give(ADA.typing())
    assert verdict(logins, visitor)["decision"] == "accept"


def test_unfinished_bodies_hold_bounded_memory_and_small_ones_go_on(server, logins):
    visitor, address = visit(server, logins), (server.http.base_url.host, server.http.base_url.port)
    unfinished = f"POST {visitor.path} HTTP/1.1\r\nHost: x\r\nContent-Length: {2**20}\r\n\r\n".encode() + b" " * (
        2**20 - 1
    )

    def large_status():
        return visitor.send("open", sample={"typing": "x" * 900_000}).status_code

    with ExitStack() as stack:
        for _ in range(31):
            stack.enter_context(socket.create_connection(address)).sendall(unfinished)

        def is_refused_after_one_more():  # the limit falls on whichever body arrives last, so one try may not do
            stack.enter_context(socket.create_connection(address)).sendall(unfinished)
            return large_status() == 503

        wait_for(is_refused_after_one_more)
        assert visitor.give(ADA.typing())["step"] == "leave"
    wait_for(lambda: large_status() == 200)


def test_the_page_cannot_be_framed_cached_or_leak_its_link(server, logins):
    headers = visit(server, logins).page.headers
    assert "frame-ancestors 'none'" in headers["content-security-policy"]
    assert (headers["cache-control"], headers["referrer-policy"]) == ("no-store", "no-referrer")
    name, *attributes = headers["set-cookie"].lower().split("; ")
    assert name.startswith("__host-")
    assert {"secure", "httponly", "samesite=lax"} <= set(attributes)


def test_erasure_ends_a_users_checks_and_consent(server, shared_site, logins):
    visitor = visit(server, logins, "gone")
    visitor.do("consent")
    user_id = shared_site.user_id(logins, "gone")
    ok(logins.delete("/users/gone"))
    assert visitor.do("sample", sample=ADA.typing())["step"] == "unknown"
    assert shared_site.sql("SELECT * FROM consents WHERE user_id = :id", id=user_id) == []
    refused(logins.get("/users/gone"), 404, "user_not_found")
