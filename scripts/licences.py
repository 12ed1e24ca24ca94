"""Write the table of docs/reference/licences.md from the installed packages' metadata.

python -m scripts.licences
"""

import tomllib
from collections.abc import Iterable
from importlib.metadata import metadata, requires
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from benchmarks.accuracy.tables import write

ROOT = Path(__file__).resolve().parents[1]


def needed(requirements: Iterable[str], extras: Iterable[str] = ()) -> set[str]:
    """Name the packages that pip installs for these requirements on this machine."""
    names = set()
    for one in map(Requirement, requirements):
        if not one.marker or any(one.marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            names |= {canonicalize_name(one.name), *needed(requires(one.name) or [], one.extras)}
    return names


def licence(name: str) -> str:
    """Prefer the SPDX expression, then the classifiers, then the first line of the free-form field."""
    fields = metadata(name)
    paths = (one.split(" :: ") for one in fields.get_all("Classifier", []))
    classifiers = [
        path[-1].removesuffix(" License") for path in paths if path[0] == "License" and path[-1] != "OSI Approved"
    ]
    stated = fields.get("License-Expression") or ", ".join(classifiers) or fields.get("License", "Not stated")
    return stated.splitlines()[0]


def table() -> str:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    service = needed(project["dependencies"])
    groups = {"The service": service} | {
        f"The `{extra}` extra": needed(requirements) - service
        for extra, requirements in project["optional-dependencies"].items()
        if extra != "dev"
    }
    sections = []
    for title, names in groups.items():
        rows = [
            f"| {one} | {', '.join(sorted(name for name in names if licence(name) == one))} |"
            for one in sorted(set(map(licence, names)))
        ]
        sections.append("\n".join([f"### {title}\n", "| Licence | Packages |", "| --- | --- |", *rows]))
    return "\n\n".join(sections)


if __name__ == "__main__":
    write("reference/licences.md", "licences", table())
