"""Measure accuracy on public data, and print the tables of docs/accuracy.md."""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from accuracy_protocols import IN_SAMPLE, PROTOCOLS
from rich.console import Console
from rich.progress import track
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from ownhand.errors import OwnhandError
from ownhand.evaluation import metrics
from ownhand.evaluation.bench import Bench, Matcher
from ownhand.evaluation.findings import share, threshold_of
from ownhand.evaluation.matchers.network import NetworkMatcher
from ownhand.evaluation.matchers.plain import plain_matchers
from ownhand.evaluation.results import Results

PAGE = Path(__file__).resolve().parent.parent / "docs/accuracy.md"
START, END = "<!-- tables: written by benchmarks/accuracy.py --write -->", "<!-- end of tables -->"
TARGETS = 0.1, 0.01, 0.001


@dataclass(frozen=True)
class Measured:
    label: str
    ours: Results
    plain_name: str
    plain: Results | None
    stock: Results | None


def measure(name: str, data: Path, with_stock: bool) -> Measured:
    protocol = PROTOCOLS[name](data)
    bench = Bench(protocol.inputs)
    rivals = plain_matchers(bench.inputs)
    stock: list[Matcher] = []
    if with_stock and not any(spec.kind == "fingerprint" for spec in bench.inputs.values()):
        from accuracy_peer import StockMlp

        stock = [StockMlp(input_name, spec.kind) for input_name, spec in bench.inputs.items()]
    ours, *rest = bench.run(protocol.trials, [NetworkMatcher(bench), *rivals, *stock])
    named = [(rival.name, results) for rival, results in zip(rivals, rest, strict=False)]
    plain_name, plain = min(named, key=lambda rival: rival[1].user_eers.mean(), default=("–", None))
    stock_judged = stock and np.isfinite(rest[-1].genuine).any()
    label = f"{name} (in-sample)" if name in IN_SAMPLE else name
    return Measured(label, ours, plain_name, plain, rest[-1] if stock_judged else None)


def figure(rate: float) -> str:
    return f"{100 * rate:.2f}"


def equal_errors(results: Results | None) -> list[str]:
    return [figure(results.eer().value), figure(results.pooled_eer().value)] if results else ["–", "–"]


def eer_row(found: Measured) -> list[str]:
    eer = found.ours.eer()
    mean, pooled = equal_errors(found.ours)
    ours = [f"**{mean}**", f"{figure(eer.low)}–{figure(eer.high)}", pooled]
    return [found.label, *ours, found.plain_name, *equal_errors(found.plain), equal_errors(found.stock)[0]]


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


def table(title: str, headings: list[str], rows: list[list[str]]) -> str:
    rule = ["---", *["--:"] * len(headings)]
    return "\n".join(
        [f"### {title}", "", *(f"| {' | '.join(row)} |" for row in (["Protocol", *headings], rule, *rows))]
    )


def tables(measured: list[Measured]) -> str:
    eers = ["ownhand", "95% interval", "Pooled", "Plain matcher", "Its EER", "Pooled", "scikit-learn"]
    rates = [f"{rate} at {share(target)}" for target in TARGETS for rate in ("FMR", "FNMR")]
    spreads = [f"At {share(target)}" for target in TARGETS]
    return "\n\n".join(
        [
            table("Equal error rate", eers, [eer_row(found) for found in measured]),
            table("At each target", ["Genuine", "Attacks", *rates], [threshold_row(found) for found in measured]),
            table(
                "Real FMR across users: median / 90th percentile / worst",
                ["Users", *spreads],
                [spread_row(found) for found in measured],
            ),
        ]
    )


def with_tables(page: str, new: str) -> str:
    return f"{page[: page.index(START)]}{START}\n\n{new}\n\n{page[page.index(END) :]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("protocols", nargs="*", metavar="PROTOCOL", help=f"all, or some of: {', '.join(PROTOCOLS)}")
    parser.add_argument("--scikit-learn", action="store_true", help="also measure its default MLP, which is slow")
    parser.add_argument("--write", action="store_true", help="replace the tables in docs/accuracy.md")
    args = parser.parse_args()
    if unknown := sorted(set(args.protocols) - PROTOCOLS.keys()):
        parser.error(f"no such protocol: {', '.join(unknown)}")

    errors = Console(stderr=True)
    names = track(args.protocols or list(PROTOCOLS), "Measuring", console=errors, disable=not errors.is_terminal)
    try:
        with threadpool_limits(1):
            text = tables([measure(name, args.data, args.scikit_learn) for name in names])
    except OwnhandError as error:
        sys.exit(str(error))
    print(text)
    if args.write:
        PAGE.write_text(with_tables(PAGE.read_text("utf-8"), text), "utf-8")


if __name__ == "__main__":
    main()
