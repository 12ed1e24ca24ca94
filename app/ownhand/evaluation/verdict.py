"""Will this work, and with what threshold?"""

from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, Context
from typing import Literal

import numpy as np

from ownhand.evaluation.findings import (
    Counts,
    EnrolmentPoint,
    NewUsers,
    OperatingPoint,
    Verdict,
    bounds,
    percent,
    share,
)
from ownhand.evaluation.metrics import Scores
from ownhand.service.definitions import HIGHEST_TARGET, LOWEST_TARGET

BEARABLE_FNMR = 0.25
"""A rejected owner is asked for another factor. Past one login in four, that is no longer the exception."""
FMR_TOLERANCE = 2
"""How many times its target a real FMR may be."""
USEFUL_FMR = 0.2
"""A check that lets in more strangers than this adds too little to be worth running."""
NOTABLE_RATIO = 1.25
"""Equal error rates closer than this, on the few users of the enrolment curve, may differ by chance."""
NOTABLE_UNSCORED = 0.1
"""Unjudged attacks count as rejected, though a real stranger would try again. Fewer than this hardly move the FMR."""
FEWEST_USERS, FEWEST_ATTEMPTS = 8, 30
"""With fewer tested users or attempts of their own, one unusual person or slip decides the answer."""


def advise(points: Sequence[OperatingPoint], wanted: float) -> tuple[Literal["yes", "partly", "no"], OperatingPoint]:
    """Choose the wanted target if it holds and owners can bear it, or else the nearest one that does."""
    bearable = [point for point in points if point.fnmr.value <= BEARABLE_FNMR]
    if holding := [p for p in bearable if p.target_fmr <= wanted and p.fmr.value <= FMR_TOLERANCE * wanted]:
        return "yes", max(holding, key=lambda point: point.target_fmr)
    if useful := [point for point in bearable if point.fmr.value <= USEFUL_FMR]:
        return "partly", min(useful, key=lambda point: point.target_fmr)
    return "no", next(point for point in points if point.target_fmr == wanted)


def strictest_bearable(genuine: Scores) -> float:
    """Give the lowest target that owners can bear, rounded up. If it lets in too many strangers, every target does."""
    score = np.sort(genuine)[int(BEARABLE_FNMR * len(genuine))]
    target = np.clip(np.nextafter(10.0 ** -max(score, 0), 1), LOWEST_TARGET, HIGHEST_TARGET)
    return float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(str(target)))


def judge(
    points: Sequence[OperatingPoint],
    wanted: float,
    counts: Counts,
    curve: Sequence[EnrolmentPoint] = (),
    new_users: NewUsers | None = None,
) -> Verdict:
    works, point = advise(points, wanted)
    asked = next(point for point in points if point.target_fmr == wanted)
    setting = f"Use a target of {share(point.target_fmr)}."
    detail = [_outcome(point)]
    if works == "yes":
        headline = f"Yes, with {counts.enrol} samples enrolled. {setting}"
    elif works == "no":
        headline = "Not on this data: every target that keeps strangers out rejects too many owners."
        detail.append(
            f"No target let in at most {share(USEFUL_FMR)} of strangers and rejected at most "
            f"{share(BEARABLE_FNMR)} of owners."
        )
    elif asked.fnmr.value > BEARABLE_FNMR:
        headline = f"Partly: a target of {share(wanted)} rejects too many owners. {setting}"
    else:
        headline = f"Partly: {percent(point.fmr.value)} of strangers get in, not {share(wanted)}. {setting}"

    if asked is not point:
        detail.append(f"At {share(wanted)}, those were {percent(asked.fmr.value)} and {percent(asked.fnmr.value)}.")
    if works != "yes" and not asked.calibrated and asked.fmr.value < wanted / FMR_TOLERANCE:
        detail.append("The threshold is cautious while few people are enrolled, so more people may change the answer.")
    if works == "yes" and point.fmr.high > FMR_TOLERANCE * wanted:
        detail.append("It would take more people to be sure of so low a rate for strangers.")
    if works != "yes":
        detail += _more_samples(counts.enrol, curve)
    cautions = list(_cautions(counts, new_users))
    if counts.tested_users < FEWEST_USERS or counts.genuine_attempts < FEWEST_ATTEMPTS:
        headline = f"Too little data to say: it takes {FEWEST_USERS} users, with {FEWEST_ATTEMPTS} tests between them."
        return Verdict("unsure", None, None, headline, " ".join(detail), cautions)
    if works == "no":
        return Verdict(works, None, None, headline, " ".join(detail), cautions)
    detail.append(f"To use {share(point.target_fmr)}, set the collection's target_fmr to {point.target_fmr:g}.")
    return Verdict(works, point.target_fmr, point.threshold, headline, " ".join(detail), cautions)


def _outcome(point: OperatingPoint) -> str:
    return (
        f"At a target of {share(point.target_fmr)}, strangers got in {percent(point.fmr.value)} of the time "
        f"({bounds(point.fmr)}), and owners were rejected {percent(point.fnmr.value)} of the time "
        f"({bounds(point.fnmr)})."
    )


def _cautions(counts: Counts, new: NewUsers | None) -> Iterator[str]:
    if same := counts.same_sitting_users:
        who = "Everyone was" if same == counts.tested_users else f"{same} of the {counts.tested_users} users were"
        yield (
            f"{who} tested on the sitting in which they enrolled, as far as the file shows. People vary more from "
            "day to day, so expect more owners to be rejected in use."
        )
    if new:
        yield (
            f"A new user has {new.enrol} samples, not {counts.enrol}. With {new.enrol}, owners were rejected "
            f"{percent(new.fnmr.value)} of the time ({bounds(new.fnmr)}) at a target of {share(new.target_fmr)}."
        )
    if (unscored := counts.unscored_genuine / counts.genuine_attempts) > BEARABLE_FNMR / 2:
        yield f"{percent(unscored)} of the owners' attempts couldn't be judged at all: the notes say why."
    if (unscored := counts.unscored_impostor / counts.impostor_attempts) > NOTABLE_UNSCORED:
        yield f"{percent(unscored)} of the strangers' attempts couldn't be judged, which flatters the FMR."


def _more_samples(enrol: int, curve: Sequence[EnrolmentPoint]) -> list[str]:
    eers = {point.enrol: point.eer.value for point in curve}
    best = min(eers, key=eers.__getitem__, default=enrol)
    helps = best > enrol and eers[best] * NOTABLE_RATIO < eers[enrol]
    return [f"More samples help: try --enrol {best}."] if helps else []
