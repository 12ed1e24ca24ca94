"""Verifies that arrive together share their work, and each gets the answer that it would get alone."""

import asyncio
import itertools
import json
import threading

import pytest

from ownhand.service.errors import Refusal
from ownhand.service.names import Address
from ownhand.service.runtime.runtime import Runtime
from ownhand.service.runtime.startup import open_store
from ownhand.service.verification.verify import verify
from ownhand.storage.errors import Damaged
from ownhand.storage.sqlite import prefetch
from tests.support.people import TYPING, VECTOR, Person, enrol_crowd
from tests.support.server import ok


def verify_together(site, calls):
    """Each call is a collection, a user and a sample. Give the verdicts or errors, and the names of the threads."""

    async def run():
        runtime = Runtime(open_store(site.as_settings()))
        try:
            return await asyncio.gather(
                *(
                    verify(runtime, Address(name, user), json.dumps({"sample": sample}).encode(), None, auto=False)
                    for name, user, sample in calls
                ),
                return_exceptions=True,
            ), {thread.name.partition("_")[0] for thread in threading.enumerate()}
        finally:
            await runtime.driver.close()
            runtime.store.database.close()

    return asyncio.run(run())


@pytest.fixture(scope="module")
def crowd(server):
    login = server.collection(TYPING, lockout=None)
    people = enrol_crowd(login, 5, typing=True)
    ok(login.post("/retrain"))
    login.settle()
    return login, people


def test_each_sample_is_scored_on_its_own_users_template(shared_site, server, crowd):
    (login, people), faces, ada = crowd, server.collection(VECTOR), Person("ada")
    faces.enrol("ada", ada.vectors())
    calls = [(login, user.name, typist.typing()) for user in people for typist in (user, people[0], Person("thief"))]
    calls[1][2]["typing"][3]["up"] = None
    calls.insert(4, (faces, "ada", ada.vector()))
    alone = [collection.scores(user, [sample])[0] for collection, user, sample in calls]
    verdicts, _ = verify_together(shared_site, [(collection.name, *rest) for collection, *rest in calls])
    assert [verdict["score"] for verdict in verdicts] == pytest.approx(alone, abs=1e-4)
    assert {verdict["decision"] for verdict in verdicts} == {"accept", "reject"}


def test_one_calls_fault_touches_no_other(shared_site, server):
    login = server.collection({"typing": {"kind": "keystroke"}})
    ada, bob, damaged = enrol_crowd(login, 3, typing=True)
    shared_site.sql(
        "UPDATE parts SET sealed = :junk WHERE part = 'template' AND user_id = :user",
        junk=b"junk",
        user=shared_site.user_id(login, damaged.name),
    )
    for extra in ([], [(login.name, damaged.name, damaged.typing())]):
        sample = ada.typing()
        calls = [
            (login.name, ada.name, sample),
            (login.name, ada.name, sample),
            (login.name, bob.name, bob.typing("shorter")),
            (login.name, bob.name, {"typing": []}),
            (login.name, bob.name, {"other": []}),
            (login.name, "nobody", sample),
            ("nowhere", ada.name, sample),
            (login.name, bob.name, bob.typing()),
        ]
        outcomes, _ = verify_together(shared_site, calls + extra)
        assert [
            one.code if isinstance(one, Refusal) else type(one) if isinstance(one, Exception) else one["reason"]
            for one in outcomes
        ] == [
            *(None, "replay", "wrong_text", "no_timing", "invalid_request", "user_not_found", "collection_not_found"),
            *(None, *[Damaged] * len(extra)),
        ]


def test_verifies_go_on_while_the_file_is_read_from_the_disk(shared_site, database, crowd, monkeypatch):
    login, people = crowd
    monkeypatch.setattr(prefetch, "_blocks_read", itertools.count().__next__)  # a test's folder may be in memory
    verdicts, threads = verify_together(shared_site, [(login.name, one.name, one.typing()) for one in people])
    assert [verdict["decision"] for verdict in verdicts] == ["accept"] * len(people)
    assert ("prefetch" in threads) == (database == "sqlite")
