import pytest

from tests.support.people import VECTOR, Person
from tests.support.server import ok, refused

PASSWORD = {"typing": {"kind": "keystroke"}}
FORM = {"name": {"kind": "keystroke", "optional": True}} | PASSWORD
SCRIPT = [{"down": 100 * key, "up": 100 * key + 50} for key in range(12)]


class Typist:
    def __init__(self, name):
        self._name, self._password = Person(f"{name}'s name"), Person(name)

    def name(self, text="ada lovelace"):
        return {"name": self._name.typing(text, keys=False)["typing"]}

    def password(self):
        return self._password.typing(keys=False)

    def both(self):
        return self.name() | self.password()


@pytest.fixture
def ada():
    return Typist("ada")


@pytest.fixture
def form(server, ada):
    collection = server.collection(FORM, lockout=None)
    collection.enrol("ada", [ada.both() for _ in range(10)])
    return collection


def test_a_sample_is_judged_on_the_inputs_that_it_has(form, ada):
    password, eve = ada.password(), Typist("eve")
    unusable = [{}, {"name": []}, ada.name("ada"), ada.name("another length")]
    alone, *others = form.scores("ada", [password | name for name in unusable])
    assert others == pytest.approx([alone] * 3, abs=1e-5)
    assert form.scores("ada", [password | ada.name()])[0] > alone
    assert [form.verify("ada", ada.password() | name)["decision"] for name in unusable] == ["accept"] * 4
    for sample in (eve.both(), eve.password(), eve.password() | ada.name()):
        assert form.verify("ada", sample)["reason"] == "mismatch"


def test_a_required_input_is_still_required(form, ada):
    assert (
        refused(form.post("/users/ada/verify", {"sample": ada.name()}), 422, "invalid_request")["field"]
        == "sample.typing"
    )
    assert form.verify("ada", ada.name() | {"typing": []})["reason"] == "no_timing"


def test_a_replay_or_a_script_in_an_optional_input_rejects(form, ada):
    name = ada.name()
    assert form.verify("ada", name | ada.password())["decision"] == "accept"
    assert form.verify("ada", name | ada.password())["reason"] == "replay"
    assert form.verify("ada", {"name": SCRIPT} | ada.password())["reason"] == "automated"


def test_an_optional_input_counts_from_when_it_has_enough_samples(server, ada):
    form = server.collection(FORM)
    reply = form.enrol("ada", [ada.password() | {"name": []} for _ in range(5)] + [ada.both() for _ in range(4)])
    assert (reply["status"], reply["skipped"]) == ("enrolled", [])
    assert form.state("ada")["profiles"]["default"]["inputs"]["name"] == {"samples": 4, "samples_needed": 1}
    password = ada.password()
    probes = [password, password | ada.name()]
    assert len(set(form.scores("ada", probes))) == 1
    form.confirm("ada", form.auto("ada", ada.both()))
    assert len(set(form.scores("ada", probes))) == 2


def test_an_optional_input_can_be_added_to_a_collection_with_users(server, ada):
    form = server.collection(PASSWORD)
    form.enrol("ada", [ada.password() for _ in range(10)])
    refused(form.put(inputs=PASSWORD | VECTOR), 409, "collection_in_use")
    ok(form.put(inputs=FORM))
    assert form.verify("ada", ada.both())["decision"] == "accept"
    refused(form.put(inputs=PASSWORD), 409, "collection_in_use")
    assert ok(form.put(inputs={"name": {"kind": "keystroke"}} | PASSWORD))["inputs"]["name"]["optional"]


def test_one_input_can_be_forgotten(form, ada):
    refused(form.post("/users/ada/reset?input=nme"), 422, "invalid_request")
    state = ok(form.post("/users/ada/reset?input=name"))
    assert (state["status"], state["profiles"]["default"]["inputs"]["name"]["samples"]) == ("enrolled", 0)
    assert ok(form.get("/users/ada/export"))["profiles"]["default"]["observations"].keys() == {"typing"}
    assert form.verify("ada", ada.password() | Typist("eve").name())["decision"] == "accept"
    assert form.enrol("ada", [Typist("ada").name()])["duplicates"] == []
    assert ok(form.post("/users/ada/reset?input=typing"))["status"] == "enrolling"


def test_inputs_that_are_all_optional_are_alternatives(server, ada):
    either = server.collection({name: spec | {"optional": True} for name, spec in (PASSWORD | VECTOR).items()})
    assert either.enrol("ada", Person("ada").vectors())["status"] == "enrolled"
    refused(either.post("/users/ada/verify", {"sample": {}}), 422, "invalid_request")
    refused(either.post("/users/ada/verify", {"sample": ada.password()}), 409, "not_enrolled")
    assert either.verify("ada", {"typing": []})["reason"] == "no_timing"
    for needed in (5, 4, 3, 2, 1):
        verdict = either.auto("ada", ada.password())
        assert (verdict["decision"], verdict["samples_needed"]) == ("enrolling", needed)
        either.confirm("ada", verdict)
    assert either.auto("ada", Typist("eve").password())["reason"] == "mismatch"


def test_forgetting_an_optional_input_leaves_the_others_enrolled(form, ada):
    form.confirm("ada", form.auto("ada", ada.both(), profile="borrower"))
    ok(form.put(inputs=FORM | {"typing": PASSWORD["typing"] | {"min_samples": 50}}))
    profiles = ok(form.post("/users/ada/reset?input=name"))["profiles"]
    assert [(one["status"], one["inputs"]["name"]["samples_needed"]) for one in profiles.values()] == [
        ("enrolled", 5)
    ] * 2


def test_lowering_an_optional_inputs_minimum_makes_it_count(server, ada):
    form = server.collection(FORM)
    form.enrol("ada", [ada.password() for _ in range(5)] + [ada.both() for _ in range(3)])
    ok(form.put(inputs=FORM | {"name": FORM["name"] | {"min_samples": 3}}))
    password = ada.password()
    assert len(set(form.scores("ada", [password, password | ada.name()]))) == 2
