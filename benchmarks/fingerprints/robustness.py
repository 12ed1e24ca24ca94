"""Measure the tables of docs/reference/fingerprints.md, on poor images, wrong fingers and replays."""

import base64
import io
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, combinations, groupby
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.accuracy.protocols import DPI
from benchmarks.accuracy.tables import markdown, measure_tables
from benchmarks.fingerprints.degradations import Pixels, dry, noisy
from ownhand.inputs.base import Observation, Unusable
from ownhand.inputs.fingerprint import FingerprintInput
from ownhand.inputs.fingerprint.fingers import main_finger
from ownhand.inputs.fingerprint.minutiae import Minutiae
from ownhand.matching.settings import choose_network
from ownhand.matching.training import train_template

KIND = FingerprintInput()
INPUTS = {"finger": KIND}
THRESHOLD = 3


def databases(data: Path, suffix: str) -> Iterator[list[list[Path]]]:
    """Give each database's files, finger by finger."""
    for name in DPI:
        files = sorted((data / "fingerprint" / name).glob(f"*{suffix}"))
        if files:
            yield [list(paths) for _, paths in groupby(files, lambda path: path.stem.rsplit("_", 1)[0])]


def observed(path: Path, content: bytes) -> Observation | Unusable:
    text = base64.b64encode(content).decode()
    return KIND.extract({"record": text} if path.suffix == ".iso" else {"image": text, "dpi": DPI[path.parent.name]})


@cache
def clean(path: Path) -> Observation:
    found = observed(path, path.read_bytes())
    if isinstance(found, Unusable):
        raise SystemExit(f"{path}: {found.detail}")
    return found


def altered(path: Path, change: Callable[[Pixels], Pixels], **saving: Any) -> Observation | Unusable:
    file = io.BytesIO()
    Image.fromarray(change(np.asarray(Image.open(path).convert("L")))).save(file, **saving or {"format": "BMP"})
    return observed(path, file.getvalue())


def row(label: str, *groups: Sequence[Any]) -> list[str]:
    return [label, *(f"{100 * np.mean(flags):.1f}%" for flags in groups)]


def wrong_fingers(data: Path) -> str:
    labels = [f"All of one finger: {fate}" for fate in ("a print is skipped", "one more is asked for")]
    labels += [f"One of another finger: {fate}" for fate in ("it is skipped", "one more is asked for", "it is used")]
    rows = zip(labels, _fates(data, ".png"), _fates(data, ".iso"), strict=True)
    return markdown(["Four prints enrolled", "Images", "Records"], [row(*one) for one in rows])


def _fates(data: Path, suffix: str) -> list[list[bool]]:
    """Enrol every fourth choice of four impressions, and again with one of them swapped for another finger's."""
    rng = np.random.default_rng(0)
    right_skipped, right_waits, skipped, waits, used = [], [], [], [], []
    for fingers in databases(data, suffix):
        for finger in fingers:
            others = [path for other in fingers if other is not finger for path in other]
            for paths in list(combinations(finger, 4))[::4]:
                prints, wrong = [clean(path) for path in paths], int(rng.integers(4))
                misfits = KIND.misfits(prints)
                right_skipped += [at in misfits for at in range(4)]
                right_waits.append(not misfits and KIND.samples_needed(prints) > 0)
                prints[wrong] = clean(others[rng.integers(len(others))])
                main = main_finger(prints)
                skipped.append(wrong in KIND.misfits(prints))
                waits.append(main.is_contested)
                used.append(bool(main.members[wrong]) and not main.is_contested)
    return [right_skipped, right_waits, skipped, waits, used]


def poor_images(data: Path) -> str:
    """Enrol four clean images. Spoil the other four, and try them on every template of the database."""
    rng = np.random.default_rng(0)
    ways: dict[str, Callable[[Pixels], Pixels]] = {
        "As captured": lambda grey: grey,
        "Noisy": lambda grey: noisy(grey, rng),
        "Dry and faint": lambda grey: dry(grey, rng),
    }
    found: dict[str, tuple[list[bool], list[bool], list[bool]]] = {label: ([], [], []) for label in ways}
    for fingers in (every[:10] for every in databases(data, ".png")):
        enrolments = ({"finger": [clean(path) for path in finger[:4]]} for finger in fingers)
        templates = [train_template(INPUTS, own, [], choose_network(INPUTS)) for own in enrolments]
        for label, (refused, owners, strangers) in found.items():
            for maker, finger in enumerate(fingers):
                for probe in (altered(path, ways[label]) for path in finger[4:]):
                    refused.append(isinstance(probe, Unusable))
                    for owner, template in enumerate(templates):
                        passes = not isinstance(probe, Unusable) and template.score([{"finger": probe}])[0] >= THRESHOLD
                        (owners if owner == maker else strangers).append(bool(passes))
    rows = [[*row(label, *groups[:2]), f"{sum(groups[2])} of {len(groups[2]):,}"] for label, groups in found.items()]
    return markdown(["Image", "Refused", "Owners accepted", "Strangers accepted"], rows)


def replays(data: Path) -> str:
    rng = np.random.default_rng(0)

    def caught(path: Path, copy: Observation | Unusable) -> bool:
        return not isinstance(copy, Unusable) and KIND.is_copy(KIND.trace(copy), KIND.trace(clean(path))[None])

    def edited(path: Path, pixels: int = 0, removed: int = 0) -> Observation:
        """Also reorder the minutiae and rotate the print."""
        minutiae, turn = Minutiae.of(clean(path)), np.exp(1j * rng.uniform(0, 2 * np.pi))
        positions, directions, reliability = minutiae.take(rng.permutation(len(minutiae.positions))[removed:])
        positions = positions + rng.uniform(-pixels, pixels, 2 * len(positions)).view(np.complex128)
        return Minutiae(turn * positions, turn * directions, reliability).observation()

    fingers = {suffix: list(chain(*databases(data, suffix))) for suffix in (".png", ".iso")}
    images, records = [finger[0] for finger in fingers[".png"]], list(chain(*fingers[".iso"]))
    ways: dict[str, tuple[list[Path], Callable[[Path], Observation | Unusable]]] = {
        "A record with its minutiae reordered and rotated": (records, edited),
        "With each minutia also moved by up to 1 pixel along each axis": (records, partial(edited, pixels=1)),
        "With each moved by up to 2 pixels": (records, partial(edited, pixels=2)),
        "With one minutia removed": (records, partial(edited, removed=1)),
        "With three removed": (records, partial(edited, removed=3)),
        "An image saved again as JPEG": (images, lambda path: altered(path, np.asarray, format="JPEG", quality=90)),
        "An image with a few rows and columns cut off": (images, lambda path: altered(path, lambda grey: grey[3:, 5:])),
    }
    rows = [row(label, [caught(path, copy(path)) for path in paths]) for label, (paths, copy) in ways.items()]
    pairs = [pair for finger in chain(*fingers.values()) for pair in combinations(finger, 2)]
    mistaken = sum(caught(one, clean(other)) for one, other in pairs)
    rows.append(["Another impression of the finger, which is no copy", f"{mistaken} of {len(pairs):,}"])
    return markdown(["Sent again", "Taken for a copy"], rows)


if __name__ == "__main__":
    tables = {"poor-images": poor_images, "wrong-fingers": wrong_fingers, "replays": replays}
    measure_tables(__doc__, "reference/fingerprints.md", tables)
