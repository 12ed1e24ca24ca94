"""Touch in key events: what is kept of it, and how it is judged."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import TypeAdapter, ValidationError

from benchmarks.accuracy.protocols import PROTOCOLS, bench_of
from ownhand.evaluation.matchers.network import NetworkMatcher
from ownhand.evaluation.matchers.plain import plain_matchers
from ownhand.inputs.free_text import FreeTextInput
from ownhand.inputs.keystroke import KeystrokeInput
from ownhand.matching.template import Template
from ownhand.matching.window import Window
from tests.support.observations import accepted, crowd, scores, strangers, train, typist
from tests.support.typists import Typist, without_keys

FIELDS = "x", "y", "pressure", "size"
TEXT = "914193"
PHRASE, OWN = KeystrokeInput(phrase=TEXT), KeystrokeInput()
AVERAGE, NOISE = np.array([0, 0, 0.6, 140]), np.array([15, 15, 0.03, 13])


def tapper(rng, change=lambda touch: touch):
    """Give a function from a count to so many observations of one new person."""
    rhythm, habit = typist(rng, 6), rng.normal(size=4) + rng.normal(size=(6, 4))
    return lambda count: [
        np.float32(np.c_[timings, change(AVERAGE + NOISE * (habit + rng.normal(size=(6, 4))))])
        for timings in rhythm(count)
    ]


def untouched(typings):
    return [typing[:, :2] for typing in typings]


def tapped(text):
    return [event | {"x": at - 2.5, "size": at % 2} for at, event in enumerate(Typist(0).type(text))]


@pytest.mark.parametrize("kind", [PHRASE, OWN])
@pytest.mark.parametrize("send", [list, without_keys, reversed])
def test_touch_follows_the_timings(kind, send):
    observation = kind.extract(TypeAdapter(kind.value_type()).validate_python(list(send(tapped(TEXT)))))
    assert_array_equal(observation[:, :2], kind.extract(Typist(0).type(TEXT)))
    assert_array_equal(observation[:, 2:], [[at - 2.5, np.nan, np.nan, at % 2] for at in range(6)])


@pytest.mark.parametrize("kind", [PHRASE, OWN])
def test_touch_stays_with_its_key_through_corrections(kind):
    keys = ["9", "1", "7", "Backspace", "1", "9", "ArrowLeft", "ArrowLeft", "4", "End", "3"]
    events = [event | {"key": key} for event, key in zip(tapped("x" * len(keys)), keys, strict=True)]
    assert_array_equal(kind.extract(events)[:, 2] + 2.5, [0, 1, 8, 4, 5, 10])


def test_an_enter_that_was_not_pressed_has_no_touch():
    observation = KeystrokeInput(phrase=TEXT + "\n").extract(tapped(TEXT))
    assert_array_equal(observation[5:, 2], [2.5, np.nan])


def test_constants_and_nulls_leave_a_plain_typing():
    plain = Typist(0).type(TEXT)
    events = [event | {"x": 0, "y": None, "pressure": 0.5, "size": 1} for event in plain]
    assert_array_equal(OWN.extract(events), OWN.extract(plain), strict=True)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), "1", True])
def test_only_finite_numbers_are_touch(value):
    with pytest.raises(ValidationError):
        TypeAdapter(OWN.value_type()).validate_python([{"down": 0, "pressure": value}])


def test_free_text_ignores_touch():
    text, kind = "the quick brown fox jumps", FreeTextInput()
    events = TypeAdapter(kind.value_type()).validate_python(tapped(text))
    assert_array_equal(kind.extract(events), kind.extract(Typist(0).type(text)))


def test_copied_timings_are_a_replay_with_any_touch_or_none():
    earlier = OWN.trace(OWN.extract(tapped(TEXT)))[None]
    for copy in (Typist(0).type(TEXT), [event | {"x": event["x"] ** 3} for event in tapped(TEXT)]):
        assert OWN.is_copy(OWN.trace(OWN.extract(copy)), earlier)


@pytest.mark.parametrize("kind", [PHRASE, OWN])
def test_touch_tells_apart_people_with_one_rhythm(kind):
    rng = np.random.default_rng(0)
    owner = tapper(rng)
    template = train(kind, owner(10), crowd(lambda: tapper(rng), 20, 10))
    mimics = [
        np.c_[own[:, :2], other[:, 2:]]
        for own, other in zip(owner(200), strangers(lambda: tapper(rng), 200), strict=True)
    ]
    assert accepted(template, owner(200)) > 0.8
    assert accepted(template, mimics) < 0.25 < 0.5 < accepted(template, untouched(mimics), threshold=1)


def test_units_do_not_matter():
    found = []
    for units in (1, np.array([1 / 64, 1 / 64, 1024, 2.0**-20])):
        rng = np.random.default_rng(1)
        owner, other = (tapper(rng, lambda touch, units=units: touch * units) for _ in range(2))
        template = train(OWN, owner(10))
        found.append([np.median(scores(template, person(100))) for person in (owner, other)])
    assert_allclose(*found, rtol=0.25, atol=0.2)


def test_a_stranger_gains_nothing_by_withholding_or_faking_touch():
    rng = np.random.default_rng(2)
    templates = [train(OWN, tapper(rng)(10)) for _ in range(8)]
    attacks = np.array(strangers(lambda: tapper(rng), 100))
    fakes = {
        "no size": attacks[:, :, 2:] * [1, 1, 1, np.nan],
        "no offsets": attacks[:, :, 2:] * [np.nan, np.nan, 1, 1],
        "one key less": attacks[:, :, 2:] * np.c_[[1, 1, np.nan, 1, 1, 1]],
        "huge": 1e36 * rng.uniform(-1, 1, (100, 6, 4)),
        **{f"average, {noise}": AVERAGE + noise * NOISE * rng.normal(size=(100, 6, 4)) for noise in (0.01, 0.4, 1)},
    }
    sent = {name: list(np.float32(np.dstack([attacks[:, :, :2], touch]))) for name, touch in fakes.items()}
    for name, samples in (sent | {"none": untouched(attacks)}).items():
        assert np.mean([accepted(template, samples) for template in templates]) <= 0.015, name


def test_company_in_other_units_or_on_other_phones_does_not_count():
    rng = np.random.default_rng(3)
    own = tapper(rng)(10)
    for change in (lambda touch: touch * [3, 3, 1, 1], lambda touch: touch + np.array([0, 0, 0.3, 0])):
        assert train(PHRASE, own, [tapper(rng, change)(10) for _ in range(20)]).people == 0
    assert train(PHRASE, own, [untouched(tapper(rng)(10)) for _ in range(20)]).people == 0


def test_an_owner_who_enrolled_without_touch_is_judged_on_timing():
    owner = tapper(np.random.default_rng(4))
    template, later = train(OWN, untouched(owner(10)) + owner(2)), owner(5)
    assert_array_equal(scores(template, later), scores(template, untouched(later)))


def test_typings_with_and_without_touch_share_a_window_and_a_template():
    owner, inputs, window = tapper(np.random.default_rng(5)), {"x": OWN}, Window()
    window.add(inputs, [{"x": typing} for typing in untouched(owner(10)) + owner(10)])
    template = train(OWN, Window.from_bytes(window.to_bytes()).observations["x"])
    later = owner(50) + untouched(owner(50))
    found = scores(Template.from_bytes(template.to_bytes(), inputs), later)
    assert_allclose(found, [scores(template, [typing])[0] for typing in later], rtol=1e-3)
    assert np.median(found[:50]) > np.median(found[50:]) + 0.5 > 1.5
    assert json.dumps(template.describe()["inputs"]["x"]["detailed"]["layers"])


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.data())
def test_any_touch_trains_and_scores(data):
    values = st.none() | st.sampled_from([0, 1]) | st.floats(allow_nan=False, allow_infinity=False)
    touch = st.fixed_dictionaries(dict.fromkeys(data.draw(st.sets(st.sampled_from(FIELDS), min_size=1)), values))
    person, kind = Typist(1), KeystrokeInput(phrase=TEXT, min_samples=2)
    typings = [kind.extract([event | data.draw(touch) for event in person.type(TEXT)]) for _ in range(7)]
    template = train(kind, typings[: data.draw(st.integers(2, 4))], [typings[4:5], typings[5:]], max_steps=2)
    assert np.isfinite(scores(template, typings)).all()


@pytest.mark.parametrize(("name", "most_eer", "most_fnmr"), [("phone-pad", 0.025, 0.12), ("phone-pin", 0.063, 0.37)])
def test_real_taps(data_dir, name, most_eer, most_fnmr):
    protocol = PROTOCOLS[name](data_dir)
    bench = bench_of(protocol.inputs)
    matcher = NetworkMatcher(bench)
    ours, plain = bench.run(protocol.trials, [matcher, *plain_matchers(bench.inputs)])
    assert not matcher.faults
    assert ours.eer().value < most_eer < plain.eer().value < 0.13
    assert ours.fmr(2).value < 0.015
    assert ours.fnmr(2).value < most_fnmr
