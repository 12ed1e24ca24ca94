"""Store what this release writes, for later ones to open: `python -m tests.compatibility.make_fixture VERSION`.

Run it for a release that changes the schema or a format. Never change the folder of a version that was released.
Its people are simulated, and its keys guard nothing.
"""

import gzip
import json
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from pydantic import TypeAdapter

from ownhand.inputs.kinds import AnyInput
from ownhand.matching.template import template_format
from ownhand.storage.encryption import labels
from ownhand.storage.encryption.cipher import Owner, new_master_key
from ownhand.storage.rows import profiles
from ownhand.storage.store import Store
from tests.support.hosted import EITHER, PUBLIC_URL, RETURN_URL, Visitor
from tests.support.people import TYPING, VECTOR, Person
from tests.support.prints import Finger
from tests.support.releases import field_of
from tests.support.server import Collection, Site, ok
from tests.support.signatures import Signer

SENTENCES = ("the quick brown fox jumps over the lazy dog", "pack my box with five dozen liquor jugs")


def embedding(person):
    numbers = person.vector()["x"] + person.vector()["x"][::-1] + person.vector()["x"][5:21]
    length = sum(number**2 for number in numbers) ** 0.5
    return {"x": [round(number / length, 5) for number in numbers]}


def tapped(person):
    """Where the finger lands follows from the person's vector, so that it varies as that does."""
    events, offsets = person.typing()["typing"], person.vector()["x"]
    return {"typing": [event | {"x": 9 * offsets[at], "y": 9 * offsets[-1 - at]} for at, event in enumerate(events)]}


# By collection: its inputs, and how person number `who` makes sample number `take`.
COLLECTIONS = {
    "vector": (VECTOR, lambda person, who, take: person.vector()),
    "embedding": ({"x": {"kind": "vector", "size": 64}}, lambda person, who, take: embedding(person)),
    "phrase": (TYPING, lambda person, who, take: person.typing()),
    "password": ({"typing": {"kind": "keystroke"}}, lambda person, who, take: person.typing("a secret", keys=False)),
    "text": ({"typing": {"kind": "free_text"}}, lambda person, who, take: person.typing(SENTENCES[take % 2])),
    "fused": (
        TYPING | {"finger": {"kind": "fingerprint"}},
        lambda person, who, take: person.typing() | {"finger": Finger(who).record(take)},
    ),
    "touch": (TYPING, lambda person, who, take: tapped(person)),
    "either": (EITHER, lambda person, who, take: person.typing() | {"signature": Signer(who).sign(take, hertz=60)}),
}


def fill(server, name, inputs, make):
    collection = server.collection(inputs, name=name, retention={"attempt_days": None})
    people = [Person(user) for user in ("ada", "bob", "erased")]
    for who, person in enumerate(people):
        collection.enrol(person.name, [make(person, who, take) for take in range(6)])
    ok(collection.delete("/users/erased"))
    collection.settle()
    attempted = make(people[0], 0, 6)
    collection.verify("ada", attempted, reference="kept")
    probes = [make(person, who, 7) for who, person in enumerate(people)]
    return collection, {
        "inputs": inputs,
        "attempted": attempted,
        "probes": probes,
        "template_format": template_format(TypeAdapter(dict[str, AnyInput]).validate_python(inputs)),
        "scores": collection.scores("ada", probes),
    }


def fill_the_rest(site, server):
    """Store one of everything else. Give, by path, some fields of what a later release must answer."""
    bob, thief = Person("bob"), Person("thief")
    password, phrase = Collection(server.http, "password"), Collection(server.http, "phrase")
    new_text = password.verify("bob", bob.typing("another secret", keys=False))
    ok(password.post(f"/users/bob/attempts/{new_text['attempt_id']}/confirm"))
    ok(phrase.post("/users/bob/watch", {"session": "taken over", "samples": thief.typings(5)}))
    site.sql("UPDATE watches SET expires_at = 1e12")
    phrase.enrol("bob", thief.typings(), profile="forgotten")
    ok(phrase.post("/users/bob/reset", {"profile": "forgotten"}))
    Visitor(server, ok(phrase.post("/users/bob/checks", {"return_url": RETURN_URL}))["url"])
    site.sql("INSERT INTO consents VALUES (:user, 'typing', 1e9)", user=site.user_id(phrase, "bob"))
    ok(server.http.post("/v1/oidc/clients", json={"collection": "phrase", "redirect_uris": [RETURN_URL]}))
    ok(server.http.get("/oidc/jwks"))
    for collection in (password, phrase):
        collection.settle()
    ok(server.http.put("/v1/webhook", json={"url": "https://webhook.invalid/"}))
    fields = {
        f"{password.path}/users/bob/export": ["profiles.default.observations", "profiles.default.new_texts"],
        f"{phrase.path}/users/bob/export": ["watched_sessions", "consents", "recent_traces"],
        "/v1/oidc/clients": ["items"],
        "/v1/webhook": ["url"],
    }
    answers = {path: {name: field_of(ok(server.http.get(path)), name) for name in fields[path]} for path in fields}
    assert all(value for answer in answers.values() for value in answer.values()), answers
    return answers


def template_of(site, collection):
    store, user_id = Store(site.as_settings()), site.user_id(collection, "ada")
    ((collection_id,),) = site.sql("SELECT collection_id FROM users WHERE id = :id", id=user_id)
    with store.database.read() as session:
        sealed = profiles.read_part(session, user_id, "default", "template")
    store.database.close()
    return store.ring.cipher(Owner(collection_id, user_id, "ada")).open(labels.of_part("template", "default"), sealed)


def main():
    folder = Path(__file__).parent / sys.argv[1]
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch, closing(Site(scratch)) as site:
        site.settings["OWNHAND_MASTER_KEYS"] = new_master_key()
        server = site.serve(OWNHAND_PUBLIC_URL=PUBLIC_URL)
        expected = {
            "master_key": site.settings["OWNHAND_MASTER_KEYS"],
            "api_key": ok(server.http.post("/v1/keys", json={"scopes": ["admin"]}))["key"],
            "collections": {},
        }
        for name, (inputs, make) in COLLECTIONS.items():
            collection, expected["collections"][name] = fill(server, name, inputs, make)
            (folder / f"{name}.template").write_bytes(template_of(site, collection))
        expected["answers"] = fill_the_rest(site, server)
        for name, stored in expected["collections"].items():
            stored["attempts"] = Collection(server.http, name).attempts()
        server.stop()
        site.run("backup", folder / "backup").check_returncode()
        site.sql("VACUUM INTO :copy", copy=f"{scratch}/copy.db")
        (folder / "ownhand.db.gz").write_bytes(gzip.compress(Path(scratch, "copy.db").read_bytes()))
        (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
