"""A hypothesis strategy for any key events that pass validation."""

from hypothesis import strategies as st

from tests.support.typists import Typist

_NAMES = "Shift Control Meta Alt CapsLock Backspace Delete ArrowLeft ArrowRight Home End Enter Dead Unidentified"
_keys = st.sampled_from([*"abvxé \u0301", *_NAMES.split(), "", None]) | st.text(max_size=5)
_times = st.floats(0, 3000) | st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from([1e308, -1e308])
_changes = st.fixed_dictionaries(
    {}, optional={"key": _keys, "down": _times, "up": st.none() | _times, "edited": st.booleans()}
)


@st.composite
def _damaged(draw):
    """Start from a sound typing, since events that are all random seldom get past the first check."""
    events = Typist(draw(st.integers(0, 9))).type(
        draw(st.sampled_from(["abab\n", "\naé\n\n", "a vex of a box, a bee"]))
    )
    for change in draw(st.lists(_changes, max_size=8)):
        at = draw(st.integers(0, len(events) - 1))
        events[at : at + draw(st.integers(0, 1))] = [events[at] | change]
    return events


any_events = _damaged() | st.lists(_changes.map(lambda change: {"down": 0.0} | change), max_size=20)
