"""The matcher that serves: a trained network for each user."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from ownhand.datafiles.dataset import Entry
from ownhand.evaluation.bench import Account, Bench, Matcher, Scorer
from ownhand.evaluation.metrics import UNSCORED, Scores
from ownhand.inputs.base import Observation, Unusable
from ownhand.matching.settings import NetworkChoice, choose_network
from ownhand.matching.template import Template
from ownhand.matching.training import train_template
from ownhand.matching.window import needs_of, usable_part
from ownhand.network.learning import TrainingError

_INCOMPLETE = Unusable("too_short", "The sample lacks a required input.")


class NetworkMatcher(Matcher):
    name = "ownhand"

    def __init__(self, bench: Bench, choice: NetworkChoice | None = None) -> None:
        self._bench = bench
        self._weakest: Template | None = None
        self.network = choose_network(bench.inputs, choice)
        self.not_enrolled = 0
        self.faults = Counter[str]()
        """Why attempts couldn't be judged."""

    def calibrated(self, target_fmr: float) -> bool:
        """Tell whether every template so far had enough other people behind it for this target."""
        return self._weakest is not None and self._weakest.calibrated(target_fmr)

    def enrol(self, account: Account) -> Scorer | None:
        if (template := self._train(account)) is None:
            self.not_enrolled += 1
            samples = (usable_part(self._bench.inputs, self._bench.extract(entry)) for entry in account.entries)
            self.faults.update(sample.detail for sample in samples if isinstance(sample, Unusable))
            return None
        if self._weakest is None or template.people < self._weakest.people:
            self._weakest = template
        return partial(self._score, template)

    def _train(self, account: Account) -> Template | None:
        if account.window.samples_needed(self._bench.inputs):
            return None
        needs = needs_of(self._bench.inputs, account.window.observations)
        ready = {name: kind for name, kind in self._bench.inputs.items() if not needs[name]}
        try:
            return train_template(ready, account.window.observations, account.others, self.network)
        except TrainingError as error:
            self.faults[str(error)] += 1
            return None

    def _score(self, template: Template, entries: Sequence[Entry]) -> Scores:
        judged = template.judge([self._usable(entry) for entry in entries])
        self.faults.update(one.detail for one in judged if isinstance(one, Unusable))
        return np.array([UNSCORED if isinstance(one, Unusable) else one for one in judged])

    def _usable(self, entry: Entry) -> dict[str, Observation] | Unusable:
        sample = usable_part(self._bench.inputs, self._bench.extract(entry))
        required = {name for name, kind in self._bench.inputs.items() if not kind.optional}
        return sample if isinstance(sample, Unusable) or required <= sample.keys() else _INCOMPLETE
