import pickle
from datetime import UTC, datetime, timedelta, timezone
from types import MappingProxyType

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from ownhand import client as exported
from ownhand.api.problems import STATUS_OF
from ownhand.client import Client, InvalidRequest, Refused, UserNotFound
from ownhand.client.errors import class_of
from tests.support.people import SIZE, VECTOR, Person, enrol_crowd
from tests.support.server import ADMIN_KEY

ODD_IDS = [".", "..", "...", "%", "%2F", "%2e%2e", "a?b=c", "a#b", " ", " a b+c ", "a\\b", "export", "علي", "😀" * 255]


def known(result):
    """Check that the client has a type for every field that the service sent."""
    if isinstance(result, BaseModel):
        assert not result.model_extra
        known(dict(result))
    elif isinstance(result, dict | list):
        for part in result.values() if isinstance(result, dict) else result:
            known(part)
    return result


def test_there_is_a_method_for_every_operation_and_a_class_for_every_error(server):
    paths = server.http.get("/openapi.json").json()["paths"]
    operations = {operation["operationId"] for path in paths.values() for operation in path.values()}
    assert operations == {name for name in dir(Client) if not name.startswith("_")} - {"url", "close"}
    assert {code for code, status in STATUS_OF.items() if class_of(code, status).code != code} == {"method_not_allowed"}


def test_a_users_life(client, server):
    collection = server.collection(VECTOR)
    name, ada = collection.name, Person("ada")
    enrol_crowd(collection, 4)

    first = known(client.auto(name, "ada", ada.vector()))
    assert (first.decision, first.accepted, first.samples_needed) == ("enrolling", False, 3)
    assert known(client.confirm(name, "ada", first.attempt_id)).learned is True
    assert client.confirm(name, "ada", first.attempt_id).reason == "already_confirmed"
    assert known(client.enrol(name, "ada", iter(ada.vectors()))).status == "enrolled"

    genuine, stranger = known(client.score(name, "ada", [ada.vector(), Person("eve").vector()])).scores
    assert genuine > stranger
    rejected = known(client.verify(name, "ada", Person("eve").vector(), reference="a&b", target_fmr=1e-6))
    assert (rejected.accepted, rejected.reason, rejected.threshold) == (False, "mismatch", 6)
    assert known(client.get_user(name, "ada")).lockout.rejects == 1
    assert client.unlock_user(name, "ada").lockout.rejects == 0
    assert [one.attempt_id for one in known(list(client.list_attempts(name, reference="a&b")))] == [rejected.attempt_id]
    assert known(client.get_stats(name, target_fmr=0.5)).reasons == {"mismatch": 1}
    assert len(known(client.export_user(name, "ada")).profiles["default"]["observations"]["x"]) == 6

    client.enrol(name, "ada", ada.vectors(2), profile="phone & tablet")
    assert client.get_user(name, "ada", profile="phone & tablet").samples_needed == 1
    assert list(client.reset_user(name, "ada", profile="phone & tablet").profiles) == ["default"]
    assert client.erase_user(name, "ada") is None
    with pytest.raises(UserNotFound):
        client.erase_user(name, "ada")


def test_administration(client, connect, server, name):
    changed = known(client.put_collection(name, lockout={"after": 3}, retention={"idle_days": 7}, target_fmr=0.02))
    assert (changed.lockout["after"], changed.retention["idle_days"], changed.target_fmr) == (3, 7, 0.02)
    assert client.put_collection(name, changed.inputs, network=changed.network) == changed
    assert client.put_collection(name, lockout=None).lockout is None
    assert known(client.retrain(name)).queued == 0

    made = known(client.create_key(["admin"], name="one", collections=[name]))
    assert made.key not in repr(made) + str(made)
    assert [one.name for one in connect(server.url, made.key).list_collections()] == [name]
    client.revoke_key(made.id)
    assert next(one for one in known(list(client.list_keys())) if one.id == made.id).revoked_at
    assert known(next(iter(client.list_audit(page_size=1000)))).action == "key.revoke"
    assert client.healthz().status == client.readyz().status == "ok"
    assert "# TYPE" in client.metrics()

    client.auto(name, "ada", Person("ada").vector())
    with pytest.raises(exported.CollectionInUse):
        client.erase_collection(name)
    client.erase_collection(name, force=True)
    with pytest.raises(exported.CollectionNotFound):
        client.get_collection(name)


def test_odd_ids_reach_their_own_users_and_pages_join_up(client, name):
    for user in ODD_IDS:
        client.auto(name, user, Person(user).vector())
        assert client.get_user(name, user).user == user
    assert sorted(one.user for one in client.list_users(name, page_size=3)) == sorted(ODD_IDS)
    assert [one.user for one in client.list_users(name, prefix="..", page_size=1)] == ["..", "..."]
    client.erase_user(name, "..")
    assert client.get_collection(name).users == len(ODD_IDS) - 1


