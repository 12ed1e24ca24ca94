"""Checks on what other people's raw features say of the user's strangers. All rows are on one scale."""

from collections.abc import Sequence

import numpy as np

from ownhand.inputs.base import Floats
from ownhand.inputs.variation.sample import Sample
from ownhand.inputs.vector import parameters
from ownhand.inputs.vector.geometry import Doubles


def mismatch(own: Floats, company: Sample) -> float:
    """Tell how far the user stands out from the company, in where their features lie or in which of them vary most.

    Each is measured against what the company's own most unusual members show. From 1, the company is left out.
    """
    people = len(company.counts)
    found = [((np.vstack([own.mean(axis=0), company.means]) - company.means.mean(axis=0)) ** 2).mean(axis=1)]

    latest = own[-int(np.median(company.counts)) :]
    if len(latest) > 1:
        spreads = company.sums(np.abs(company.deviations)) / company.counts[:, None]
        spreads = np.vstack([np.abs(latest - latest.mean(axis=0)).mean(axis=0), spreads]) + 1e-9
        spreads /= spreads.mean(axis=1, keepdims=True)
        found.append(np.log(spreads / spreads[1:].mean(axis=0) + parameters.RARELY).var(axis=1))
    ratio = max(values[0] / (np.quantile(values[1:], parameters.USUAL) + 1e-9) for values in found)
    return float(ratio * (people - 1) / (people + 1) / parameters.MOST_MISMATCH)


def aligned(own: Floats, people: Sequence[Floats]) -> list[Floats]:
    """Move the company to the user in each feature in which the user lies far outside it.

    Such a difference may come from another device, unit or column order, and then the user's strangers share it.
    A network would take it for the surest sign of the user.
    """
    means = np.array([rows.mean(axis=0) for rows in people])
    offset = own.mean(axis=0) - means.mean(axis=0)
    is_outlying = np.abs(offset) > parameters.OUTLYING * np.sqrt(means.var(axis=0) + own.var(axis=0) / len(own))
    return [rows + is_outlying * offset for rows in people]


def plausible_share(company: Sample, assumed: Doubles) -> float:
    """Give the share of people's differences that most populations would show, for how much each person varies.

    `assumed` is how far two people are taken to differ at least, in each feature, even without company.
    """
    between, within = company.means.var(axis=0), (company.deviations**2).mean(axis=0)
    shown = (between > 0) & (within > 0)
    allowed = parameters.LOOSEST**2 * within + assumed**2 / 2
    return min(float(np.median(allowed[shown] / between[shown])) ** 0.5, 1) if shown.any() else 1


def drawn_in(own: Floats, people: Sequence[Floats], kept: float) -> list[Floats]:
    """Move people toward the user, until they keep this share of their differences.

    Either strangers differ as much as they did, and the owner can pass a strict threshold, or it has to be strict.
    """
    return [rows + (1 - kept) * (own.mean(axis=0) - rows.mean(axis=0)) for rows in people]
