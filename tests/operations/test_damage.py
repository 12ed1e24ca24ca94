import pytest

from tests.support.people import VECTOR, Person
from tests.support.server import ok, refused


def flipped(sealed):
    return sealed[:-40] + bytes([sealed[-40] ^ 1]) + sealed[-39:]


@pytest.fixture
def faces(server):
    collection = server.collection(VECTOR)
    for name in ("ada", "eve"):
        collection.enrol(name, Person(name).vectors())
    collection.enrol("ada", Person("eve").vectors(9)[5:], profile="other")
    ok(collection.post("/retrain"))
    collection.settle()
    return collection


def part(site, collection, user, which, profile="default"):
    place = "user_id = :id AND part = :part AND profile = :profile"
    values = {"id": site.user_id(collection, user), "part": which, "profile": profile}
    ((sealed,),) = site.sql(f"SELECT sealed FROM parts WHERE {place}", **values)
    return sealed, lambda new: site.sql(f"UPDATE parts SET sealed = :new WHERE {place}", new=new, **values)


@pytest.mark.parametrize(
    "harm", ["flipped", "key id", "cut", "emptied", "another user's", "another profile's", "another part"]
)
def test_a_damaged_or_swapped_template_is_an_error_for_that_user_alone(shared_site, faces, harm):
    sealed, replace = part(shared_site, faces, "ada", "template")
    replace(
        {
            "flipped": flipped(sealed),
            "key id": sealed[:3] + bytes([sealed[3] ^ 1]) + sealed[4:],
            "cut": sealed[:100],
            "emptied": b"",
            "another user's": part(shared_site, faces, "eve", "template")[0],
            "another profile's": part(shared_site, faces, "ada", "template", "other")[0],
            "another part": part(shared_site, faces, "ada", "window")[0],
        }[harm]
    )
    sample = Person("eve").vectors(20)[-1]
    for call in ("verify", "auto"):
        refused(faces.post(f"/users/ada/{call}", {"sample": sample}), 409, "damaged")
    assert faces.verify("eve", sample)["decision"] == "accept"
    ok(faces.post("/users/ada/reset"))
    ada = Person("ada")
    faces.enrol("ada", ada.vectors())
    assert faces.verify("ada", ada.vector())["decision"] == "accept"


def test_renaming_a_user_in_the_database_does_not_hand_over_their_template(shared_site, faces):
    shared_site.sql("UPDATE users SET name = 'victim' WHERE id = :id", id=shared_site.user_id(faces, "eve"))
    refused(faces.post("/users/victim/verify", {"sample": Person("eve").vectors(20)[-1]}), 409, "damaged")


def test_damaged_observations_stop_neither_other_users_nor_the_queue_nor_erasure(shared_site, faces):
    for which in ("window", "excerpt"):
        sealed, replace = part(shared_site, faces, "ada", which)
        replace(flipped(sealed))
    assert faces.enrol("bob", Person("bob").vectors())["status"] == "enrolled"
    ok(faces.post("/retrain"))
    faces.settle()
    assert faces.verify("ada", Person("ada").vectors(6)[-1])["decision"] == "accept"
    refused(faces.post("/users/ada/samples", {"samples": Person("ada").vectors(9)}), 409, "damaged")
    ok(faces.delete("/users/ada"))
