"""Measure speed, and print or write the tables of docs/design/speed.md: `python -m benchmarks.speed DATA_FOLDER`."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.accuracy.tables import README, write
from benchmarks.speed import against_usual, beside_training, commands, growth, hosted, kinds, operations
from benchmarks.speed.common import Setup

PAGE = "design/speed.md"
PARTS = {
    "usual": against_usual.measure,
    "training": beside_training.measure,
    "growth": growth.on_sqlite,
    "growth-postgresql": growth.on_postgresql,
    "kinds": kinds.measure,
    "hosted": hosted.measure,
    "operations": operations.measure,
    "commands": commands.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of the public data sets")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=["usual", "training", "growth"])
    parser.add_argument("--seconds", type=int, default=3, help="of each round of load")
    parser.add_argument("--users", type=int, nargs="+", default=[100, 100_000], help="collection sizes to compare")
    parser.add_argument("--write", action="store_true", help="replace the tables and the plot in the manual")
    options = parser.parse_args()
    for part in options.only:
        with tempfile.TemporaryDirectory() as folder:
            setup = Setup(options.data, Path(folder), options.seconds, options.users, options.write)
            for name, table in PARTS[part](setup):
                print(table, end="\n\n", flush=True)
                if options.write:
                    write(README if name == "speed" else PAGE, name, table)


if __name__ == "__main__":
    main()
