import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.people import SIZE, TYPING, VECTOR, Person
from tests.support.server import ok, refused

JSON = {"Content-Type": "application/json"}
TELLTALE = "0.987654321"


def vector(first):
    return '{"x": [' + ", ".join([first, *[TELLTALE] * (SIZE - 1)]) + "]}"


@pytest.fixture(scope="module")
def faces(server):
    collection = server.collection(VECTOR)
    collection.enrol("ada", Person("ada").vectors())
    return collection


def assert_nothing_stored(faces):
    assert ok(faces.get())["users"] == 1
    assert faces.state("ada")["profiles"]["default"]["samples"] == 5
    assert faces.attempts() == []


@pytest.mark.parametrize(
    ("sample", "field"),
    [
        *(
            (vector(bad), ".x[0]")
            for bad in ("NaN", "Infinity", "-Infinity", "1e999", "9" * 400, '"1"', "null", "true")
        ),
        (f'{{"x": [{TELLTALE}]}}', ".x"),
        (vector("1, 2"), ".x"),
        (vector("1")[:-1] + ', "y": 1}', ".y"),
        ("{}", ".x"),
        (f"[{TELLTALE}]", ""),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_sample_is_named_and_never_echoed(faces, sample, field):
    for path, body, place in (
        ("/users/new/samples", f'{{"samples": [{vector("1")}, {sample}]}}', "samples[1]"),
        ("/users/ada/score", f'{{"samples": [{sample}]}}', "samples[0]"),
        ("/users/ada/verify", f'{{"sample": {sample}}}', "sample"),
        ("/users/new/auto", f'{{"sample": {sample}}}', "sample"),
    ):
        reply = faces.post(path, content=body, headers=JSON)
        assert refused(reply, 422, "invalid_request")["field"] == place + field
        assert TELLTALE not in reply.text
    assert_nothing_stored(faces)


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"null", b"[]", b"\xff\xfe", b"[" * 30_000, b'{"a":' * 5000, b'{"\\ud800": 1}', b'{"samples": []}'],
    ids=lambda body: repr(body[:12]),
)
def test_a_body_that_is_not_the_expected_json_is_a_422(server, faces, body):
    for path in ("/users/new/samples", "/users/ada/verify", "/users/ada/score"):
        refused(faces.post(path, content=body, headers=JSON), 422, "invalid_request")
    refused(server.http.put(faces.path, content=body, headers=JSON), 422, "invalid_request")
    refused(server.http.post("/v1/keys", content=body, headers=JSON), 422, "invalid_request")
    assert_nothing_stored(faces)


def test_the_wrong_content_type_says_what_to_do(faces):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = faces.post("/users/ada/verify", content=f'{{"sample": {vector("1")}}}', headers=form)
    assert "--json" in refused(reply, 422, "invalid_request")["detail"]


def test_a_huge_body_is_a_413_with_or_without_a_length(faces):
    megabyte = b" " * 2**20
    refused(faces.post("/users/new/samples", content=megabyte * 16 + b" ", headers=JSON), 413, "too_large")
    refused(faces.post("/users/ada/verify", content=iter([megabyte] * 17), headers=JSON), 413, "too_large")
    assert_nothing_stored(faces)


@pytest.mark.parametrize("user", ["a%2Fb", "ada%2fexport", "a%00", "a%0A", "%FF", "a%7F", "x" * 256])
def test_an_illegal_user_id_reaches_nobody(faces, user):
    refused(faces.get(f"/users/{user}"), 422, "invalid_request")
    refused(
        faces.post(f"/users/{user}/auto", content=f'{{"sample": {vector("1")}}}', headers=JSON), 422, "invalid_request"
    )
    assert_nothing_stored(faces)


def test_an_unknown_parameter_is_refused_rather_than_ignored(faces):
    assert refused(faces.post("/users/ada/reset?profil=phone"), 422, "invalid_request")["field"] == "profil"
    refused(faces.post("/users/ada/reset?profile="), 422, "invalid_request")
    refused(faces.delete("/users/ada", profile="phone"), 422, "invalid_request")
    refused(faces.post("/users/ada/verify?target_fmr=0.0001", Person("ada").vector()), 422, "invalid_request")
    assert_nothing_stored(faces)


def test_unknown_paths_and_methods_are_problem_documents(faces):
    refused(faces.delete("/users/"), 404, "not_found")
    reply = faces.get("/users/ada/verify")
    refused(reply, 405, "method_not_allowed")
    assert reply.headers["allow"] == "POST"


@pytest.fixture(scope="module")
def mixed(server):
    collection, ada = server.collection(TYPING | VECTOR, lockout=None), Person("ada")
    collection.enrol("ada", ada.typings() + ada.vectors())
    return collection


finite = st.floats(allow_nan=False, allow_infinity=False)
events = st.fixed_dictionaries({"down": finite}, optional={"up": finite | st.none(), "key": st.text(max_size=3)})


@settings(max_examples=60)
@given(typing=st.none() | st.lists(events, max_size=14), x=st.lists(finite, min_size=SIZE, max_size=SIZE))
def test_any_finite_sample_gets_a_judgement_and_no_accept(mixed, typing, x):
    sample = {"typing": Person("eve").typing()["typing"] if typing is None else typing, "x": x}
    reply = mixed.post("/users/ada/verify", content=json.dumps({"sample": sample}), headers=JSON)
    assert ok(reply)["decision"] in ("reject", "retry")
