"""One protocol for each kind of input: the README's table, and the plot of their DET curves."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from benchmarks.accuracy.measuring import Measured
from benchmarks.accuracy.tables import markdown
from ownhand.evaluation.findings import share
from ownhand.evaluation.report.plots import STYLE, draw_det
from ownhand.matching.calibration import threshold_of

HEADLINES = {
    "cmu-ten": ("A shared phrase", 10),
    "own-password": ("Each user's own password", 10),
    "free-text": ("Free text", 10),
    "phone-pin": ("A PIN on a touch screen", 10),
    "signature-forged": ("Signatures, against forgers", 5),
    "finger-images": ("Fingerprint images", 4),
    "faces-dlib": ("Faces, by dlib", 3),
    "voices": ("Voices, by Resemblyzer", 3),
    "gait": ("Gait features", 28),
}
"""Each protocol's title, and the samples with which it enrols a user."""


def table(measured: Mapping[str, Measured]) -> str:
    rows = []
    for name, (title, samples) in HEADLINES.items():
        found = measured[name]
        threshold = threshold_of(found.default_target)
        eers = [f"{results.eer().value:.1%}" if results else "–" for results in (found.ours, found.plain)]
        errors = f"{found.ours.fmr(threshold).value:.2%}", f"{found.ours.fnmr(threshold).value:.0%}"
        rows.append([title, str(samples), *eers, share(found.default_target), *errors])
    headings = ["Input", "Samples enrolled", "Equal error rate", "A plain matcher's", "Default target"]
    return markdown([*headings, "Strangers accepted", "Owners rejected"], rows)


def plot(measured: Mapping[str, Measured], path: Path) -> None:
    with mpl.rc_context(STYLE):
        figure = Figure((12, 10.5), layout="constrained")
        for axes, (name, (title, _)) in zip(figure.subplots(3, 3).flat, HEADLINES.items(), strict=True):
            found = measured[name]
            threshold = threshold_of(found.default_target)
            curves = {"ownhand": found.ours} | ({found.plain_name: found.plain} if found.plain else {})
            at_default = found.ours.fmr(threshold).value, found.ours.fnmr(threshold).value
            draw_det(axes, curves, [at_default], f"target of {share(found.default_target)}")
            axes.set_title(title, fontsize=10.5, fontweight="bold")
            axes.legend(title=name, loc="upper right", fontsize=8, handlelength=1, frameon=True, edgecolor="none")
            axes.tick_params(labelsize=8)
            axes.label_outer()
        figure.savefig(path, dpi=100, metadata={"Software": None})
