"""The property that test_company.py tests, for the kinds whose samples aren't plain rows of numbers."""

from functools import cache

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from ownhand.inputs.fingerprint import FingerprintInput
from ownhand.inputs.free_text import FreeTextInput
from tests.support.observations import accepted, train
from tests.support.prints import as_record, encoded, observed
from tests.support.typists import Typist

TEXT, PRINT = FreeTextInput(), FingerprintInput()
GROUPS = st.lists(st.tuples(st.integers(0, 3), st.floats(0.3, 1)), min_size=1, max_size=3)


@cache
def texts(seed, count, gaps=1.0, holds=1.0):
    typist = Typist(seed)
    typings = [typist.type(typist.rng.choice([*"abcdefghijklmnopqrstuvwxyz     "], 45)) for _ in range(count)]
    return [
        TEXT.extract(
            [
                key | {"down": gaps * key["down"], "up": gaps * key["down"] + holds * (key["up"] - key["down"])}
                for key in typing
            ]
        )
        for typing in typings
    ]


def free_text(_):
    """Give the input, its threshold, each owner's samples to enrol and to test, attacks, and sorts of company."""
    sorts = [
        [texts(20, 60)[at : at + 5] for at in range(0, 60, 2)],  # one tester
        [texts(seed, 5, gaps=1.3) for seed in range(30, 60)],
        [texts(seed, 5, holds=0.7) for seed in range(60, 90)],
        [texts(seed, 5) for seed in range(90, 120)],
    ]
    owners = [(texts(seed, 12)[:5], texts(seed, 12)[5:]) for seed in range(8)]
    return TEXT, 2, owners, [texts(seed, 1)[0] for seed in range(200, 400)], sorts


def prints(data_dir):
    def fingers(database):
        files = sorted((data_dir / "fingerprint" / database).glob("*.iso"))
        found = [observed({"record": encoded(file.read_bytes())}) for file in files]
        return [found[at : at + 8] for at in range(0, len(found), 8)]

    real, rng = fingers("fvc2002-db1"), np.random.default_rng(0)
    sorts = [
        [real[2][at : at + 3] for at in range(6)],  # one tester
        [finger[:3] for finger in fingers("fvc2004-db2")],
        [[observed(as_record(rng.uniform(0, 360, (30, 3))))] * 3 for _ in range(10)],
        [finger[:3] for finger in real[2:5]],
    ]
    owners = [(finger[:3], finger[3:]) for finger in real[:2]]
    return PRINT, 3, owners, [one for finger in real[5:] for one in finger], sorts


@pytest.fixture(scope="module", params=[free_text, prints])
def collection(request, data_dir):
    spec, threshold, owners, attacks, sorts = request.param(data_dir)

    def rates(company):
        templates = [(train(spec, own, company), later) for own, later in owners]
        return np.mean([[accepted(one, rows, threshold) for rows in (later, attacks)] for one, later in templates], 0)

    return rates, rates([]), sorts, 10**-threshold


@settings(max_examples=4, phases=[Phase.generate])
@given(groups=GROUPS)
def test_no_company_lets_in_many_more_strangers_or_shuts_the_owner_out(collection, groups):
    rates, (owners_alone, strangers_alone), sorts, target = collection
    owners, strangers = rates([one for sort, share in groups for one in sorts[sort][: round(share * len(sorts[sort]))]])
    assert strangers <= strangers_alone + 2 * target, groups
    assert owners >= owners_alone - 0.25, groups
    assert owners_alone > 0.2
