from itertools import combinations

import numpy as np
import pytest

from tests.support.prints import Finger, ansi_record, as_record, encoded, image_file, observed

ADA = Finger(1)
VIEW = ADA.minutiae(0)
RNG = np.random.default_rng(0)


def is_copy(kind, value, *earlier):
    return kind.is_copy(kind.trace(observed(value)), np.array([kind.trace(observed(one)) for one in earlier]))


@pytest.mark.parametrize(
    "value",
    [
        as_record(VIEW),
        as_record(RNG.permutation(VIEW)),
        as_record(np.add(VIEW, [500, 31, 0])),
        as_record(np.c_[VIEW[:, 1], 400 - VIEW[:, 0], VIEW[:, 2] + 90]),
        as_record(VIEW + RNG.uniform(-1, 1, VIEW.shape)),
        {"record": encoded(ansi_record(VIEW))},
    ],
    ids=["same", "reordered", "shifted", "rotated", "jittered", "other standard"],
)
def test_the_same_capture_is_a_copy(kind, value):
    assert is_copy(kind, value, ADA.record(1), ADA.record(0), ADA.record(2))


def test_an_image_in_another_format_is_a_copy(kind):
    assert is_copy(kind, {"image": encoded(image_file(ADA.grey(0), "BMP"))}, ADA.image(0))


def test_another_press_is_not(kind):
    assert not any(is_copy(kind, ADA.record(one), ADA.record(other)) for one, other in combinations(range(12), 2))


def test_an_empty_trace_does_not_make_a_copy_of_everything(kind):
    trace = kind.trace(observed(ADA.record(0)))
    assert trace.nbytes <= 64
    assert not kind.is_copy(trace, np.zeros_like(trace)[None])


def test_no_real_impression_is_a_copy_of_another(kind, data_dir):
    files = sorted((data_dir / "fingerprint").glob("fvc*/*.iso"))
    traces = np.array([kind.trace(observed({"record": encoded(file.read_bytes())})) for file in files])
    assert len(traces) == 320
    assert not any(kind.is_copy(traces[i], traces[:i]) for i in range(1, len(traces)))
