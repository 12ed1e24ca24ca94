"""Measure what training gains and whether thresholds hold, and print the tables of docs/design/training.md."""

import argparse
import sys
from pathlib import Path

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from benchmarks.accuracy import company, first_users, gains, missing, selection
from benchmarks.accuracy.tables import markdown, write
from ownhand.errors import OwnhandError

TABLES = {"gains": gains, "company": company, "first-users": first_users, "missing": missing, "selection": selection}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"all, or some of: {', '.join(TABLES)}")
    parser.add_argument("--write", action="store_true", help="replace the tables in docs/design/training.md")
    args = parser.parse_args()
    if unknown := sorted(set(args.tables) - set(TABLES)):
        parser.error(f"no such table: {', '.join(unknown)}")
    try:
        with threadpool_limits(1):
            for name in args.tables or TABLES:
                text = markdown(TABLES[name].HEADINGS, list(TABLES[name].rows(args.data)))
                print(text, end="\n\n", flush=True)
                if args.write:
                    write("design/training.md", name, text)
    except OwnhandError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
