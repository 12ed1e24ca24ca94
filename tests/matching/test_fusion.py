"""Made-up people with several inputs, against each input alone and against thieves who hold some of them."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from ownhand.evaluation.metrics import eer
from ownhand.inputs.fingerprint import FingerprintInput
from ownhand.inputs.keystroke import KeystrokeInput
from ownhand.inputs.vector import VectorInput
from ownhand.matching import training
from ownhand.matching.fusion import fuse
from ownhand.matching.settings import NetworkChoice, choose_network
from tests.support.observations import measured, typist
from tests.support.prints import Finger, observed

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
OWNERS = 4


def vector(size, noise):
    return VectorInput(size=size), partial(measured, size=size, noise=noise)


def finger(rng):
    made, presses = Finger(int(rng.integers(2**31))), iter(range(1_000))
    return lambda count: [observed(made.record(next(presses))) for _ in range(count)]


PHRASE = KeystrokeInput(phrase="open sesam"), typist
PASSWORD = KeystrokeInput(), typist
FINGER = FingerprintInput(), finger
STRONG = vector(128, 0.5)


class Collection:
    def __init__(self, others, attempts=100, **kinds):
        rng = np.random.default_rng(0)
        self.inputs = {name: spec for name, (spec, _) in kinds.items()}

        def people(count, samples):
            return [{name: new(rng)(samples) for name, (_, new) in kinds.items()} for _ in range(count)]

        self.others, self.owners, strangers = people(others, 8), people(OWNERS, 8 + attempts), people(attempts, 1)
        self.strangers = {name: [stranger[name][0] for stranger in strangers] for name in kinds}

    def templates(self, *names, **network):
        inputs = {name: self.inputs[name] for name in names or self.inputs}
        settings = choose_network(inputs, NetworkChoice(**network))
        enrolments = ({name: owner[name][:8] for name in inputs} for owner in self.owners)
        return [training.train_template(inputs, own, self.others, settings) for own in enrolments]

    def scores(self, templates, *held):
        """Score attempts in which the inputs `held` are the owner's, and the rest a stranger's."""
        found = []
        for template, owner in zip(templates, self.owners, strict=True):
            columns = [owner[name][8:] if name in held else self.strangers[name] for name in self.inputs]
            found += list(
                template.score([dict(zip(self.inputs, row, strict=True)) for row in zip(*columns, strict=True)])
            )
        return np.array(found)

    def accepted(self, templates, *held):
        return np.mean(self.scores(templates, *held) >= 3)

    def eer(self, *names):
        templates = self.templates(*names)
        return eer(self.scores(templates, *self.inputs), self.scores(templates))


@pytest.mark.parametrize("others", [0, 20])
def test_two_vectors_of_unlike_size_beat_each_alone(others):
    collection = Collection(others, short=vector(6, 0.5), long=vector(512, 5.0))
    assert collection.eer() < 1.05 * min(collection.eer("short"), collection.eer("long"))


@pytest.mark.parametrize("others", [0, 20])
def test_a_weak_input_does_not_drown_a_good_one(others):
    collection = Collection(others, weak=vector(3, 0.9), good=vector(256, 3.0))
    assert collection.eer() < 1.5 * collection.eer("good")


@pytest.mark.parametrize("others", [0, 20])
def test_neither_input_is_enough_for_a_thief(others):
    collection = Collection(others, strong=STRONG, typing=PHRASE)
    templates = collection.templates()
    assert collection.accepted(templates, "strong", "typing") > 0.85
    assert collection.accepted(templates, "strong") <= 0.1
    assert collection.accepted(templates, "typing") < 0.02
    assert not collection.accepted(templates)


def test_an_own_password_stops_most_who_have_the_first_users_finger():
    collection = Collection(0, attempts=30, finger=FINGER, typing=PASSWORD)
    templates = collection.templates()
    assert collection.accepted(templates, "finger", "typing") > 0.85
    assert collection.accepted(templates, "finger") <= 0.1
    assert not collection.accepted(templates, "typing")


def test_each_of_three_inputs_counts():
    collection = Collection(20, a=STRONG, b=PHRASE, c=vector(24, 0.4))
    templates = collection.templates()
    assert collection.accepted(templates, *"abc") > 0.8
    for held in "a", "b", "c", "ab", "ac", "bc":
        assert collection.accepted(templates, *held) <= 0.1


@pytest.mark.parametrize("strays", [1, 4])
def test_latest_passwords_of_another_length_do_not_stop_training(strays):
    """A window takes them in while `min_samples` is above the number that it holds."""
    rng = np.random.default_rng(0)
    inputs, types, shows = {"typing": KeystrokeInput(), "x": VectorInput(size=24)}, typist(rng, 8), measured(rng)
    own = {"typing": types(8) + typist(rng, 9)(strays), "x": shows(8)}
    template = training.train_template(inputs, own, [], choose_network(inputs))
    owner, stranger = (
        template.score([{"typing": typing, "x": x} for typing, x in zip(typings(20), vectors(20), strict=True)])
        for typings, vectors in ((types, shows), (typist(rng, 8), measured(rng)))
    )
    assert owner.min() > stranger.max()


def part(kind, owner_score):
    return SimpleNamespace(spec=kind[0], people=20, owner_score=owner_score)


def strangers_scores(count, correlation):
    """Scores of well calibrated inputs: -log10 of the rank among strangers."""
    rng, size = np.random.default_rng(0), 200_000
    normal = correlation**0.5 * rng.standard_normal(size) + (1 - correlation) ** 0.5 * rng.standard_normal(
        (count, size)
    )
    return -np.log10((normal.argsort().argsort() + 1) / size)


@pytest.mark.parametrize(
    ("kinds", "correlation"),
    [([FINGER, PHRASE], 0), ([FINGER, PHRASE, STRONG], 0), ([PASSWORD, PHRASE], 0.17), ([STRONG] * 5, 0.17)],
)
@pytest.mark.parametrize("target", [0.1, 0.01, 0.001])
def test_a_joined_score_means_what_a_single_one_does(kinds, correlation, target):
    scores = fuse([part(kind, 1 + at) for at, kind in enumerate(kinds)], strangers_scores(len(kinds), correlation))
    assert 0.02 * target < np.mean(scores >= -np.log10(target)) < 1.2 * target


@pytest.mark.parametrize("stolen", [1, 2, 5])
def test_perfect_scores_on_all_other_inputs_pass_under_a_tenth_of_thieves(stolen):
    (own,) = strangers_scores(1, 0)
    scores = fuse([part(FINGER, 9)] * stolen + [part(PHRASE, 2)], [*[np.full_like(own, 1e8)] * stolen, own])
    assert 0.05 < np.mean(scores >= 3) < 0.1


def test_two_required_typings_guard_each_other_at_their_own_default_target():
    (own,) = strangers_scores(1, 0)
    scores = fuse([part(PASSWORD, 3), part(PHRASE, 3)], [np.full_like(own, 1e8), own])
    assert 0.05 < np.mean(scores >= 2) < 0.1
