"""Beside the usual design, beside training, and as users are added: `python -m benchmarks.speed DATA_FOLDER`."""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.speed.against_usual import against_the_usual
from benchmarks.speed.beside_training import while_training
from benchmarks.speed.common import populate, read_typists
from benchmarks.speed.growth import as_users_grow
from tests.support.server import Site

USERS, TYPINGS = 34, 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds keystroke/cmu.csv")
    parser.add_argument("--seconds", type=int, default=3, help="of each round of load")
    parser.add_argument("--users", type=int, nargs="+", default=[100, 100_000], help="collection sizes to compare")
    parser.add_argument("--only", choices=["usual", "training", "growth"])
    options = parser.parse_args()
    inputs, people = read_typists(options.data)
    typists = [samples[:TYPINGS] for samples in people[:USERS]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.only != "growth":
            with closing(Site(folder / "ownhand")) as site:
                server = site.serve()
                login = populate(server, "login", inputs, typists)
                if options.only != "training":
                    against_the_usual(folder, server, login, typists, options.seconds)
                if options.only != "usual":
                    while_training(server, login, inputs, typists, options.seconds)
        if options.only in (None, "growth"):
            as_users_grow(
                folder, inputs, [samples[TYPINGS - 20 : TYPINGS] for samples in people], options.users, options.seconds
            )


main()
