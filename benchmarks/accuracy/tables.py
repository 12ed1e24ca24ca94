"""Markdown tables, and writing them into a page of the manual."""

import argparse
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from ownhand.errors import OwnhandError

DOCS = Path(__file__).resolve().parents[2] / "docs"
README = "../README.md"


def figure(rate: float) -> str:
    return f"{100 * rate:.2f}"


def markdown(headings: list[str], rows: list[list[str]]) -> str:
    rule = ["---", *["--:"] * (len(headings) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, rule, *rows))


def write(page: str, name: str, text: str) -> None:
    """Replace what stands between `<!-- NAME: written by … -->` and `<!-- end of NAME -->` in a page under docs/."""
    old = (DOCS / page).read_text("utf-8")
    start, end = old.index("\n", old.index(f"<!-- {name}: written by ")), old.index(f"<!-- end of {name} -->")
    (DOCS / page).write_text(f"{old[:start]}\n\n{text}\n\n{old[end:]}", "utf-8")


def measure_tables(description: str, page: str, tables: Mapping[str, Callable[[Path], str]]) -> None:
    """Run a command that makes the named tables from a folder of data, prints them, and can write them into `page`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"all, or some of: {', '.join(tables)}")
    parser.add_argument("--write", action="store_true", help=f"replace the tables in docs/{page}")
    args = parser.parse_args()
    if unknown := sorted(set(args.tables) - set(tables)):
        parser.error(f"no such table: {', '.join(unknown)}")
    try:
        with threadpool_limits(1):
            for name in args.tables or tables:
                text = tables[name](args.data)
                print(text, end="\n\n", flush=True)
                if args.write:
                    write(page, name, text)
    except OwnhandError as error:
        sys.exit(str(error))
