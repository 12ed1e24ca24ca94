"""Real typists keep their threshold among company that is nearly, but not quite, of their sort."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from ownhand.inputs.keystroke import KeystrokeInput
from tests.support.observations import accepted, cmu_observations, train

OWNERS, ENROLLED = 24, 5
PHRASE = "the rolling stones"


@cache
def nislab(data_dir, phrase=2):
    """Give typings as [hands, person, typing, key, hold and gap], with one hand first."""
    table = pd.read_csv(data_dir / "keystroke/nislab.csv.gz").query(f"phrase == {phrase}")
    downs, ups = (table[name].to_numpy(np.float32).reshape(110, 2, 10, -1) for name in ("down", "up"))
    gaps = np.diff(downs, prepend=np.float32("nan"))
    return np.stack([np.maximum(ups - downs, 1), gaps], axis=-1).swapaxes(0, 1)


def rates(spec, people, company_of):
    """Give the shares of owners and of strangers accepted. The last third of the people are the strangers."""
    attacks = np.concatenate(people[-len(people) // 3 :, ENROLLED:])
    found = []
    for number, own in enumerate(people[:OWNERS]):
        template = train(spec, list(own[:ENROLLED]), [list(np.float32(rows)) for rows in company_of(number)])
        found.append([accepted(template, own[ENROLLED:]), accepted(template, attacks)])
    return np.mean(found, axis=0)


def scripted(real, other_hands, rng):
    centres = rng.uniform([60, 100], [120, 300], (len(real), 1, len(PHRASE), 2))
    return centres * rng.lognormal(0, 0.15, real.shape) + 0 * real


def half_scripted(real, other_hands, rng):
    return [*real[:12], *scripted(real, other_hands, rng)[12:]]


def with_the_other_number_of_hands(real, other_hands, rng):
    return other_hands


def on_another_layout(real, other_hands, rng):
    return real[:, :, np.r_[0, 1 + rng.permutation(len(PHRASE) - 1)]]


def slower(real, other_hands, rng):
    return real * [1, 1.3]


def on_a_keyboard_with_short_holds(real, other_hands, rng):
    return real * [0.6, 1]


@pytest.mark.parametrize("hands", [1, 2])
@pytest.mark.parametrize(
    "company",
    [
        scripted,
        half_scripted,
        with_the_other_number_of_hands,
        on_another_layout,
        slower,
        on_a_keyboard_with_short_holds,
    ],
)
def test_company_that_types_otherwise_lets_in_about_twice_the_target_at_most(data_dir, hands, company):
    people, others = nislab(data_dir)[hands - 1], nislab(data_dir)[2 - hands]
    ids = company(people[OWNERS:52, :ENROLLED], others[OWNERS:52, :ENROLLED], np.random.default_rng(0))
    owners, strangers = rates(KeystrokeInput(phrase=PHRASE), people, lambda _: ids)
    assert strangers < 0.025
    assert owners > 0.25


@pytest.mark.parametrize("hands", [1, 2])
@pytest.mark.parametrize("phrase", [PHRASE, None])
def test_a_typist_alone_holds_the_target_against_strangers_as_practised(data_dir, hands, phrase):
    owners, strangers = rates(KeystrokeInput(phrase=phrase), nislab(data_dir)[hands - 1], lambda _: [])
    assert strangers < 0.025
    assert owners > 0.25


@pytest.mark.parametrize("real_people", [0, 10])
def test_a_typists_own_ids_from_other_days_do_not_shut_them_out(data_dir, real_people):
    typings, spec = cmu_observations(data_dir), KeystrokeInput(phrase=".tie5Roanl\n")
    people, others = typings[:, 195:215], list(typings[OWNERS : OWNERS + real_people, 190:200])
    alone, _ = rates(spec, people, lambda _: [])
    owners, strangers = rates(
        spec, people, lambda n: others + [typings[n, day * 50 :][20:25] for day in (1, 2, 4, 5, 6, 7)]
    )
    assert owners >= alone - 0.1
    assert strangers < 0.02


def test_a_one_handed_typist_among_many_who_use_both_hands(data_dir):
    one_hand, both_hands = nislab(data_dir, 1)
    _, strangers = rates(KeystrokeInput(phrase="leonardo dicaprio"), one_hand, lambda _: both_hands[25:70])
    assert strangers < 0.025
