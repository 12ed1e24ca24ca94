import struct
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ownhand.inputs.base import Unusable
from tests.support.prints import Finger, ansi_record, encoded, fault, iso_record, matcher, observed

VIEW = Finger(1).minutiae(0)
WRITERS = pytest.mark.parametrize("write", [iso_record, ansi_record, partial(ansi_record, long=True)])


def read(record):
    return observed({"record": encoded(record)})


def refusal(record):
    return fault({"record": encoded(record)})


def assert_holds(observation, view):
    positions = view[:, 0] - 1j * view[:, 1]
    misses = abs((positions - positions.mean())[:, None] - (observation[:, 0] + 1j * observation[:, 1]))
    assert len(observation) == len(view)
    assert misses.min(axis=1).max() < 1.5
    assert np.cos(observation[misses.argmin(axis=1), 2] - np.radians(view[:, 2])).min() > np.cos(np.radians(1.1))


@pytest.mark.parametrize(
    ("header", "quarter_turn"),
    [
        ("464d5200 20323000 00000042 0000 012c 0190 00c5 00c5 01 00", 64),
        ("464d5200 20323000 0044 00320001 0000 012c 0190 00c5 00c5 01 00", 45),
    ],
)
def test_a_record_spelled_out_from_the_standard(header, quarter_turn):
    minutiae = b"".join(struct.pack(">HHBB", 0x8000 | 100, 10 * i, quarter_turn, 100 - i) for i in range(6))
    x, y, angle, _ = read(bytes.fromhex(header + "00 00 50 06") + minutiae + b"\0\0").T
    assert x == pytest.approx(0, abs=1e-4)
    assert y == pytest.approx([25, 15, 5, -5, -15, -25], abs=0.1)
    assert angle == pytest.approx(np.pi / 2)


@WRITERS
@pytest.mark.parametrize("per_cm", [(197, 197), (394, 394), (224, 150)])
def test_positions_and_angles_survive_any_resolution(write, per_cm):
    assert_holds(read(write(VIEW, per_cm=per_cm)), VIEW)


@WRITERS
def test_padding_and_extended_data_are_ignored(write):
    assert_holds(read(write(VIEW, extended=b"\0\1\0\6ab") + b"\xff" * 300), VIEW)


@pytest.mark.parametrize("write", [iso_record, partial(ansi_record, long=True)])
def test_records_longer_than_two_bytes_can_say(write):
    assert_holds(read(write(VIEW[:9], VIEW, extended=bytes(40_000))), VIEW)


@WRITERS
def test_the_fullest_view_of_the_first_finger_is_read(write):
    assert_holds(read(write(VIEW[:9], VIEW, VIEW[:20], positions=[2, 7, 2], extended=b"\0\1\0\4")), VIEW[:20])


@WRITERS
def test_every_truncation_is_refused(write):
    record = write(VIEW, VIEW[:8], extended=b"\0\1\0\4")
    for length in range(4, len(record)):
        assert "truncated" in refusal(record[:length])


def test_padding_cannot_stand_in_for_missing_minutiae():
    record = bytearray(iso_record(VIEW) + bytes(600))
    record[27] += 5
    assert "truncated" in refusal(record)


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (b"", "isn't an ISO"),
        (b"\x89PNG" + bytes(99), "isn't an ISO"),
        (iso_record(VIEW).replace(b" 20\0", b"030\0", 1), "version"),
        (iso_record(VIEW, per_cm=(0, 197)), "resolution"),
        (iso_record(), "no finger view"),
        (iso_record([]), "fewer than 6"),
        (iso_record(VIEW[:5]), "fewer than 6"),
        (iso_record([VIEW[0]] * 40), "fewer than 6"),
        (iso_record(VIEW * [30, 30, 1]), "spread"),
        (ansi_record(VIEW)[:-4] + b"\xfa\x3c\0\0", "angle"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(record, cause):
    assert cause in refusal(record)


@pytest.fixture(scope="module")
def score():
    return matcher([Finger(1).record(1)])


@WRITERS
@settings(max_examples=150)
@given(changes=st.dictionaries(st.integers(0, 40) | st.integers(0, 200), st.integers(0, 255), max_size=6))
def test_a_damaged_record_is_refused_or_scored(kind, score, write, changes):
    record = bytearray(write(VIEW))
    for position, byte in changes.items():
        record[position] = byte
    value = {"record": encoded(record)}
    assert isinstance(kind.extract(value), Unusable) or np.isfinite(score([value])).all()


def test_other_writers_records(data_dir):
    counts = {"padded.iso": 38, "record-1.ansi378": 100, "record-2.ansi378": 100}
    folder = data_dir / "fingerprint/formats"
    assert {name: len(read((folder / name).read_bytes())) for name in counts} == counts
