"""Will this work, and with what threshold?"""

from collections.abc import Sequence
from typing import Literal

from ownhand.evaluation.findings import Counts, EnrolmentPoint, OperatingPoint, Verdict, bounds, percent, share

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


def judge(
    points: Sequence[OperatingPoint], wanted: float, counts: Counts, curve: Sequence[EnrolmentPoint] = ()
) -> Verdict:
    """Recommend the wanted target if it holds and owners can bear it, or else the nearest one that does."""
    bearable = [point for point in points if point.fnmr.value <= BEARABLE_FNMR]
    holding = [p for p in bearable if p.target_fmr <= wanted and p.fmr.value <= FMR_TOLERANCE * wanted]
    useful = [point for point in bearable if point.fmr.value <= USEFUL_FMR]
    asked = next(point for point in points if point.target_fmr == wanted)
    works: Literal["yes", "partly", "no"]
    if holding:
        point = max(holding, key=lambda point: point.target_fmr)
        works, headline = "yes", f"Yes, with {counts.enrol} samples enrolled. Use {_setting(point)}."
    elif useful:
        point = min(useful, key=lambda point: point.target_fmr)
        if asked.fnmr.value > BEARABLE_FNMR:
            shortfall = f"a target of {share(wanted)} rejects too many owners"
        else:
            shortfall = f"{percent(point.fmr.value)} of strangers get in, not {share(wanted)}"
        works, headline = "partly", f"Partly: {shortfall}. Use {_setting(point)}."
    else:
        point = max(points, key=lambda point: point.target_fmr)
        works, headline = "no", "Not on this data: every threshold that keeps strangers out rejects too many owners."

    detail = [_outcome(point)]
    if works != "no" and asked is not point:
        detail.append(f"At {wanted:g}, those figures were {percent(asked.fmr.value)} and {percent(asked.fnmr.value)}.")
    if works != "yes" and not asked.calibrated and asked.fmr.value < wanted / FMR_TOLERANCE:
        detail.append("The threshold is cautious while few people are enrolled, so more people may change the answer.")
    if works == "yes" and point.fmr.high > FMR_TOLERANCE * wanted:
        detail.append("It would take more people to be sure of so low a rate for strangers.")
    if (unscored := counts.unscored_genuine / counts.genuine_attempts) > BEARABLE_FNMR / 2:
        detail.append(f"{percent(unscored)} of the owners' attempts couldn't be judged at all: the notes say why.")
    if (unscored := counts.unscored_impostor / counts.impostor_attempts) > NOTABLE_UNSCORED:
        detail.append(f"{percent(unscored)} of the strangers' attempts couldn't be judged, which flatters the FMR.")
    detail += _other_enrolments(counts.enrol, curve, more_is_needed=works != "yes")
    if counts.tested_users < FEWEST_USERS or counts.genuine_attempts < FEWEST_ATTEMPTS:
        headline = f"Too little data to say: it takes {FEWEST_USERS} users, with {FEWEST_ATTEMPTS} tests between them."
        return Verdict("unsure", None, None, headline, " ".join(detail))
    if works == "no":
        return Verdict(works, None, None, headline, " ".join(detail))
    return Verdict(works, point.target_fmr, point.threshold, headline, " ".join(detail))


def _setting(point: OperatingPoint) -> str:
    return f"target_fmr {point.target_fmr:g} (threshold {point.threshold:.3g})"


def _outcome(point: OperatingPoint) -> str:
    return (
        f"At target_fmr {point.target_fmr:g}, strangers got in {percent(point.fmr.value)} of the time "
        f"({bounds(point.fmr)}), and owners were rejected {percent(point.fnmr.value)} of the time "
        f"({bounds(point.fnmr)})."
    )


def _other_enrolments(enrol: int, curve: Sequence[EnrolmentPoint], more_is_needed: bool) -> list[str]:
    """Say if more samples would help, or that a new user, who has fewer, will fare worse."""
    eers = {point.enrol: point.eer.value for point in curve}
    if not eers:
        return []
    best, fewest = min(eers, key=eers.__getitem__), min(eers)
    if more_is_needed and best > enrol and eers[best] * NOTABLE_RATIO < eers[enrol]:
        return [f"More samples help: try --enrol {best}."]
    if eers[fewest] > max(NOTABLE_RATIO * eers[enrol], 0.01):
        return [f"New users will fare worse: with {fewest} samples, the EER was {percent(eers[fewest])}."]
    return []
