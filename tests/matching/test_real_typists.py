"""Templates of real typists, enrolled from ten typings and tested on the next day against people never enrolled."""

import numpy as np
import pytest

from ownhand.inputs.keystroke import KeystrokeInput
from tests.support.observations import accepted, cmu_observations, train


@pytest.fixture(scope="module")
def typings(data_dir):
    return cmu_observations(data_dir)


@pytest.fixture(scope="module")
def trial(typings):
    return trial_of(KeystrokeInput(phrase=".tie5Roanl\n"), typings)


def trial_of(spec, typings):
    enrolled, attacks = typings[:34], typings[34:, 200:250].reshape(-1, 11, 2)
    templates = [
        train(spec, list(person[190:200]), np.delete(enrolled, user, axis=0)[:, 190:200])
        for user, person in enumerate(enrolled)
    ]

    def rates(change=lambda typings: typings, threshold=2):
        pairs = zip(templates, enrolled[:, 200:250], strict=True)
        found = [
            [accepted(template, change(rows.copy()), threshold) for rows in (own, attacks)] for template, own in pairs
        ]
        return np.mean(found, axis=0)

    return rates


@pytest.mark.parametrize(("target", "least_genuine"), [(0.1, 0.88), (0.01, 0.7), (0.001, 0.3)])
def test_the_threshold_means_what_it_says(trial, target, least_genuine):
    genuine, false = trial(threshold=-np.log10(target))
    assert genuine > least_genuine
    assert false <= 2 * target


def missing(count):
    def change(typings):
        flat = typings.reshape(len(typings), -1)
        positions = np.random.default_rng(0).permuted(np.tile(np.r_[0, 2:22], (len(flat), 1)), axis=1)
        np.put_along_axis(flat, positions[:, :count], np.nan, axis=1)
        return typings

    return change


def freak(typings):
    typings[np.arange(len(typings)), 1 + np.arange(len(typings)) % 10, 1] += 1_200
    return typings


def coarse_clock(typings):
    downs = np.nancumsum(typings[:, :, 1], axis=1) + np.linspace(0, 16.7, len(typings))[:, None]
    downs, ups = (times // 16.7 * 16.7 for times in (downs, downs + typings[:, :, 0]))
    return np.float32(np.dstack([ups - downs, np.diff(downs, prepend=np.nan)]))


@pytest.mark.parametrize(("change", "kept"), [(missing(1), 0.9), (missing(4), 0.6), (freak, 0.7), (coarse_clock, 0.7)])
def test_everyday_faults_cost_the_owner_little_and_do_not_help_strangers(trial, change, kept):
    (genuine, false), (clean_genuine, clean_false) = trial(change), trial()
    assert genuine >= kept * clean_genuine
    assert false <= clean_false + 0.002


def test_withholding_a_users_most_telling_timings_gains_strangers_nothing(typings):
    spec, attacks = KeystrokeInput(phrase=".tie5Roanl\n"), typings[34:, 200:250:2].reshape(-1, 22)
    rates = []
    for user in range(0, 34, 2):
        template = train(spec, list(typings[user, 190:200]), np.delete(typings[:34], user, axis=0)[:, 190:200])
        own, withheld = np.log(typings[user, 190:200].reshape(10, 22)), attacks.copy()
        misses = np.nan_to_num(np.abs(np.log(attacks) - own.mean(axis=0)).mean(axis=0) / own.std(axis=0))
        withheld[:, misses.argsort()[-4:]] = np.nan
        rates.append(accepted(template, withheld.reshape(-1, 11, 2)))
    assert np.mean(rates) < 0.015


def lost(*positions):
    def change(typings):
        rows = np.arange(len(typings))
        for later, column in positions:
            typings[rows, 1 + rows % 9 + later, column] = np.nan
        return typings

    return change


def test_a_typo_or_auto_repeat_in_an_own_password_costs_little_and_does_not_help_strangers(typings):
    trial = trial_of(KeystrokeInput(), typings)
    clean_genuine, clean_false = trial()
    for change in lost((0, 1)), lost((0, 0), (1, 1)):
        genuine, false = trial(change)
        assert genuine >= 0.65 * clean_genuine
        assert false <= clean_false


@pytest.mark.parametrize(("repeats", "least_genuine"), [(1, 0.5), (3, 0.55)])
def test_the_first_user_is_safe_at_any_length_of_text(typings, repeats, least_genuine):
    spec = KeystrokeInput(phrase=".tie5Roanl\n" * repeats)
    joined = typings[:, 200 - 10 * repeats : 200 + 15 * repeats].reshape(51, 25, -1, 2)
    rates = []
    for user in range(0, 51, 2):
        template, others = train(spec, list(joined[user, :10])), np.delete(joined, user, axis=0)[:, 10:]
        rates.append([accepted(template, joined[user, 10:]), accepted(template, np.concatenate(others))])
    genuine, false = np.mean(rates, axis=0)
    assert genuine > least_genuine
    assert false <= 0.02
