"""Fit the prior on typists and the comparator of timings, and write them to the package.

Only two public sets have terms that allow it: the Bilingual Keystroke Dynamics Dataset and IIITBh.
The comparator is fitted on templates made with the prior, so after a change to the prior, run this twice.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from benchmarks.fitting.comparator import fit_comparator
from benchmarks.fitting.typists import SITTING, SITTINGS, fit_typists
from ownhand.datafiles.reading import read_dataset
from ownhand.evaluation.bench import Bench
from ownhand.inputs.base import Observation, Unusable
from ownhand.inputs.keystroke.rhythm import timings

PACKAGE = Path(__file__).resolve().parents[2] / "app/ownhand/inputs/keystroke"
SETS = "keystroke/bksd-phrase.csv", "keystroke/iiitbh.csv"
CREDIT = (
    "Fitted by benchmarks/fitting to the Bilingual Keystroke Dynamics Dataset (Altwaijry 2023, MIT) "
    "and IIITBh-keystroke (Mishra, Das and Pattnaik 2017, ODbL 1.0)."
)


def read_people(path: Path) -> list[list[Observation]]:
    """Keep the typings that have every timing, of people who have enough of them."""
    dataset = read_dataset(path)
    bench, people = Bench(dataset.inputs), []
    for _, entries in sorted(dataset.people.items()):
        found = (bench.extract(entry)["typing"] for entry in entries)
        people.append([one for one in found if not isinstance(one, Unusable) and np.isfinite(timings([one])).all()])
    return [typings for typings in people if len(typings) >= SITTINGS * SITTING]


def write(name: str, values: dict[str, Any]) -> None:
    lines = ",\n".join(f'    "{key}": {np.array(value, float).round(3).tolist()}' for key, value in values.items())
    (PACKAGE / name).write_text(f'{{\n  "credit": "{CREDIT}",\n  "values": {{\n{lines}\n  }}\n}}\n')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    sets = [read_people(parser.parse_args().data / name) for name in SETS]
    write("typists.json", fit_typists([list(map(timings, people)) for people in sets]))
    with threadpool_limits(1):
        write("comparator.json", {"weights": fit_comparator(sets)})


if __name__ == "__main__":
    main()
