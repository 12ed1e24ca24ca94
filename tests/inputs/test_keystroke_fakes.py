"""Scripts and copies are caught, and real typing isn't."""

import numpy as np
import pytest

from benchmarks import typing_alterations as alter
from ownhand.inputs.base import Unusable
from ownhand.inputs.free_text import FreeTextInput
from ownhand.inputs.keys import replay
from ownhand.inputs.keystroke import KeystrokeInput
from tests.support.typists import CMU_PHRASE, Typist, cmu_typings, events_of

TEXT = "a quiet harbour town"
OWN = KeystrokeInput()
KINDS = [KeystrokeInput(phrase=TEXT), OWN, FreeTextInput()]


def traces(kind, typings):
    return np.array([kind.trace(kind.extract(events)) for events in typings])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("even", ["holds", "gaps", "both"])
@pytest.mark.parametrize("jitter", [False, True])
def test_a_script_is_automated(kind, even, jitter):
    rng = np.random.default_rng(0)
    for _ in range(10):
        holds = rng.uniform(50, 130, 20) if even == "gaps" else np.full(20, 80)
        events = events_of(TEXT, holds, rng.uniform(90, 300, 19) if even == "holds" else np.full(19, 150))
        assert kind.extract(alter.jittered(events, rng) if jitter else events).reason == "automated"


def test_a_script_is_caught_on_the_shortest_text_and_through_a_stall():
    assert OWN.extract(events_of("abcd", [80] * 4, [120] * 3)).reason == "automated"
    assert OWN.extract(events_of(TEXT, [80] * 19 + [300], [120] * 18 + [400])).reason == "automated"


def test_equal_holds_are_human_on_a_coarse_clock():
    gaps = np.array([9, 14, 7, 11, 21, 8, 10, 13, 6, 17]) * alter.TICK_MS
    assert OWN.extract(events_of(CMU_PHRASE, [5 * alter.TICK_MS] * 11, gaps)).shape == (10, 2)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("change", [alter.epoch, alter.releases_lost(1), alter.keys_moved(1), alter.keys_moved(2)])
def test_a_jittered_copy_is_recognised_and_a_fresh_typing_is_not(kind, change):
    typist, rng = Typist(0), np.random.default_rng(0)
    typings = [typist.type(TEXT) for _ in range(40)]
    earlier = traces(kind, typings)
    assert earlier[0].nbytes == 32
    copies = traces(kind, [alter.jittered(change(events, rng), rng) for events in typings])
    assert all(kind.is_copy(trace, earlier) for trace in copies)
    assert not any(kind.is_copy(trace, earlier) for trace in traces(kind, [typist.type(TEXT) for _ in range(40)]))


@pytest.mark.parametrize(("change", "is_copy"), [(-5, False), (-4, True), (4, True), (5, False)])
def test_timings_of_any_length_agree_within_four_ms(change, is_copy):
    for ms in range(5, 800):
        trace, earlier = (replay.trace_of(np.full(32, timing)) for timing in (ms + change, ms))
        assert replay.is_copy(trace, earlier[None]) == is_copy


def test_copies_among_the_latest_attempts_do_not_hide_the_next():
    rng, original = np.random.default_rng(0), Typist(0).type(CMU_PHRASE)
    copies = traces(OWN, [alter.jittered(alter.keys_moved(1)(original, rng), rng) for _ in range(40)])
    earlier = np.vstack([traces(OWN, [original]), copies])
    assert all(OWN.is_copy(earlier[at], earlier[:at]) for at in range(1, len(earlier)))


@pytest.mark.parametrize("clock", [alter.epoch, alter.coarse_clock])
def test_real_repeats_are_flagged_less_than_once_in_a_thousand(data_dir, clock):
    rng, flagged = np.random.default_rng(0), []
    for person in range(0, 51, 5):
        found = [OWN.extract(clock(events, rng)) for events in cmu_typings(data_dir, person, slice(None))]
        rows = np.array([OWN.trace(one) for one in found if not isinstance(one, Unusable)])
        flagged += [True] * (len(found) - len(rows))
        flagged += [OWN.is_copy(rows[at], rows[max(0, at - 248) : at]) for at in range(1, len(rows))]
    assert np.mean(flagged) < 0.001
