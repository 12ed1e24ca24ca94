from functools import reduce
from itertools import accumulate
from types import SimpleNamespace

import numpy as np
import pytest

from ownhand.matching.watching import FORGED, Tally, add, evidence_of


def template(owner_score, people=50):
    return SimpleNamespace(branches={"x": SimpleNamespace(owner_score=owner_score)}, people=people)


def states(template, scores):
    return [tally.state for tally in accumulate(evidence_of(template, ["x"], scores), add, initial=Tally())][1:]


def test_one_sample_never_decides():
    assert [states(template(9), [score]) for score in (0, 50)] == [["unsure"]] * 2


def test_a_long_honest_session_does_not_delay_the_alarm():
    assert states(template(3), [3] * 1000 + [0.3] * 3)[-4:] == ["owner", "owner", "unsure", "stranger"]


def test_an_occasional_poor_sample_raises_no_alarm():
    assert "stranger" not in states(template(3), [3, 2.5, 0] * 100)


def test_an_input_that_tells_nothing_stays_unsure():
    assert set(states(template(0.2, people=0), [0.2] * 500)) == {"unsure"}


@pytest.mark.parametrize("owner_score", [0.3, 1, 3])
def test_strangers_are_rarely_called_the_owner(owner_score):
    sessions = -np.log10(np.random.default_rng(0).random((1000, 10)))
    assert np.mean(["owner" in states(template(owner_score), scores) for scores in sessions]) < 0.015


def test_two_forgeries_flag_a_session():
    assert reduce(add, [FORGED] * 2, Tally(0, 3)).state == "stranger"


def test_a_weak_input_that_a_session_never_sends_does_not_hide_a_takeover():
    both = template(3)
    both.branches["weak"] = SimpleNamespace(owner_score=0.5)
    assert states(both, [3, 3, 0.3, 0.3, 0.3])[-1] == "stranger"
