"""Synthetic strangers, made from the people enrolled.

A few dozen people show too little of who may come. So their means and their deviations are recombined into new
people, and a prior stands in for as much as has not been seen yet.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.variation import parameters
from ownhand.inputs.variation.sample import Sample


@dataclass(frozen=True, slots=True)
class Prior:
    """What a kind of input assumes before anyone else is seen. A pool is `pool_size` rows to draw from."""

    centre: Floats
    """The average stranger."""
    within: Floats
    """A pool of samples' deviations from their person's mean."""
    between: Floats
    """A pool of people's deviations from `centre`."""
    impostors: Floats
    """Samples of strangers who may be much like the user. A user who is alone is calibrated on them."""
    scatter: float
    """Negatives are scattered by this share of `between`, since not all strangers are like those seen."""
    drift: float
    """How far one person changes over time, as a share of how far people differ."""
    fades: bool
    """Whether people change steadily, as with practice, so that old samples say less than new ones."""
    nearer: float = 0.0
    """Calibration strangers move toward the user by this times the root of the prior's share."""
    owner_change: Floats | None = None
    """A pool of further ways in which the user may change."""
    stranger_change: Floats | None = None
    """A pool of ways in which a newcomer may differ from someone enrolled."""
    expand: Callable[[Floats], Floats] = np.asarray
    """Adds to rows the values that follow from their others."""
    shift: Callable[[Floats, Floats], tuple[Floats, Floats]] | None = None
    """Corrects strangers' means and deviations for how they may differ from the company. Else `as_if_typical` does."""
    impostor_weight: float = 0.0
    """The least weight that the impostors keep in any company."""
    mismatch: Callable[[Sample], float] = lambda _: 0.0
    """How unlike the prior's expectation a company is. It counts in full up to 3/4, and not at all from 1."""


def impostor_weight(people: float, half: float = parameters.PRIOR_WORTH) -> float:
    """Give the weight of the threshold for someone alone, beside one that rests on so many. It is 1/2 at `half`."""
    return 1 / (1 + (people / half) ** 4)


def pool_size(length: int) -> int:
    """How many rows of this length to draw. More lessens chance in a template, and costs time and memory."""
    return min(1000, 1_200_000 // length)


def draw(pool: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Draw rows in random order, each as often as the others, which leaves less to chance than independent draws."""
    order = rng.permutation(max(count, len(pool)))[:count] + rng.integers(len(pool))
    return pool.take(order, axis=0, mode="wrap")


def _seems_made_up(company: Sample, prior: Prior) -> bool:
    """Tell whether company that its kind already distrusts varies most in other values than the user does."""
    if prior.shift or not prior.impostor_weight:  # a kind with `shift` has compared the noise itself
        return False
    sizes = np.array([np.abs(rows).mean(axis=0) for rows in (prior.within, company.deviations)])
    logs = np.log(sizes + np.median(sizes, axis=1, keepdims=True) / 10 + 1e-9)
    (expected, shared), (_, seen) = np.cov(logs, bias=True)
    return bool(expected > parameters.UNEVEN_NOISE**2 and shared < parameters.LIKE_NOISE * np.sqrt(expected * seen))


class Population:
    """Other people's rows, blended with the prior."""

    def __init__(self, people: Sequence[Floats], prior: Prior, rng: np.random.Generator) -> None:
        sample = Sample(people, prior.centre)
        # Fewer people can't show whether they are of the user's sort, and would teach little anyway.
        trust = float(np.clip(4 - 4 * prior.mismatch(sample), 0, 1)) if len(people) >= 4 else 0
        trust = 0 if trust and _seems_made_up(sample, prior) else trust
        self._sample = sample = sample if trust else Sample([], prior.centre)
        self.prior = prior
        self.size = len(sample.counts)
        self.prior_share = parameters.PRIOR_WORTH / (trust * self.size + parameters.PRIOR_WORTH)
        """The share of what is known that is still the prior's."""
        self.impostor_weight = max(impostor_weight(trust * self.size), prior.impostor_weight)
        each = (1 - self.prior_share) / max(self.size, 1)
        self.centre: Floats = prior.centre + each * (sample.means - prior.centre).sum(axis=0)
        self._offsets = sample.means - self.centre

        blends = rng.standard_normal((len(prior.between), self.size), np.float32) @ self._offsets
        self.between: Floats = self.prior_share**0.5 * prior.between + each**0.5 * blends
        """A pool of new people's deviations from `centre`."""

        usual, varies = np.abs(prior.within).mean(axis=0), sample.counts > 1
        scales = sample.sums(np.abs(sample.deviations)) / sample.counts[:, None].astype(np.float32) + usual / 10
        self.scale: Floats = np.exp(np.log([*scales[varies], usual, usual]).mean(axis=0))
        """A typical person's mean deviation."""

        # Dividing by the root of each person's scale keeps erratic people from setting the shape, but not entirely.
        real = (sample.deviations / sample.spread_out(np.sqrt(scales * self.scale)))[varies.repeat(sample.counts)]
        assumed = max(32, len(prior.within) // 2 - 2 * len(real)) if len(real) else None
        self.shapes: Floats = np.vstack([real, prior.within[:assumed] / usual])
        """A pool of deviations from a person's mean, each column with a mean size of 1."""
        self.shapes /= np.abs(self.shapes).mean(axis=0)

    def as_if_typical(self, means: Floats, habits: Floats) -> Floats:
        """Move synthetic people so that the user is an ordinary one among them.

        A user nearer to the centre than most people suggests that strangers differ less than the company does, so it
        is drawn together. One further out than nearly all suggests that strangers lie that way too, so it is shifted.
        """
        user = habits[np.linalg.norm((habits - self.centre) / self.scale, axis=1).argmin()]  # the most ordinary one
        spread = self._offsets.std(axis=0) + self.scale  # so that no one value decides
        sizes = np.linalg.norm(np.vstack([user - self.centre, self._offsets]) / spread, axis=1) + 1e-9
        low, high = np.quantile(sizes[1:], [0.2, 0.9])
        narrower, shared = min(sizes[0] / low, 1), max(1 - (high / sizes[0]) ** 2, 0)
        offsets = narrower * (means - self.centre) + shared * (user - self.centre)
        return np.asarray(self.centre + offsets, np.float32)

    def drift(self, count: int, rng: np.random.Generator) -> Floats:
        """Draw changes of the user's mean."""
        drift = self.prior.drift * draw(self.between, count, rng)
        return drift if self.prior.owner_change is None else drift + draw(self.prior.owner_change, count, rng)

    def strangers(self, count: int, novelty: float, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Draw so many people's means, and one deviation for each. `novelty` is 0 for real people, 1 for all new.

        Every real person weighs the same, however many samples they have.
        """
        real = round(count * (1 - self.prior_share))
        people = np.arange(real) % max(self.size, 1)
        rows = self._sample.starts[people] + (rng.random(real) * self._sample.counts[people]).astype(np.intp)
        means = draw(self.between, count, rng)
        means[:real] = novelty * means[:real] + (1 - novelty**2) ** 0.5 * self._offsets[people]
        assumed = draw(self.prior.within, count - real, rng)
        return self.centre + means, np.vstack([self._sample.deviations[rows], assumed])
