"""Measure what a template's training gains and where it is weak, and print the tables of docs/training.md."""

import argparse
import sys
from pathlib import Path

import training_first_users
import training_ingredients
import training_missing
from accuracy import figure, markdown
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from ownhand.errors import OwnhandError


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    data = parser.parse_args().data
    try:
        with threadpool_limits(1):
            for table in (training_missing, training_first_users, training_ingredients):
                rows = [[label, *map(figure, rates)] for label, rates in table.rows(data)]
                print(markdown(table.HEADINGS, rows), end="\n\n", flush=True)
    except OwnhandError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
