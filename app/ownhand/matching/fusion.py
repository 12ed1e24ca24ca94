"""Joining the examples of several inputs into rows for one network."""

from collections.abc import Sequence

import numpy as np

from ownhand.inputs.base import Examples, Floats

# The share of negatives in which all inputs but one are the user's own. More guards against a stolen input,
# and costs the owner who has a bad day with one.
_PARTLY_OWN = 0.5


def fuse(parts: Sequence[Examples], rng: np.random.Generator) -> Examples:
    """Pair the inputs' rows at random: what a finger shows says nothing of how its owner types."""
    if len(parts) == 1:
        return parts[0]

    def join(groups: Sequence[Floats], count: int) -> Floats:
        return np.hstack([group[np.resize(rng.permutation(len(group)), count)] for group in groups])

    count = max(len(part.negatives) for part in parts)
    partly = int(count * _PARTLY_OWN / len(parts)) + 1
    negatives = [join([part.negatives for part in parts], int(count * (1 - _PARTLY_OWN)) + 1)]
    negatives += [join([part.negatives if part is odd else part.positives for part in parts], partly) for odd in parts]
    return Examples(
        positives=join([part.positives for part in parts], max(count, *(len(part.positives) for part in parts))),
        negatives=np.vstack(negatives),
        strangers=join([part.strangers for part in parts], max(len(part.strangers) for part in parts)),
        people=min(part.people for part in parts),
        realism=min(part.realism for part in parts),
        shortcut=np.concatenate([part.shortcut for part in parts]),
    )
