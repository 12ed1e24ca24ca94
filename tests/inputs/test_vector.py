from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from ownhand.evaluation.metrics import eer
from ownhand.inputs.vector import VectorInput
from ownhand.matching.template import Template
from tests.support.observations import accepted, crowd, measured, scores, strangers, train

pytestmark = pytest.mark.filterwarnings("error")
FLOATS = st.floats(allow_nan=False, allow_infinity=False)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("value", [[1.0, 2.0], [1.0] * 4, [1.0, 2.0, np.nan], [1.0, 2.0, np.inf], [1, 2, "3"], "123"])
def test_a_value_is_so_many_finite_numbers(value):
    adapter = TypeAdapter(VectorInput(size=3).value_type())
    assert adapter.validate_python([1, 2.5, -1e308], strict=True) == [1, 2.5, -1e308]
    with pytest.raises(ValidationError):
        adapter.validate_python(value, strict=True)


@settings(max_examples=60)
@given(st.data(), st.sampled_from([1, 2, 5, 64]), st.sampled_from([0, 1, 2, 9]))
def test_any_finite_numbers_train_and_score(data, size, people):
    spec = VectorInput(size=size)
    vectors = st.lists(FLOATS, min_size=1, max_size=5).map(
        lambda values: spec.extract(np.resize(values, size).tolist())
    )
    own, probes, *others = (data.draw(st.lists(vectors, min_size=1, max_size=3)) for _ in range(people + 2))
    assert np.isfinite(scores(train(spec, own, others, max_steps=5), own + probes)).all()
    assert all(np.isfinite(spec.trace(probe)).all() for probe in probes)


@pytest.mark.parametrize("size", [3, 100])
def test_a_collection_in_which_every_sample_is_the_same_still_trains(size):
    same = [np.ones(size, np.float32)] * 3
    assert np.isfinite(scores(train(VectorInput(size=size), same, [same] * 9), [same[0], 0 * same[0]])).all()


def mixed_units(rows):
    rows = (rows + 3) * 10.0 ** np.linspace(-12, 12, rows.shape[1])
    rows[:, :2] = 0, 7
    return rows


def heavy_tails(rows):
    return rows + 0.1 * np.tan(1e4 * rows)


