"""Measure what a template's training gains and where it is weak, and print the tables of docs/training.md."""

import argparse
import sys
from collections.abc import Iterable
from pathlib import Path

import training_first_users
import training_ingredients
import training_missing
from accuracy import figure
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from ownhand.errors import OwnhandError


def markdown(headings: list[str], rows: Iterable[tuple[str, list[float]]]) -> str:
    """Each row is a label and its rates, which are shown as percent."""
    cells = [[label, *map(figure, rates)] for label, rates in rows]
    rule = ["---", *["--:"] * (len(headings) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, rule, *cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    data = parser.parse_args().data
    try:
        with threadpool_limits(1):
            for table in (training_missing, training_first_users, training_ingredients):
                print(markdown(table.HEADINGS, table.rows(data)), end="\n\n", flush=True)
    except OwnhandError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
