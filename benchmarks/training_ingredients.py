"""What each ingredient of training gains: the equal error rate with that one left out."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

import numpy as np
from accuracy_protocols import PROTOCOLS, Protocol, bench_of

from ownhand.evaluation.matchers.network import NetworkMatcher
from ownhand.inputs.keystroke import prior
from ownhand.inputs.variation import deviations, examples, owner, whitening
from ownhand.matching import training
from ownhand.matching.settings import NetworkChoice

TRIED = "cmu-ten", "cmu-first-ten", "bksd"
HEADINGS = ["Change", *TRIED]
SEEDS = range(5)


@dataclass(frozen=True)
class Change:
    network: dict[str, Any] = field(default_factory=dict)
    patches: list[tuple[ModuleType, str, object]] = field(default_factory=list)
    """For what no setting reaches: a module, a name that it must have, and what stands in for it."""


CHANGES = {
    'No hidden layer: `"hidden": []`': Change({"hidden": []}),
    "The perceptron rule": Change({"rule": "perceptron"}),
    "No training: the plain matcher that it starts as": Change(
        patches=[(training, "learn", lambda start, *_: start())]
    ),
    "No weight decay": Change({"weight_decay": 0}),
    "The size and shape of the user's deviations from their own samples alone": Change(
        patches=[(owner, "_SCALE_WORTH", 0), (owner, "_SHAPE_WORTH", 0)]
    ),
    "No drift between days": Change(patches=[(owner, "_WANDER", 0), (prior, "_DRIFT", 0)]),
    "Correlations left in": Change(patches=[(whitening, "_AXES", 0)]),
    "No rarity in the start": Change(patches=[(deviations, "_RARITY", 0)]),
    "Real people as they are, not blended": Change(patches=[(examples, "_NOVELTY", 0)]),
}


def rows(data: Path) -> Iterator[tuple[str, list[float]]]:
    protocols = [PROTOCOLS[name](data) for name in TRIED]
    defaults = np.array([_eers(protocol, Change()) for protocol in protocols])
    yield "**None: the defaults**", defaults.mean(axis=1).tolist()
    for label, change in CHANGES.items():
        yield label, [float(np.mean(_eers(protocol, change))) for protocol in protocols]
    yield "*Chance: the defaults' worst seed less their best*", np.ptp(defaults, axis=1).tolist()


def _eers(protocol: Protocol, change: Change) -> list[float]:
    """Give the mean of the users' equal error rates, for each seed."""
    bench = bench_of(protocol.inputs)
    matchers = [NetworkMatcher(bench, NetworkChoice(**change.network, seed=seed)) for seed in SEEDS]
    with ExitStack() as stack:
        for module, name, stand_in in change.patches:
            stack.enter_context(patch.object(module, name, stand_in))
        found = bench.run(protocol.trials, matchers)
    if any(matcher.not_enrolled for matcher in matchers):  # their errors would pass for the ingredient's gain
        raise RuntimeError(f"Some users couldn't be enrolled with {change}.")
    return [results.eer().value for results in found]
