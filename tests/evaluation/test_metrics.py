import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, norm
from sklearn.metrics import confusion_matrix, roc_curve

from ownhand.evaluation import metrics
from ownhand.evaluation.intervals import clustered_rate
from ownhand.evaluation.results import Results, UserScores

tied_scores = st.lists(st.integers(-6, 6), min_size=1, max_size=40).map(lambda scores: np.array(scores, float))


def labelled(genuine, attacks):
    return [1] * len(genuine) + [0] * len(attacks), np.concatenate([genuine, attacks])


@given(tied_scores, tied_scores)
def test_the_curve_and_its_crossing_are_scikit_learns(genuine, attacks):
    fpr, tpr, thresholds = roc_curve(*labelled(genuine, attacks), drop_intermediate=False)
    curve = metrics.error_curve(genuine, attacks)
    np.testing.assert_allclose(
        [curve.thresholds, curve.fmr, curve.fnmr], np.flip([thresholds, fpr, 1 - tpr], 1), atol=1e-12
    )
    assert metrics.eer(genuine, attacks) == pytest.approx(np.interp(1, fpr + tpr, fpr))


@given(tied_scores, tied_scores, st.integers(-7, 7))
def test_rates_at_a_threshold_are_scikit_learns(genuine, attacks, threshold):
    truth, scores = labelled(genuine, attacks)
    (_, fmr), (fnmr, _) = confusion_matrix(truth, (scores >= threshold).astype(int), normalize="true")
    assert (metrics.fmr(attacks, threshold), metrics.fnmr(genuine, threshold)) == pytest.approx((fmr, fnmr))


@given(tied_scores, st.floats(0, 0.99))
def test_a_threshold_chosen_in_hindsight_is_the_lowest_that_meets_its_target(attacks, target):
    threshold = metrics.threshold_for(attacks, target)
    assert metrics.fmr(attacks, threshold) <= target + 1e-9
    assert metrics.fmr(attacks, np.nextafter(threshold, -np.inf)) > target


def test_an_attempt_that_was_not_scored_is_rejected():
    genuine, attacks = np.array([metrics.UNSCORED, 5, 5, 5]), np.array([metrics.UNSCORED, 0, 0, 0])
    assert metrics.fnmr(genuine, -1e300) == 0.25
    assert metrics.eer(genuine, attacks) == 0.25
    assert metrics.eer(genuine[:1], attacks[:1]) == 0.5


def test_eer_gives_each_user_their_own_threshold_and_pooled_eer_does_not():
    users = [UserScores(str(n), np.array([10.0 * n + 1]), np.array([10.0 * n]), ["x"]) for n in range(2)]
    assert (Results(users).eer().value, Results(users).pooled_eer().value) == (0, 0.5)


def test_independent_attempts_get_the_exact_binomial_interval():
    rate = clustered_rate(np.arange(400) < 20, np.arange(400))
    assert (rate.low, rate.high) == pytest.approx(binomtest(20, 400).proportion_ci(), rel=0.01)


def test_no_errors_among_a_few_people_proves_little_however_many_attempts():
    rate = clustered_rate(np.zeros(10_000, bool), np.arange(10_000) % 10)
    assert (rate.value, rate.low) == (0, 0)
    assert 0.25 < rate.high < 0.35


def test_intervals_cover_the_truth_when_errors_cluster_by_victim_and_by_attacker():
    rng = np.random.default_rng(0)
    victims, attackers, _ = (axis.ravel() for axis in np.indices((20, 15, 10)))
    truth, covered, covered_naively = 0.05, [], []
    for _ in range(200):
        scores = 0.5 * rng.normal(size=20)[victims] + 0.5 * rng.normal(size=15)[attackers]
        errors = scores + rng.normal(0, 0.5**0.5, len(scores)) > norm.isf(truth)
        for kept, clusters in (covered, (victims, attackers)), (covered_naively, (np.arange(len(errors)),)):
            rate = clustered_rate(errors, *clusters)
            kept.append(rate.low <= truth <= rate.high)
    assert 0.9 <= np.mean(covered) < 1
    assert np.mean(covered_naively) < 0.5
