"""Adding up the scores of a session's samples, to notice a change of person. See docs/design/matching.md."""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple, TypeAlias

from ownhand.matching.template import Template

State: TypeAlias = Literal["owner", "unsure", "stranger"]

EXPECTED_SHARE = 0.425
"""A sample adds suspicion if it scores below this share of the owner's usual score. More catches and alarms more."""
FEW_PEOPLE = 4, 8
"""That level is scaled by (n + 4) / (n + 8) with n other people, since cautious thresholds lower real scores."""
ALARM = 2.5
"""The suspicion at which the session is a stranger's."""
LARGEST_STEP = 1.5
"""The most that one sample moves either sum, so that it takes two to decide."""
ENOUGH_SUPPORT = 2.0
"""The support at which the session is the owner's."""


class Evidence(NamedTuple):
    """What one sample adds to each sum of a `Tally`."""

    suspicion: float
    support: float


FORGED = Evidence(LARGEST_STEP, -LARGEST_STEP)
"""The evidence of a replay or a script."""
UNJUDGED = Evidence(0, -LARGEST_STEP / 2)
"""The evidence of a sample that can't be judged, such as a paste. It accuses nobody, but support doesn't outlast it."""


class Tally(NamedTuple):
    """Two cumulative sums (Page 1954), each of which starts again from zero when it would fall below."""

    suspicion: float = 0.0
    support: float = 0.0

    @property
    def state(self) -> State:
        if self.suspicion >= ALARM:
            return "stranger"
        return "owner" if self.support >= ENOUGH_SUPPORT and self.suspicion <= LARGEST_STEP else "unsure"


def evidence_of(template: Template, inputs: Collection[str], scores: Iterable[float]) -> list[Evidence]:
    """Suspicion measures a score against the owner's usual one, so that a weak input raises few alarms.

    Support measures it against 1, which nine strangers in ten miss, so that a weak input doesn't vouch for anybody.
    `inputs` names those that the samples have.
    """
    usual = min(branch.owner_score for name, branch in template.branches.items() if name in inputs)
    fewer, more = (template.people + extra for extra in FEW_PEOPLE)
    expected = min(EXPECTED_SHARE * usual * fewer / more, LARGEST_STEP)
    return [Evidence(max(expected - score, -LARGEST_STEP), min(score - 1, LARGEST_STEP)) for score in scores]


def add(tally: Tally, evidence: Evidence) -> Tally:
    most = ENOUGH_SUPPORT + LARGEST_STEP  # so that support is soon lost when someone else takes over
    return Tally(max(tally.suspicion + evidence.suspicion, 0), min(max(tally.support + evidence.support, 0), most))
