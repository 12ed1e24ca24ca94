"""Measure accuracy on public data, for docs/design/accuracy.md, its plot and the README."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from benchmarks.accuracy import headlines
from benchmarks.accuracy.fusion import PAIRINGS, Fused, measure_fusion
from benchmarks.accuracy.logins import DAYS, Logins, measure_logins
from benchmarks.accuracy.measuring import Measured, measure_protocol
from benchmarks.accuracy.protocols import PROTOCOLS
from benchmarks.accuracy.tables import DOCS, README, figure, markdown, write
from ownhand.errors import OwnhandError
from ownhand.evaluation import metrics
from ownhand.evaluation.findings import share
from ownhand.evaluation.results import Results
from ownhand.matching.calibration import threshold_of

TARGETS = 0.1, 0.01, 0.001
FUSED_THRESHOLD = threshold_of(0.001)
LOGIN_LOOP = "login-loop"
NAMES = [*PROTOCOLS, LOGIN_LOOP, *PAIRINGS]


def measure(data: Path, with_stock: bool, name: str) -> Measured | Logins | Fused:
    with threadpool_limits(1):
        if name in PROTOCOLS:
            return measure_protocol(name, data, with_stock)
        return measure_logins(data) if name == LOGIN_LOOP else measure_fusion(name, data)


def equal_errors(results: Results | None) -> list[str]:
    return [figure(results.eer().value), figure(results.pooled_eer().value)] if results else ["–", "–"]


def eer_row(found: Measured, with_stock: bool) -> list[str]:
    eer = found.ours.eer()
    mean, pooled = equal_errors(found.ours)
    ours = [f"**{mean}**", figure(eer.low), figure(eer.high), pooled]
    stock = equal_errors(found.stock)[:1] if with_stock else []
    return [found.label, *ours, found.plain_name, *equal_errors(found.plain), *stock]


def threshold_row(found: Measured) -> list[str]:
    ours = found.ours
    rates = [(ours.fmr(threshold), ours.fnmr(threshold)) for threshold in map(threshold_of, TARGETS)]
    counts = [f"{len(ours.genuine):,}", f"{len(ours.attacks):,}"]
    return [found.label, *counts, *(figure(rate.value) for pair in rates for rate in pair)]


def spread_row(found: Measured) -> list[str]:
    by_user = [metrics.fmr(user.attacks, threshold_of(found.default_target)) for user in found.ours.users]
    spread = map(figure, np.quantile(by_user, [0.5, 0.9, 1]))
    return [found.label, str(len(by_user)), share(found.default_target), *spread]


def login_rows(found: Logins) -> list[list[str]]:
    return [
        ["Owners asked for a code", *map(figure, found.challenged)],
        ["Strangers accepted", *map(figure, found.fmr)],
    ]


def fusion_row(found: Fused) -> list[str]:
    compared = [*found.singly, found.both]
    rates = [results.eer() for results in compared] + [results.fnmr(FUSED_THRESHOLD) for results in compared]
    return [found.label, *(figure(rate.value) for rate in rates)]


def stolen_row(found: Fused) -> list[str]:
    return [found.label, *(figure(results.fmr(FUSED_THRESHOLD).value) for results in (found.both, *found.stolen))]


def tables(everything: list[Measured | Logins | Fused]) -> dict[str, str]:
    """Give each table that has rows, under the name of its place in the page."""
    measured, logins, fused = (
        [one for one in everything if isinstance(one, sort)] for sort in (Measured, Logins, Fused)
    )
    with_stock = any(found.stock for found in measured)
    eers = ["EER", "Low", "High", "Pooled", "Plain matcher", "Its EER", "Its pooled", *["scikit-learn"] * with_stock]
    rates = [f"{rate} at {share(target)}" for target in TARGETS for rate in ("FMR", "FNMR")]
    joined = [f"{rate}, {inputs}" for rate in ("EER", "FNMR") for inputs in ("first", "second", "both")]
    made = {
        "equal-errors": (eers, [eer_row(found, with_stock) for found in measured]),
        "targets": (["Owners' attempts", "Strangers' attempts", *rates], list(map(threshold_row, measured))),
        "spread": (["Users", "Target", "Median", "90th percentile", "Worst"], list(map(spread_row, measured))),
        LOGIN_LOOP: ([f"Day {day}" for day in DAYS], [row for found in logins for row in login_rows(found)]),
        "fusion": (joined, list(map(fusion_row, fused))),
        "stolen": (["FMR, neither stolen", "FMR, first stolen", "FMR, second stolen"], list(map(stolen_row, fused))),
    }
    return {
        name: markdown([name if name == LOGIN_LOOP else "Protocol", *headings], rows)
        for name, (headings, rows) in made.items()
        if rows
    }


def publish(everything: list[Measured | Logins | Fused]) -> None:
    for name, text in tables(everything).items():
        write("design/accuracy.md", name, text)
    measured = {found.label: found for found in everything if isinstance(found, Measured)}
    write(README, "accuracy", headlines.table(measured))
    headlines.plot(measured, DOCS / "images/det.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("protocols", nargs="*", metavar="PROTOCOL", help=f"all, or some of: {', '.join(NAMES)}")
    parser.add_argument("--scikit-learn", action="store_true", help="also measure its default MLP, which is slow")
    parser.add_argument("--jobs", type=int, default=1, help="processes to share the protocols among")
    parser.add_argument(
        "--write", action="store_true", help="replace the manual's tables and plot, and the README's table"
    )
    args = parser.parse_args()
    if unknown := sorted(set(args.protocols) - set(NAMES)):
        parser.error(f"no such protocol: {', '.join(unknown)}")
    if args.write and args.protocols:
        parser.error("--write replaces whole tables, so it needs every protocol")

    errors = Console(stderr=True)
    names = args.protocols or NAMES
    try:
        with ProcessPoolExecutor(args.jobs) as pool:
            found = pool.map(partial(measure, args.data, args.scikit_learn), names)
            everything = list(track(found, "Measuring", len(names), console=errors, disable=not errors.is_terminal))
    except OwnhandError as error:
        sys.exit(str(error))
    print(*tables(everything).values(), sep="\n\n")
    if args.write:
        publish(everything)


if __name__ == "__main__":
    main()
