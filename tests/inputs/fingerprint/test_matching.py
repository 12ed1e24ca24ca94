import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ownhand.inputs.base import Unusable
from tests.support.prints import Finger, ansi_record, as_record, encoded, matcher

ADA = Finger(1)
STRANGERS = [Finger(seed).record(press) for seed in range(100, 150) for press in range(2)]
THRESHOLD = 3


def presses(finger, count=3):
    return [finger.record(press) for press in range(count)]


@pytest.fixture(scope="module")
def score():
    return matcher(presses(ADA), [presses(Finger(seed)) for seed in range(2, 8)])


@pytest.mark.parametrize("count", [1, 2, 8])
def test_the_first_user_is_told_from_strangers(count):
    score = matcher(presses(ADA, count))
    assert score([ADA.record(press) for press in range(10, 20)]).min() > THRESHOLD
    assert score(STRANGERS).max() < THRESHOLD


@pytest.mark.parametrize("turn", range(0, 360, 40))
def test_any_rotation_in_either_standard(score, turn):
    assert score([ADA.record(10, turn=turn), ADA.record(11, ansi_record, turn)]).min() > THRESHOLD


def test_a_shifted_half_of_a_print(score):
    view = ADA.minutiae(10)
    assert score([as_record(view[view[:, 0] > 200] + [3000, 700, 0])]) > THRESHOLD


def test_angles_that_run_clockwise_do_not_match(score):
    assert score([as_record(ADA.minutiae(10) * [1, 1, -1])]) < THRESHOLD


def test_a_score_does_not_depend_on_its_batch(score):
    values = [ADA.record(10), *STRANGERS[:3]]
    assert score(values) == pytest.approx([score([value])[0] for value in values])


def test_the_same_finger_under_another_id_does_not_lock_its_owner_out():
    score = matcher(presses(ADA), [[ADA.record(press + 3 * twin) for press in range(3)] for twin in range(5)])
    assert score([ADA.record(30)]) > THRESHOLD


def junk(rng):
    return [as_record(rng.uniform(0, [1200, 1200, 360], (8, 3))) for _ in range(3)]


def test_made_up_records_do_not_loosen_the_threshold():
    rng = np.random.default_rng(0)
    alone, among = matcher(presses(ADA)), matcher(presses(ADA), [junk(rng) for _ in range(30)])
    assert among(STRANGERS) == pytest.approx(alone(STRANGERS))


def test_one_finger_under_many_ids_lets_no_stranger_in():
    score = matcher(presses(ADA), [presses(Finger(2))] * 30)
    assert score(STRANGERS).max() < THRESHOLD < score([ADA.record(10)])


def packed(rng):
    return rng.uniform(0, [300, 300, 360], (255, 3))


def packed_along_a_whorl(rng):
    x, y = rng.uniform(-150, 150, (2, 255))
    return np.c_[x + 200, y + 200, np.degrees(np.arctan2(-y, x)) + rng.choice([90, -90], 255)]


def grid(rng):
    return np.c_[np.mgrid[:15, :15].reshape(2, -1).T * rng.uniform(10, 35), np.full(225, rng.uniform(0, 360))]


def few(rng):
    return np.c_[np.arange(6) * 12, rng.uniform(0, 60, 6), rng.choice([0, 180], 6)]


@pytest.mark.parametrize("make", [packed, packed_along_a_whorl, grid, few])
def test_a_record_of_no_finger_does_no_better_than_a_stranger_is_allowed(score, make):
    rng = np.random.default_rng(0)
    scores = score([as_record(make(rng)) for _ in range(60)])
    assert (scores >= 1).mean() <= 0.1
    assert scores.max() < THRESHOLD


VIEWS = st.lists(
    st.tuples(st.sampled_from(range(0, 1500, 5)), st.just(0) | st.integers(0, 1500), st.just(0) | st.integers(0, 359)),
    min_size=6,
    max_size=40,
    unique_by=lambda row: row[0],  # nearer minutiae would count as one
)


@pytest.mark.filterwarnings("error")
@settings(max_examples=150)
@given(st.lists(VIEWS, min_size=2, max_size=3))
def test_any_minutiae_encode_to_finite_numbers(kind, views):
    observations = [kind.extract(as_record(view)) for view in views]
    assert not any(isinstance(observation, Unusable) for observation in observations)
    rows = kind.encoder(observations[1:]).encode(observations)
    assert rows.shape == (len(views), kind.width)
    assert np.isfinite(rows).all()


@pytest.mark.parametrize(("suffix", "form"), [("iso", "record"), ("png", "image")])
def test_real_fingers(data_dir, suffix, form):
    folder = data_dir / "fingerprint/fvc2002-db1"
    fingers = [
        [{form: encoded((folder / f"{finger}_{press}.{suffix}").read_bytes())} for press in range(1, 7)]
        for finger in (101, 102, 103)
    ]
    score = matcher(fingers[0][:4])
    assert score(fingers[0][4:]).min() > THRESHOLD
    assert score(fingers[1] + fingers[2]).max() < THRESHOLD