def test_any_legal_id_reaches_its_user(server, name):
    letters = st.sampled_from(".%?#&+; \\2Ff") | st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="/")

    @settings(max_examples=40)
    @given(st.text(letters, min_size=1, max_size=6))
    def check(user):
        attempt_id = client.auto(name, user, Person("ada").vector()).attempt_id
        latest = next(client.list_attempts(name, user=user))
        assert (latest.user, latest.attempt_id) == (user, attempt_id)

    with Client(server.url, ADMIN_KEY) as client:
        check()


def test_an_illegal_name_is_never_sent(connect, proxy, name):
    client = connect(proxy.url)
    for user in ["", "/", "ada/reset", "../..", "x" * 256, None, 7]:
        for field, call in {"user": client.erase_user, "collection": lambda c, u: client.get_user(u, c)}.items():
            with pytest.raises(InvalidRequest) as refused:
                call(name, user)
            assert refused.value.field == field
    with pytest.raises(InvalidRequest, match="attempt_id"):
        client.confirm(name, "ada", "")
    with pytest.raises(InvalidRequest, match="idempotency_key"):
        client.verify(name, "ada", {}, idempotency_key="a\nb")
    assert proxy.seen == []


def test_an_empty_filter_or_profile_never_means_all(client, name):
    client.enrol(name, "ada", Person("ada").vectors(1))
    with pytest.raises(InvalidRequest, match="profile"):
        client.reset_user(name, "ada", profile="")
    with pytest.raises(InvalidRequest, match="user"):
        list(client.list_attempts(name, user=""))
    for user in ["ada\n", "\0", "\ud800"]:
        with pytest.raises(InvalidRequest):
            client.erase_user(name, user)
    assert client.get_user(name, "ada").samples_needed == 2


def test_times_keep_their_zone(client, name):
    client.auto(name, "ada", Person("ada").vector())
    minute, east = timedelta(minutes=1), timezone(timedelta(hours=9))
    for now in datetime.now(), datetime.now(UTC), datetime.now(east):
        assert len(list(client.list_attempts(name, since=now - minute, until=now + minute))) == 1
        assert list(client.list_attempts(name, since=now + minute)) == []


def test_arrays_are_sent_as_the_lists_that_they_hold(client, name):
    rows = np.random.default_rng(0).normal(size=(2, SIZE)).astype(np.float32)
    client.enrol(name, "ada", [{"x": rows[0]}, MappingProxyType({"x": list(rows[1])})])
    assert client.export_user(name, "ada").profiles["default"]["observations"]["x"] == rows.tolist()
    rows[1, 5] = np.nan
    with pytest.raises(InvalidRequest) as refused:
        client.enrol(name, "ada", ({"x": row} for row in rows))
    assert refused.value.field == "samples[1].x[5]"
    with pytest.raises(InvalidRequest, match="can't hold a set"):
        client.verify(name, "ada", {"x": {1.0}})
    with pytest.raises(InvalidRequest, match=r"pass \[sample\]"):
        client.enrol(name, "ada", {"x": rows[0]})


def test_bytes_are_sent_as_base64(client, server, data_dir):
    name = server.collection({"finger": {"kind": "fingerprint"}}).name
    record = (data_dir / "fingerprint/fvc2002-db1/101_1.iso").read_bytes()
    enrolment = known(client.enrol(name, "ada", [{"finger": {"record": one}} for one in (record, b"not a print")]))
    assert (enrolment.samples_needed, [one.index for one in enrolment.skipped]) == (2, [1])


def test_no_judgement_passes_for_true(client, name):
    verdict = client.auto(name, "ada", Person("ada").vector())
    for judgement in verdict, *client.list_attempts(name):
        with pytest.raises(TypeError, match=r"if verdict\.accepted:"):
            bool(judgement)
    with pytest.raises(TypeError, match="learned"):
        bool(client.confirm(name, "ada", verdict.attempt_id))


def test_an_error_says_what_the_service_said(client, connect, server, name):
    with pytest.raises(UserNotFound) as refused:
        client.verify(name, "nobody", Person("ada").vector())
    error = pickle.loads(pickle.dumps(refused.value))
    assert isinstance(error, Refused)
    assert (error.code, error.status, str(error)) == ("user_not_found", 404, str(refused.value))
    assert error.request_id
    with pytest.raises(exported.Unauthorized):
        connect(server.url, "not-a-key").get_user(name, "ada")
    with pytest.raises(exported.NotFound, match="without /v1"):
        connect(f"{server.url}/v1").get_user(name, "ada")
    with pytest.raises(exported.TooLarge):
        client.verify(name, "ada", {"x": "0" * 17 * 2**20})
