"""Measure accuracy on public data, and print the tables of docs/design/accuracy.md."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from benchmarks.accuracy.fusion import PAIRINGS, Fused, measure_fusion
from benchmarks.accuracy.logins import DAYS, Logins, measure_logins
from benchmarks.accuracy.protocols import PROTOCOLS, bench_of
from benchmarks.accuracy.tables import figure, markdown, write
from ownhand.errors import OwnhandError
from ownhand.evaluation import metrics
from ownhand.evaluation.bench import Matcher
from ownhand.evaluation.findings import share
from ownhand.evaluation.matchers.network import NetworkMatcher
from ownhand.evaluation.matchers.plain import plain_matchers
from ownhand.evaluation.results import Results
from ownhand.matching.calibration import threshold_of

TARGETS = 0.1, 0.01, 0.001
LOGIN_LOOP = "login-loop"
NAMES = [*PROTOCOLS, LOGIN_LOOP, *PAIRINGS]


@dataclass(frozen=True)
class Measured:
    label: str
    ours: Results
    plain_name: str
    plain: Results | None
    stock: Results | None


def measure(data: Path, with_stock: bool, name: str) -> Measured | Logins | Fused:
    with threadpool_limits(1):
        if name in PROTOCOLS:
            return measure_protocol(name, data, with_stock)
        return measure_logins(data) if name == LOGIN_LOOP else measure_fusion(name, data)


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
    return Measured(name, ours, plain_name, plain, rest[-1] if stock_judged else None)


def equal_errors(results: Results | None) -> list[str]:
    return [figure(results.eer().value), figure(results.pooled_eer().value)] if results else ["–", "–"]


def eer_row(found: Measured, with_stock: bool) -> list[str]:
    eer = found.ours.eer()
    mean, pooled = equal_errors(found.ours)
    ours = [f"**{mean}**", f"{figure(eer.low)}–{figure(eer.high)}", pooled]
    stock = equal_errors(found.stock)[:1] if with_stock else []
    return [found.label, *ours, found.plain_name, *equal_errors(found.plain), *stock]


def threshold_row(found: Measured) -> list[str]:
    ours = found.ours
    rates = [(ours.fmr(threshold), ours.fnmr(threshold)) for threshold in map(threshold_of, TARGETS)]
    counts = [f"{len(ours.genuine):,}", f"{len(ours.attacks):,}"]
    return [found.label, *counts, *(figure(rate.value) for pair in rates for rate in pair)]


def spread_row(found: Measured) -> list[str]:
    cells = []
    for threshold in map(threshold_of, TARGETS):
        by_user = [metrics.fmr(user.attacks, threshold) for user in found.ours.users]
        cells.append(" / ".join(f"{100 * rate:.1f}" for rate in np.quantile(by_user, [0.5, 0.9, 1])))
    return [found.label, str(len(found.ours.users)), *cells]


def login_rows(found: Logins) -> list[list[str]]:
    return [
        [f"{LOGIN_LOOP}, {label}", *map(figure, [*daily, float(np.mean(daily[-3:]))])]
        for label, daily in (("challenged", found.challenged), ("FMR", found.fmr))
    ]


def fusion_row(found: Fused) -> list[str]:
    threshold = threshold_of(0.001)
    compared = [*found.singly, found.both]
    groups = (
        [results.eer() for results in compared],
        [results.pooled_eer() for results in compared],
        [results.fnmr(threshold) for results in compared],
        [results.fmr(threshold) for results in compared],
        [results.fmr(threshold) for results in found.stolen],
    )
    return [found.label, *(" / ".join(figure(rate.value) for rate in rates) for rates in groups)]


def table(title: str, headings: list[str], rows: list[list[str]]) -> str:
    return f"### {title}\n\n{markdown(['Protocol', *headings], rows)}" if rows else ""


def tables(everything: list[Measured | Logins | Fused]) -> str:
    measured = [found for found in everything if isinstance(found, Measured)]
    with_stock = any(found.stock for found in measured)
    eers = ["ownhand", "95% interval", "Pooled", "Plain matcher", "Its EER", "Pooled", *["scikit-learn"] * with_stock]
    rates = [f"{rate} at {share(target)}" for target in TARGETS for rate in ("FMR", "FNMR")]
    spreads = [f"At {share(target)}" for target in TARGETS]
    made = [
        table("Equal error rate", eers, [eer_row(found, with_stock) for found in measured]),
        table("At each target", ["Genuine", "Attacks", *rates], [threshold_row(found) for found in measured]),
        table(
            "Real FMR across users: median / 90th percentile / worst",
            ["Users", *spreads],
            [spread_row(found) for found in measured],
        ),
        table(
            "Logins day by day, at a target of 1%",
            [*(f"Day {day}" for day in DAYS), "Last three"],
            [row for found in everything if isinstance(found, Logins) for row in login_rows(found)],
        ),
        table(
            "Several inputs: the first alone / the second alone / fused",
            ["EER", "Pooled", "FNMR at 0.1%", "FMR at 0.1%", "Fused FMR with the first / second stolen"],
            [fusion_row(found) for found in everything if isinstance(found, Fused)],
        ),
    ]
    return "\n\n".join(filter(None, made))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("protocols", nargs="*", metavar="PROTOCOL", help=f"all, or some of: {', '.join(NAMES)}")
    parser.add_argument("--scikit-learn", action="store_true", help="also measure its default MLP, which is slow")
    parser.add_argument("--jobs", type=int, default=1, help="processes to share the protocols among")
    parser.add_argument("--write", action="store_true", help="replace the tables in docs/design/accuracy.md")
    args = parser.parse_args()
    if unknown := sorted(set(args.protocols) - set(NAMES)):
        parser.error(f"no such protocol: {', '.join(unknown)}")

    errors = Console(stderr=True)
    names = args.protocols or NAMES
    try:
        with ProcessPoolExecutor(args.jobs) as pool:
            found = pool.map(partial(measure, args.data, args.scikit_learn), names)
            text = tables(list(track(found, "Measuring", len(names), console=errors, disable=not errors.is_terminal)))
    except OwnhandError as error:
        sys.exit(str(error))
    print(text)
    if args.write:
        write("design/accuracy.md", "tables", text)


if __name__ == "__main__":
    main()
