from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.support.people import TYPING, VECTOR, Person, enrol_crowd
from tests.support.server import OWNHAND, ok, refused, wait_for


def at_once(calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(lambda call: call(), calls))


def pair(server, replica, inputs, **settings):
    here = server.collection(inputs, **settings)
    return here, here.through(replica.http)


def test_what_one_replica_answered_holds_on_the_other(server, replica):
    (here, there), ada = pair(server, replica, VECTOR), Person("ada")
    here.enrol("ada", ada.vectors())
    assert there.verify("ada", ada.vector())["threshold"] == 3
    ok(here.put(target_fmr=0.1))
    assert there.verify("ada", ada.vector())["threshold"] == 1
    here.enrol("ada", ada.vectors(1))
    assert there.verify("ada", ada.vector())["template_version"] == 2

    key = ok(server.http.post("/v1/keys", json={"scopes": ["verify"]}))
    with replica.client(key["key"]) as http:
        assert here.through(http).verify("ada", ada.vector())["decision"] == "accept"
        ok(server.http.delete(f"/v1/keys/{key['id']}"))
        refused(here.through(http).post("/users/ada/verify", {"sample": ada.vector()}), 401, "unauthorized")
    ok(here.delete("/users/ada"))
    refused(there.post("/users/ada/verify", {"sample": ada.vector()}), 404, "user_not_found")


def test_of_40_parallel_wrong_attempts_five_are_judged(server, replica):
    both = pair(server, replica, VECTOR)
    both[0].enrol("ada", Person("ada").vectors())
    verdicts = at_once([lambda n=n: both[n % 2].verify("ada", Person(f"eve-{n}").vector()) for n in range(40)])
    assert Counter(verdict["reason"] for verdict in verdicts) == {"mismatch": 5, "locked": 35}
    assert sum(verdict["score"] is not None for verdict in verdicts) == 5
    assert len(both[1].attempts()) == 40


def test_one_idempotency_key_sent_everywhere_at_once_counts_once(server, replica):
    both, ada = pair(server, replica, TYPING), Person("ada")
    both[0].enrol("ada", ada.typings())
    body, headers = {"sample": ada.typing()}, {"Idempotency-Key": "k"}
    replies = at_once([lambda n=n: ok(both[n % 2].post("/users/ada/verify", body, headers=headers)) for n in range(12)])
    assert replies == [replies[0]] * 12
    assert [one["decision"] for one in both[0].attempts()] == ["accept"]


def test_one_sample_sent_everywhere_at_once_is_accepted_once(server, replica):
    both, ada = pair(server, replica, TYPING, lockout=None), Person("ada")
    both[0].enrol("ada", ada.typings())
    sample = ada.typing()
    verdicts = at_once([lambda n=n: both[n % 2].verify("ada", sample) for n in range(12)])
    assert Counter(verdict["reason"] for verdict in verdicts) == {None: 1, "replay": 11}


def test_concurrent_enrolments_of_one_user_lose_no_sample(server, replica):
    both, samples = pair(server, replica, VECTOR), Person("ada").vectors(16)
    at_once([lambda n=n: both[n % 2].enrol("ada", [samples[n]]) for n in range(16)])
    held = ok(both[0].get("/users/ada/export"))["profiles"]["default"]["observations"]["x"]
    assert sorted(round(row[0], 5) for row in held) == sorted(sample["x"][0] for sample in samples)
    assert both[1].state("ada")["template_version"] == 14
    assert ok(both[1].get())["users"] == 1


def test_a_confirm_sent_everywhere_at_once_works_once(server, replica):
    both = pair(server, replica, VECTOR)
    verdict = both[0].auto("ada", Person("ada").vector())
    replies = at_once([lambda n=n: both[n % 2].confirm("ada", verdict) for n in range(6)])
    assert Counter(reply.get("reason") for reply in replies) == {None: 1, "already_confirmed": 5}


def test_retraining_neither_revives_an_erased_user_nor_overwrites_a_newer_template(server, replica, shared_site):
    here, there = pair(server, replica, VECTOR)
    erased, reset, renewed = enrol_crowd(here, 3)
    here.settle()
    ok(here.put(network={"max_steps": 15_000, "hidden": [48]}))

    def start_training(person):
        user_id = shared_site.user_id(here, person.name)
        shared_site.sql("UPDATE profiles SET priority = 0, due_at = 1, ticket = 1 WHERE user_id = :id", id=user_id)
        wait_for(lambda: not shared_site.sql("SELECT 1 FROM profiles WHERE due_at = 1 AND user_id = :id", id=user_id))

    start_training(erased)
    ok(there.delete(f"/users/{erased.name}"))
    start_training(reset)
    ok(there.post(f"/users/{reset.name}/reset"))
    start_training(renewed)
    ok(there.put(network={"max_steps": 50, "hidden": [5]}))
    there.enrol(renewed.name, renewed.vectors())
    wait_for(lambda: not any(worker.cpu_percent(0.1) for one in (server, replica) for worker in one.workers()))
    here.settle()
    refused(here.get(f"/users/{erased.name}"), 404, "user_not_found")
    assert here.state(reset.name)["profiles"] == {}
    profile = here.state(renewed.name)["profiles"]["default"]
    assert (profile["shape"][1:], profile["samples"]) == ([5, 1], 10)


def test_erasing_a_collection_under_load_always_succeeds(server, replica):
    for _ in range(5):
        here, there = pair(server, replica, VECTOR, lockout=None)
        crowd = [Person(f"user-{number}") for number in range(12)]
        for person in crowd:
            here.auto(person.name, person.vector())

        def keep_calling(person, there=there):
            for _ in range(2000):
                if not there.post(f"/users/{person.name}/auto", {"sample": person.vector()}).is_success:
                    return

        at_once(
            [
                *(lambda person=person: keep_calling(person) for person in crowd),
                lambda here=here: ok(here.delete(force="true")),
            ]
        )


def test_replicas_that_start_together_migrate_once_and_make_one_key(site):
    servers = [site.serve(wait=False, OWNHAND_ADMIN_KEY=None) for _ in range(3)]
    assert sum("KEY=" in server.wait_until_ready().output for server in servers) == 1
    assert len(site.sql("SELECT * FROM alembic_version")) == len(site.sql("SELECT * FROM master_keys")) == 1


def test_several_workers_are_one_service_with_one_set_of_metrics(site):
    server = site.serve("--workers", "2", command=OWNHAND)
    faces = server.collection(VECTOR, name="faces")
    faces.enrol("ada", Person("ada").vectors())
    verdicts = at_once([lambda n=n: faces.verify("ada", Person(f"eve-{n}").vector()) for n in range(30)])
    assert Counter(verdict["reason"] for verdict in verdicts) == {"mismatch": 5, "locked": 25}
    assert (
        'decisions_total{collection="faces",decision="reject",reason="locked"} 25.0' in server.http.get("/metrics").text
    )
    server.stop()
    assert server.process.returncode == 0
