from datetime import UTC, datetime

from tests.support.people import VECTOR, Person
from tests.support.server import ok, refused


def every(get, **query):
    items = []
    while True:
        page = ok(get(limit=2, **query))
        assert len(page["items"]) <= 2
        items += page["items"]
        if page["next_cursor"] is None:
            return items
        query["cursor"] = page["next_cursor"]


def test_collections_are_paged_by_name(server):
    made = {server.collection(VECTOR).name for _ in range(3)}
    names = [one["name"] for one in every(lambda **query: server.http.get("/v1/collections", params=query))]
    assert names == sorted(set(names))
    assert made <= set(names)


def test_users_are_paged_in_the_same_order_on_any_database(server):
    faces, names = server.collection(VECTOR), ["B", "a", "a_1", "a%", "ab", "z", "é"]
    for name in names:
        faces.enrol(name, [Person(name).vector()])

    def listed(**query):
        return [user["user"] for user in every(lambda **query: faces.get("/users", **query), **query)]

    assert listed() == sorted(names)
    assert listed(prefix="a") == ["a", "a%", "a_1", "ab"]
    assert listed(prefix="a%") == ["a%"]
    assert ok(faces.get())["users"] == 7
    assert refused(faces.get("/users", cursor="!"), 422, "invalid_request")["field"] == "cursor"


def test_attempts_come_newest_first_and_can_be_filtered(server):
    faces, ada, bob = server.collection(VECTOR), Person("ada"), Person("bob")
    faces.enrol("ada", ada.vectors())
    faces.enrol("bob", bob.vectors())
    early = [faces.verify("ada", ada.vector(), reference="r1"), faces.verify("ada", bob.vector())]
    middle = datetime.now(UTC)
    late = [faces.verify("bob", bob.vector()) for _ in range(3)]
    ids = [verdict["attempt_id"] for verdict in early + late]

    def listed(**query):
        return [one["attempt_id"] for one in every(lambda **query: faces.get("/attempts", **query), **query)][::-1]

    assert listed() == ids
    assert listed(user="ada") == listed(until=middle.isoformat()) == ids[:2]
    assert listed(since=middle.timestamp()) == ids[2:]
    assert listed(decision="reject") == listed(reason="mismatch", user="ada") == ids[1:2]
    assert listed(reference="r1") == ids[:1]
    (record,) = faces.attempts(reference="r1")
    assert {name: record[name] for name in early[0] if name != "retryable"}.items() <= early[0].items()


def test_an_export_holds_the_observations_the_weights_and_the_attempts(server):
    faces, ada = server.collection(VECTOR), Person("ada")
    samples = ada.vectors()
    faces.enrol("ada", samples)
    faces.enrol("ada", [ada.vector()], profile="phone")
    attempt_id = faces.verify("ada", ada.vector())["attempt_id"]
    export = ok(faces.get("/users/ada/export"))
    default = export["profiles"]["default"]
    assert [round(number, 5) for number in default["observations"]["x"][0]] == samples[0]["x"]
    assert len(default["template"]["layers"][0]["weights"]) == export["state"]["profiles"]["default"]["shape"][0]
    assert export["profiles"]["phone"]["template"] is None
    assert [one["attempt_id"] for one in export["attempts"]] == list(export["attempt_observations"]) == [attempt_id]
