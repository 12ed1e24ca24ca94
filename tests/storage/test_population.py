import random

from ownhand.service.startup import open_store
from ownhand.storage import collections, population, profiles, users
from ownhand.storage.sealing import Owner
from ownhand.storage.tables import ID_SPACE


def test_an_erasure_finds_every_template_that_saw_the_user_as_the_collection_grew(site):
    rng, seen = random.Random(1), {}
    with open_store(site.as_settings(), upgrade=True).database.write() as connection:
        collections.add(connection, "c", "{}", 0)
        collection_id = collections.find(connection, "c").id
        for number in range(80):
            user_id = rng.randrange(ID_SPACE)
            others = seen[user_id] = population.following(connection, collection_id, user_id, 5)
            assert len(set(others)) == min(number, 5)
            users.add(connection, Owner(collection_id, user_id, str(number)), 0)
            profiles.add(connection, collection_id, user_id, "default")
            profiles.change(connection, user_id, "default", population_end=others[-1] if others else user_id)
        found = {user_id: set(population.trained_against(connection, collection_id, user_id)) for user_id in seen}
    for user_id, trained_against_them in found.items():
        assert {other for other in seen if user_id in seen[other]} <= trained_against_them
    assert max(map(len, found.values())) < 40
