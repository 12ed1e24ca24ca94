import json

import numpy as np
import pytest

from benchmarks.fitting import comparator
from benchmarks.fitting.__main__ import PACKAGE, SETS, read_people
from benchmarks.fitting.typists import fit_typists
from ownhand.evaluation.metrics import eer
from ownhand.inputs.keystroke.comparator import SHAPE, pooled
from ownhand.inputs.keystroke.parameters import COMPARATOR
from ownhand.inputs.keystroke.rhythm import timings
from ownhand.network.model import Network
from tests.support.observations import cmu_observations


@pytest.fixture(scope="module")
def sets(data_dir):
    return [read_people(data_dir / name) for name in SETS]


def test_the_prior_that_ships_is_what_the_script_fits(sets):
    shipped = json.loads((PACKAGE / "typists.json").read_text())["values"]
    fitted = fit_typists([list(map(timings, people)) for people in sets])
    assert shipped.keys() == fitted.keys()
    for name, (holds, gaps) in fitted.items():
        assert shipped[name] == [pytest.approx(holds, abs=0.002), pytest.approx(gaps, abs=0.002)]


def test_the_comparator_tells_apart_typists_of_a_text_that_it_never_saw(sets, data_dir, monkeypatch):
    monkeypatch.setattr(comparator, "EPISODES_EACH", 1)
    monkeypatch.setattr(comparator, "STEPS", 600)
    unseen = comparator.draw_episodes([list(person) for person in cmu_observations(data_dir)], np.random.default_rng(0))

    def errors(weights):
        outputs = Network(SHAPE, "relu", weights).weighted_sum(unseen.attempts.reshape(-1, SHAPE[0]))
        scores = pooled(outputs.reshape(len(unseen.attempts), -1))
        return eer(scores[unseen.is_owner == 1], scores[unseen.is_owner == 0])

    assert errors(COMPARATOR) < errors(comparator.fit_comparator(sets)) < 0.2
