"""Print the tables of docs/reference/fingerprints.md on wrong fingers, poor images and replays.

python -m benchmarks.fingerprints.robustness DATA_FOLDER
"""

import argparse
import base64
import io
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import combinations, groupby
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from benchmarks.fingerprints.degradations import Pixels, dry, noisy
from ownhand.inputs.base import Observation, Unusable
from ownhand.inputs.fingerprint import FingerprintInput
from ownhand.inputs.fingerprint.fingers import main_finger
from ownhand.matching.settings import choose_network
from ownhand.matching.training import train_template

DPI = {"fvc2002-db1": 500, "fvc2002-db2": 569, "fvc2004-db1": 500, "fvc2004-db2": 512, "uareu": 512}
KIND = FingerprintInput()
INPUTS = {"finger": KIND}
THRESHOLD = 3
RNG = np.random.default_rng(0)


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


def row(label: str, *groups: Sequence[Any]) -> None:
    print(f"| {label} | {' | '.join(f'{100 * np.mean(flags):.1f}%' for flags in groups)} |", flush=True)


def wrong_fingers(data: Path, suffix: str) -> list[list[bool]]:
    """Enrol every fourth choice of four impressions, and again with one of them swapped for another finger's."""
    right_skipped, right_waits, skipped, waits, used = [], [], [], [], []
    for fingers in databases(data, suffix):
        for finger in fingers:
            others = [path for other in fingers if other is not finger for path in other]
            for paths in list(combinations(finger, 4))[::4]:
                prints, wrong = [clean(path) for path in paths], int(RNG.integers(4))
                misfits = KIND.misfits(prints)
                right_skipped += [at in misfits for at in range(4)]
                right_waits.append(not misfits and KIND.samples_needed(prints) > 0)
                prints[wrong] = clean(others[RNG.integers(len(others))])
                main = main_finger(prints)
                skipped.append(wrong in KIND.misfits(prints))
                waits.append(main.is_contested)
                used.append(bool(main.members[wrong]) and not main.is_contested)
    return [right_skipped, right_waits, skipped, waits, used]


def poor_images(data: Path) -> None:
    """Enrol four clean images. Spoil the other four, and try them on every template of the database."""
    ways: dict[str, Callable[[Pixels], Pixels]] = {
        "As captured": lambda grey: grey,
        "Noisy": lambda grey: noisy(grey, RNG),
        "Dry and faint": lambda grey: dry(grey, RNG),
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
    for label, groups in found.items():
        row(f"{label} ({sum(groups[2])} of {len(groups[2])} strangers)", *groups)


def replays(data: Path) -> None:
    def caught(original: Observation, copy: Observation | Unusable) -> bool:
        return not isinstance(copy, Unusable) and KIND.is_copy(KIND.trace(copy), KIND.trace(original)[None])

    images = [finger[0] for fingers in databases(data, ".png") for finger in fingers]
    resaved = (altered(path, lambda grey: grey, format="JPEG", quality=90) for path in images)
    cropped = (altered(path, lambda grey: grey[3:, 5:]) for path in images)
    for label, copies in ("Saved again as JPEG", resaved), ("Cropped", cropped):
        row(label, [caught(clean(path), copy) for path, copy in zip(images, copies, strict=True)])
    fingers = [finger for suffix in (".png", ".iso") for fingers in databases(data, suffix) for finger in fingers]
    pairs = [caught(clean(one), clean(other)) for finger in fingers for one, other in combinations(finger, 2)]
    print(f"{sum(pairs)} of {len(pairs)} pairs of impressions were taken for a copy.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data_folder", type=Path)
    data = parser.parse_args().data_folder
    with threadpool_limits(1):
        print("| Enrolled as | Right, skipped | Right, asks for more | Wrong, skipped | Wrong, asks | Wrong, used |")
        for label, suffix in ("Images", ".png"), ("Records", ".iso"):
            row(label, *wrong_fingers(data, suffix))
        print("\n| Image | Refused | Owners accepted | Strangers accepted |")
        poor_images(data)
        print("\n| An image sent again | Caught |")
        replays(data)


if __name__ == "__main__":
    main()
