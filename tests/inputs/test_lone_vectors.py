"""A user with nobody else enrolled."""

import numpy as np
import pandas as pd
import pytest

from ownhand.inputs.vector import VectorInput
from tests.support.observations import accepted, train


@pytest.mark.parametrize("size", [32, 48])
def test_an_offset_that_the_model_gives_everybody_is_not_taken_for_the_users(data_dir, size):
    people = [rows[:, :size] for rows in real_vectors(data_dir, "lfw-dlib")]
    attacks = np.concatenate([rows[:4] for rows in people[20:]])
    templates = [train(VectorInput(size=size), list(rows[:3])) for rows in people[:8]]
    assert np.mean([accepted(template, attacks, 3) for template in templates]) < 0.003
    assert np.mean([accepted(template, rows[3:], 3) for template, rows in zip(templates, people, strict=False)]) > 0.3


def real_vectors(data_dir, name):
    table = pd.read_csv(data_dir / f"vector/{name}.csv.gz")
    return [np.float32(rows.filter(regex=r"^f\d")) for _, rows in table.groupby("user")]


def rates(people, enrol, owners=8):
    """Give the shares of strangers and of owners accepted at a target of 0.1%."""
    attacks = np.concatenate([rows[enrol:][:40] for rows in people[owners:]], dtype=np.float32)
    found = []
    for rows in people[:owners]:
        template = train(VectorInput(size=rows.shape[1]), list(np.float32(rows[:enrol])))
        found.append([accepted(template, attempts, 3) for attempts in (attacks, np.float32(rows[enrol:]))])
    return np.mean(found, axis=0)


@pytest.mark.parametrize("enrol", [3, 20])
def test_an_offset_far_larger_than_peoples_differences_lets_few_in(enrol):
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(150, 1, 24)) + rng.normal(0, 0.5, (150, 30, 24))
    people = factors @ rng.normal(0, 0.2, (24, 32)) + rng.normal(0, 0.2, (150, 30, 32)) + rng.normal(0, 4, 32)
    strangers, owners = rates(people, enrol)
    assert strangers < 0.003
    assert owners > 0.5


def test_features_with_heavy_tails_scaled_to_their_range_let_few_in(data_dir):
    people = np.array(real_vectors(data_dir, "mouse"))
    assert rates((people - people.min(axis=(0, 1))) / np.ptp(people, axis=(0, 1)), 20)[0] < 0.005


@pytest.mark.parametrize(("name", "padding", "least_owners"), [("lfw-dlib", 384, 0.5), ("an4-voices", 0, 0.05)])
def test_padded_and_rectified_embeddings_accept_owners(data_dir, name, padding, least_owners):
    strangers, owners = rates([np.pad(rows, [(0, 0), (0, padding)]) for rows in real_vectors(data_dir, name)], 3)
    assert strangers < 0.003
    assert owners > least_owners


def test_one_other_user_shows_that_a_large_offset_is_shared(data_dir):
    offset = np.random.default_rng(1).normal(0, 0.5, 32).astype(np.float32)
    people = [rows[:, :32] + offset for rows in real_vectors(data_dir, "lfw-dlib")]
    attacks = np.concatenate([rows[:4] for rows in people[21:]])
    templates = [train(VectorInput(size=32), list(rows[:3]), [list(people[20])]) for rows in people[:12]]
    assert np.mean([accepted(template, attacks, 3) for template in templates]) < 0.003


@pytest.mark.parametrize("others", [4, 8, 16])
def test_a_few_people_who_lie_very_far_apart_do_not_shut_the_owner_out(others):
    rng = np.random.default_rng(0)
    own, *people = np.float32(rng.normal(size=(60, 1, 24)) + rng.normal(0, 0.05, (60, 50, 24)))
    template = train(VectorInput(size=24), list(own[:5]), [list(rows[:5]) for rows in people[:others]])
    assert accepted(template, own[5:], 3) > 0.9
    assert accepted(template, np.concatenate(people[others:]), 3) == 0