def unit_length(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def all_alike(rows):
    return rows + 3 * np.cos(np.arange(rows.shape[1]))


def any_length(rows):
    return rows * np.exp(np.sin(1e4 * rows[:, :1]))


def nuisance(rows):
    """As a real model's embeddings do, these fill few of their dimensions."""
    return np.tile(rows[:, :64], 2) + 4 * np.sin(1e4 * rows[:, :1]) * np.cos(np.arange(rows.shape[1]))


@pytest.mark.parametrize(
    ("size", "change"),
    [(30, mixed_units), (100, mixed_units), (30, heavy_tails), (100, heavy_tails), (128, unit_length)]
    + [(128, change) for change in (all_alike, any_length, nuisance)],
)
def test_features_work_untouched_and_guesses_do_not(rng, size, change):
    spec, person = VectorInput(size=size), partial(measured, rng, size, change=change)
    owner, others = person(), crowd(person, 40, 5)
    own = owner(5)
    template = train(spec, own, [*others, list(np.float32(rng.normal(0, 1e30, (5, size))))])
    assert accepted(template, owner(200), 3) > 0.7
    assert accepted(template, strangers(person, 2_000), 3) <= 0.002
    guesses = [np.zeros(size), np.full(size, 1e308), np.full(size, -1e308), np.mean([own, *others], axis=(0, 1))]
    guesses += list(rng.normal(size=(50, size)))
    assert not accepted(template, [spec.extract(guess.tolist()) for guess in guesses], 3)


@pytest.mark.parametrize(
    ("size", "noise", "samples", "people"), [(24, 0.05, 5, 0), (40, 0.1, 5, 0), (512, 0.7, 3, 0), (512, 0.2, 1, 2)]
)
def test_the_first_users_get_useful_templates(rng, size, noise, samples, people):
    person = partial(measured, rng, size, noise)
    owner = person()
    template = train(VectorInput(size=size), owner(samples), crowd(person, people, samples))
    assert accepted(template, owner(100), 3) > 0.8
    assert not accepted(template, strangers(person, 500), 3)


def test_the_first_user_of_real_features_that_barely_tell_people_apart_is_safe(data_dir):
    table = pd.read_csv(data_dir / "vector/zju-gait.csv.gz")
    people = [np.float32(rows.filter(regex=r"^f\d"))[:28] for _, rows in table[table.session == 1].groupby("user")]
    attacks = np.vstack([rows[::4] for rows in people[40:]])
    found = np.array([scores(train(VectorInput(size=59), list(own)), attacks) for own in people[:40]])
    assert np.mean(found >= 2) <= 0.02
    assert np.mean(found >= 3) <= 0.002


@pytest.mark.parametrize("size", [1, 59, 512, 4096])
def test_what_is_kept_is_bounded_in_bytes(size):
    spec = VectorInput(size=size)
    observation = spec.extract(np.linspace(-1, 1, size).tolist())
    assert spec.min_samples <= spec.window <= 2**18 / observation.nbytes
    assert 2 <= len(spec.excerpt([observation] * 200)) <= 2**15 / observation.nbytes
    assert spec.trace(observation).nbytes <= 64


@pytest.mark.parametrize(("size", "change"), [(12, np.asarray), (59, mixed_units), (512, unit_length)])
def test_copies_are_recognised_and_repeats_are_not(rng, size, change):
    spec, owner = VectorInput(size=size), measured(rng, size, 0.05, change)
    samples = owner(50)
    earlier = np.array([spec.trace(sample) for sample in samples])
    assert spec.is_copy(spec.trace(samples[0]), earlier[:1])
    for sample in samples:
        assert spec.is_copy(spec.trace(spec.extract([float(f"{value:.4e}") for value in sample])), earlier)
    assert not any(spec.is_copy(spec.trace(sample), earlier) for sample in owner(1_000))


@pytest.mark.parametrize("value", [[0.123, 4.567], [0.0, 1.0] * 100, list(np.arange(20) / 10), [0.0] * 64])
def test_a_vector_that_may_well_repeat_is_never_a_copy(value):
    spec = VectorInput(size=len(value))
    trace = spec.trace(spec.extract(value))
    assert not spec.is_copy(trace, trace[None])


@pytest.mark.parametrize("people", [0, 8])
def test_many_samples_in_several_habits_that_barely_tell_people_apart_are_safe(data_dir, people):
    table = pd.read_csv(data_dir / "vector/mouse.csv.gz")
    rows = [np.float32(actions.filter(regex=r"^f\d")) for _, actions in table.groupby("user")]
    attacks, others = np.vstack(rows[20:])[::2], [list(actions[:100]) for actions in rows[12 : 12 + people]]
    templates = [train(VectorInput(size=39), list(own[:100]), others) for own in rows[:12]]
    assert np.mean([accepted(template, attacks, 3) for template in templates]) < 0.005


def test_with_many_samples_a_preference_for_two_values_is_learned(rng):
    def person():
        favourites = rng.normal(0, 0.3, 10) + [[-1], [1]] * rng.uniform(0.3, 1.3, 10)
        return lambda count: list(np.float32(rng.normal(np.choose(rng.integers(2, size=(count, 10)), favourites), 0.1)))

    owner = person()
    template = train(VectorInput(size=10), owner(60), crowd(person, 20, 60))
    restored = Template.from_bytes(template.to_bytes(), {"x": VectorInput(size=10)})
    genuine = owner(200)
    assert eer(scores(template, genuine), scores(template, strangers(person, 500))) < 0.05
    assert np.array_equal(scores(restored, genuine), scores(template, genuine))


def test_timings_in_whole_milliseconds_are_recognised_as_copies(rng):
    spec, usual = VectorInput(size=31), rng.uniform(60, 300, 31)
    first, *later = (spec.trace(spec.extract(rng.normal(usual, 10).round().tolist())) for _ in range(500))
    assert spec.is_copy(first, first[None])
    assert not any(spec.is_copy(trace, first[None]) for trace in later)
