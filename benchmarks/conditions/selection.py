"""Choose the settings of fingerprints and free text with one data set left out, and measure them on that set."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

import numpy as np

from benchmarks.accuracy.protocols import PROTOCOLS, Protocol, bench_of
from benchmarks.accuracy.tables import figure, markdown
from ownhand.evaluation.bench import Bench
from ownhand.evaluation.matchers.network import NetworkMatcher
from ownhand.inputs.fingerprint import parameters as prints
from ownhand.inputs.free_text import parameters as text

FACTORS = 1, 3 / 4, 4 / 3
"""The default comes first, so it wins ties."""
RECORDS = "FVC2002 DB1", "FVC2002 DB2", "FVC2004 DB1", "FVC2004 DB2"


def rows(sets: Mapping[str, Protocol], parameters: ModuleType, names: list[str]) -> Iterator[list[str]]:
    """Vary each setting by itself, and take the value with the lowest mean EER on the other sets."""
    defaults = [_eer(protocol, parameters, {}) for protocol in sets.values()]
    errors = np.array(
        [
            [defaults, *([_eer(one, parameters, {name: factor}) for one in sets.values()] for factor in FACTORS[1:])]
            for name in names
        ]
    )
    for left_out, (label, protocol) in enumerate(sets.items()):
        best = np.delete(errors, left_out, axis=2).mean(axis=2).argmin(axis=1)
        chosen = {name: FACTORS[at] for name, at in zip(names, best, strict=True)}
        yield [label, figure(_eer(protocol, parameters, chosen)), figure(defaults[left_out])]


def _eer(protocol: Protocol, parameters: ModuleType, factors: Mapping[str, float]) -> float:
    package = [module for name, module in sys.modules.items() if name.startswith(str(parameters.__package__))]
    # A bench keeps its windows, and which prints they hold depends on the settings.
    bench = Bench(protocol.inputs) if parameters is prints else bench_of(protocol.inputs)
    with ExitStack() as stack:
        for name, factor in factors.items():
            value = factor * getattr(parameters, name)
            for module in (module for module in package if hasattr(module, name)):
                stack.enter_context(patch.object(module, name, value))
        return bench.run(protocol.trials, [NetworkMatcher(bench)])[0].eer().value


def table(data: Path) -> str:
    records = PROTOCOLS["finger-records"](data)
    databases = {name: replace(records, trials=records.trials[3 * at : 3 * at + 3]) for at, name in enumerate(RECORDS)}
    texts = {"Aalto": PROTOCOLS["free-text"](data), "Essays": PROTOCOLS["essays"](data)}
    found = [
        *rows(databases, prints, ["POSITION_ERROR", "DIRECTION_ERROR", "STRAIN"]),
        *rows(texts, text, ["PRIOR_PEOPLE", "RECURRENCE", "FURTHEST"]),
    ]
    return markdown(["Left out", "Settings chosen without it", "The defaults"], found)
