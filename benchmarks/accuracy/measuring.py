"""Running one protocol with the service's matcher, and with the matchers that it is compared with."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.accuracy.protocols import PROTOCOLS, bench_of
from ownhand.evaluation.bench import Matcher
from ownhand.evaluation.matchers.network import NetworkMatcher
from ownhand.evaluation.matchers.plain import plain_matchers
from ownhand.evaluation.results import Results
from ownhand.inputs.kinds import default_target_fmr


@dataclass(frozen=True)
class Measured:
    label: str
    default_target: float
    ours: Results
    plain_name: str
    plain: Results | None
    stock: Results | None


def measure_protocol(name: str, data: Path, with_stock: bool) -> Measured:
    protocol = PROTOCOLS[name](data)
    bench = bench_of(protocol.inputs)
    rivals = plain_matchers(bench.inputs)
    stock: list[Matcher] = []
    if with_stock and not any(spec.kind == "fingerprint" for spec in bench.inputs.values()):
        from benchmarks.accuracy.stock_mlp import StockMlp

        stock = [StockMlp(input_name, spec.offline().features) for input_name, spec in bench.inputs.items()]
    ours, *rest = bench.run(protocol.trials, [NetworkMatcher(bench), *rivals, *stock])
    named = [(rival.name, results) for rival, results in zip(rivals, rest, strict=False)]
    plain_name, plain = min(named, key=lambda rival: rival[1].user_eers.mean(), default=("–", None))
    stock_judged = stock and np.isfinite(rest[-1].genuine).any()
    return Measured(name, default_target_fmr(bench.inputs), ours, plain_name, plain, rest[-1] if stock_judged else None)
