import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ownhand.matching.calibration import fit_curve, to_scores


@pytest.mark.parametrize("distribution", ["normal", "laplace", "gumbel"])
@pytest.mark.parametrize("target", [0.1, 0.01, 0.001])
def test_a_score_is_the_share_of_strangers_who_do_as_well(distribution, target):
    draw = getattr(np.random.default_rng(0), distribution)
    curve = fit_curve(draw(size=2_000), draw(4, size=100), people=100)
    share = np.mean(to_scores(curve, draw(size=300_000)) >= -np.log10(target))
    assert target / 4 < share < 2 * target


def test_fewer_people_make_lower_scores():
    rng = np.random.default_rng(0)
    strangers, owner = rng.normal(size=1_000), rng.normal(20, size=100)
    alone, few, many = (to_scores(fit_curve(strangers, owner, people), np.arange(20.0)) for people in (0, 5, 100))
    assert (alone < few).all()
    assert (few < many).all()


@given(st.lists(st.integers(-50, 50), min_size=1, max_size=30), st.integers(0, 100))
def test_scores_are_finite_and_rise_strictly_whatever_the_strangers(outputs, people):
    outputs = np.array(outputs, float)
    found = to_scores(fit_curve(outputs, outputs + 1, people), np.linspace(-1e4, 1e4, 20_001))
    assert np.isfinite(found).all()
    assert found[0] > 0
    assert (np.diff(found) > 0).all()
