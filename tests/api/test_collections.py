import pytest

from tests.support.people import TYPING, VECTOR, Person
from tests.support.server import Collection, ok, refused


def test_defaults_suit_the_inputs(server):
    typing, mixed = (ok(server.collection(inputs).get()) for inputs in (TYPING, TYPING | VECTOR))
    assert (typing["target_fmr"], mixed["target_fmr"]) == (0.01, 0.001)
    assert {name: kind["min_samples"] for name, kind in mixed["inputs"].items()} == {"typing": 5, "x": 3}
    assert typing["lockout"] == {"after": 5, "wait_seconds": 30, "disable_after": 10}
    assert typing["retention"] == {"attempt_days": 90, "idle_days": None}
    assert (typing["users"], typing["templates_pending"], typing["network"]["rule"]) == (0, 0, "backpropagation")


def test_an_omitted_field_keeps_its_value_at_any_depth(server):
    faces = server.collection(
        {"x": VECTOR["x"] | {"min_samples": 1}},
        target_fmr=0.05,
        network={"hidden": [4]},
        lockout={"after": 3},
        retention={"idle_days": 7},
    )
    before = ok(faces.get())
    assert ok(faces.put(inputs=VECTOR)) == before
    after = ok(faces.put(network={"seed": 9}, lockout={"wait_seconds": 5}, retention={"attempt_days": None}))
    assert after["network"] == before["network"] | {"seed": 9}
    assert after["lockout"] == {"after": 3, "wait_seconds": 5, "disable_after": 10}
    assert after["retention"] == {"attempt_days": None, "idle_days": 7}
    assert ok(faces.put(lockout=None))["lockout"] is None
    assert ok(faces.put(target_fmr=0.1))["lockout"] is None
    assert ok(faces.put(lockout={"after": 20}))["lockout"]["disable_after"] == 40


def test_what_is_measured_cannot_change_under_users(server):
    faces = server.collection(TYPING)
    ok(faces.put(inputs=VECTOR))
    faces.enrol("ada", Person("ada").vectors())
    for inputs in (TYPING, {"x": {"kind": "vector", "size": 5}}, {"y": VECTOR["x"]}):
        refused(faces.put(inputs=inputs), 409, "collection_in_use")
    assert ok(faces.put(inputs={"x": VECTOR["x"] | {"min_samples": 9}}))["inputs"]["x"]["min_samples"] == 9
    assert faces.state("ada")["status"] == "enrolled"


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"inputs": None}, "inputs", "required"),
        ({"inputs": {}}, "inputs", "at least 1"),
        ({"inputs": {"x": {"kind": "iris"}}}, "inputs.x", "'vector'"),
        ({"inputs": {"x": {"kind": "vector", "size": 4097}}}, "inputs.x.vector.size", "4096"),
        ({"target_fmr": 0}, "target_fmr", "greater"),
        ({"colour": "red"}, "colour", "not a known field"),
        ({"lockout": {"after": 101}}, "lockout.after", "100"),
        ({"lockout": {"after": 6, "disable_after": 5}}, "lockout.disable_after", "at least"),
        ({"network": {"activation": "step"}}, "network", "can't learn through step"),
        ({"network": {"rule": "perceptron", "hidden": [4]}}, "network", "hidden"),
        ({"network": {"learning_rate": 1.5}}, "network.learning_rate", "1"),
        ({"network": {"hidden": [1024] * 2, "max_steps": 100_000}}, "network", "too long"),
    ],
)
def test_a_bad_definition_names_its_field_and_makes_nothing(server, fields, field, words):
    wanted = Collection(server.http, "never-made")
    problem = refused(wanted.put(**{"inputs": VECTOR} | fields), 422, "invalid_request")
    assert problem["field"] == field
    assert words in problem["detail"]
    refused(wanted.get(), 404, "collection_not_found")


def test_deleting_a_collection_with_users_needs_force(server):
    ok(server.collection(VECTOR).delete())
    faces, ada = server.collection(VECTOR), Person("ada")
    faces.enrol("ada", ada.vectors())
    faces.verify("ada", ada.vector())
    refused(faces.delete(), 409, "collection_in_use")
    ok(faces.delete(force="true"))
    refused(faces.get(), 404, "collection_not_found")
    assert ok(faces.put(inputs=VECTOR))["users"] == 0
    refused(faces.get("/users/ada"), 404, "user_not_found")
    assert faces.attempts() == []
