"""Joining several inputs in one network, so that each counts and a stolen one isn't enough."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log

import numpy as np

from ownhand.inputs.base import Examples, Floats, Input, Observation, Others
from ownhand.matching.calibration import Curve
from ownhand.network.activations import Array
from ownhand.network.model import Network

# Held-out samples that get this share of the way from strangers to the imagined owner bear that owner out.
# More distrusts an input for one poor sample.
_BORNE_OUT = 0.85
# The share of negatives in which all inputs but one are the user's own. More guards against a stolen input,
# and costs the owner who has a bad day with one.
_PARTLY_OWN = 0.5
# At the default target, this share of thieves may pass, if stopping the rest turns away no more than that share of
# the imagined owner, who varies more than most real ones. Stopping more thieves costs the owner more.
_THIEVES_PASSING = 0.03
_OWNER_REFUSED = 0.17
# With no real people behind an input, its owner is imagined more widely still, so this much more may be turned away.
_UNREAL_OWNER = 0.2
# An input that would pass the first share of thieves even at that cost gets less of it, and at the second none.
_WEAK, _USELESS = 0.25, 0.45
# Log-odds against a stranger: at the default target, and at the loosest target for which thieves count at all.
_GUARDED = log(999)
_UNGUARDED = log(32)


def tempered(
    examples: Examples, spec: Input, own: Sequence[Observation], others: Others, rng: np.random.Generator
) -> Examples:
    """Move the imagined owner toward strangers, as far as the user's held-out samples fall short.

    Alone, an input is ranked the same however good it is taken to be. Joined, an overrated one drowns the others.
    """
    held = len(own) // 3
    if not held or spec.is_heavy:
        return examples
    encoder, trial = spec.fit(own[:-held], others, rng)
    if not (tests := [observation for observation in own[-held:] if not encoder.objection(observation)]):
        return examples
    real, imagined, other = (
        rows.mean(axis=0) @ trial.shortcut for rows in (encoder.encode(tests), trial.positives, trial.negatives)
    )
    if imagined <= other or (kept := max(float((real - other) / (imagined - other)) / _BORNE_OUT, 0)) >= 1:
        return examples
    middle = examples.negatives.mean(axis=0)
    scatter = _join([examples.negatives], rng, len(examples.positives)) - middle
    return replace(examples, positives=middle + kept * (examples.positives - middle) + (1 - kept**2) ** 0.5 * scatter)


def fuse(parts: Sequence[Examples], rng: np.random.Generator) -> Examples:
    """Pair the inputs' rows at random: what a finger shows says nothing of how its owner types."""
    if len(parts) == 1:
        return parts[0]
    count = max(len(part.negatives) for part in parts)
    partly = int(count * _PARTLY_OWN / len(parts)) + 1
    negatives = [_join([part.negatives for part in parts], rng, int(count * (1 - _PARTLY_OWN)) + 1)]
    for odd in parts:
        negatives.append(_join([part.negatives if part is odd else part.positives for part in parts], rng, partly))
    return Examples(
        positives=_join([part.positives for part in parts], rng, max(count, *(len(part.positives) for part in parts))),
        negatives=np.vstack(negatives),
        strangers=_join([part.strangers for part in parts], rng),
        people=min(part.people for part in parts),
        realism=max(part.realism for part in parts),
        shortcut=np.concatenate([part.shortcut for part in parts]),
    )


def paces(parts: Sequence[Examples]) -> Floats:
    """Give a factor for each column of a joined row, by which every input learns as fast as its own realism allows.

    A column scaled by k moves the output k squared times as fast.
    """
    realisms = np.array([part.realism for part in parts], np.float32)
    factors: Floats = np.sqrt(realisms / realisms.max())
    return factors.repeat([len(part.shortcut) for part in parts])


def guard(curve: Curve, network: Network, parts: Sequence[Examples], owner: Array, rng: np.random.Generator) -> Curve:
    """Lower the scores that a thief reaches: a stranger who holds some of the user's inputs. No score is raised."""
    cost = _OWNER_REFUSED + _UNREAL_OWNER * (1 - min(part.realism for part in parts))
    bar = max((_bar(network.weighted_sum(rows), owner, cost) for rows in _thieves(parts, rng)), default=-np.inf)
    outputs, odds = curve[0], curve[1]
    usual = np.median(owner)
    if bar >= usual or np.interp(bar, outputs, odds) <= _GUARDED:
        return curve
    bend = np.array([np.interp(_UNGUARDED, odds, outputs), bar, usual])
    knots = np.union1d(outputs, bend)
    ceiling = np.interp(knots, bend, [_UNGUARDED, _GUARDED, np.interp(usual, outputs, odds)], np.inf, np.inf)
    return np.array([knots, np.minimum(np.interp(knots, outputs, odds), ceiling)])


def _thieves(parts: Sequence[Examples], rng: np.random.Generator) -> Iterator[Floats]:
    """Give the rows of each sort of thief: with one of the inputs, and with all but one."""
    alone = np.eye(len(parts), dtype=bool)
    for held in np.unique(np.vstack([alone, ~alone]), axis=0):
        if held.any() and not held.all():
            yield _join([p.positives if own else p.strangers for p, own in zip(parts, held, strict=True)], rng)


def _bar(thieves: Array, owner: Array, cost: float) -> float:
    """Give the output that stops these thieves, as far as it is worth refusing up to `cost` of the owner's tries."""
    passing = np.mean(thieves >= np.quantile(owner, cost))
    refused = np.interp(passing, [_WEAK, _USELESS], [cost, 0])
    return float(min(np.quantile(thieves, 1 - _THIEVES_PASSING), np.quantile(owner, refused))) if refused else -np.inf


def _join(groups: Sequence[Floats], rng: np.random.Generator, count: int | None = None) -> Floats:
    count = count or max(map(len, groups))
    return np.hstack([group[np.resize(rng.permutation(len(group)), count)] for group in groups])
