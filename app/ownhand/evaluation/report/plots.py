"""The report's plots, as SVG in data URLs. They hold no text of the user's."""

import io
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from scipy.special import ndtr, ndtri

from ownhand.evaluation import metrics
from ownhand.evaluation.findings import Findings, share
from ownhand.evaluation.results import Results
from ownhand.matching.calibration import threshold_of

OURS, PLAIN, STRANGERS, INK, FAINT = "#0f766e", "#94a3b8", "#e07b39", "#334155", "#e8edf2"
MOST_POINTS = 400
"""A curve is thinned to this many points, which keeps the file small and looks the same."""

STYLE = {
    "svg.hashsalt": "ownhand",  # the same findings give the same file
    "font.size": 9.5,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": PLAIN,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "xtick.color": PLAIN,
    "ytick.color": PLAIN,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "lines.linewidth": 2,
}


def draw_all(findings: Findings) -> dict[str, str]:
    plots = {"det": _det, "scores": _scores, "promise": _promise}
    if len(findings.by_enrolment) > 1:
        plots["enrolment"] = _enrolment
    return {name: _render(draw, findings) for name, draw in plots.items()}


def _render(draw: Callable[[Axes, Findings], None], findings: Findings) -> str:
    with mpl.rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure((5, 3.7), layout="constrained")
        draw(figure.subplots(), findings)
        file = io.BytesIO()
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{b64encode(file.getvalue()).decode()}"


def _rate_ticks(axis: Axis, rates: Sequence[float]) -> None:
    axis.set_ticks(rates, [share(rate) for rate in rates])
    axis.set_ticks([], minor=True)


def _det(axes: Axes, findings: Findings) -> None:
    draw_det(axes, findings.scores, [(one.fmr.value, one.fnmr.value) for one in findings.targets], "each target")


def draw_det(axes: Axes, curves: Mapping[str, Results], marks: Sequence[tuple[float, float]], label: str) -> None:
    """Draw the DET curves of the service and a plain matcher, and a labelled dot at each (FMR, FNMR) of `marks`."""
    least, most = 5e-5, 0.9
    for (name, results), colour in zip(curves.items(), (OURS, PLAIN), strict=False):
        curve = metrics.error_curve(results.genuine, results.attacks)
        fmr, fnmr = np.clip([curve.fmr, curve.fnmr], least, 1 - least)
        travelled = ndtri(fnmr) - ndtri(fmr)
        kept = np.unique(np.round(travelled * MOST_POINTS / 16), return_index=True)[1]
        axes.plot(fmr[kept], fnmr[kept], color=colour, label=name, zorder=3 if colour == OURS else 2)
    points = np.clip(marks, least, most)
    axes.plot(*points.T, "o", color=OURS, markeredgecolor="white", markersize=8, zorder=4, label=label)
    axes.plot([least, 0.4], [least, 0.4], ":", color=PLAIN, linewidth=1)
    for set_scale in axes.set_xscale, axes.set_yscale:
        set_scale("function", functions=(lambda rate: ndtri(np.clip(rate, 1e-9, 1 - 1e-9)), ndtr))
    for axis in axes.xaxis, axes.yaxis:
        _rate_ticks(axis, [0.0001, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8])
    axes.set(xlim=(0.7 * least, most), ylim=(0.7 * least, most))
    axes.set(xlabel="Strangers accepted (FMR)", ylabel="Owners rejected (FNMR)")
    axes.legend(loc="upper right")


def _scores(axes: Axes, findings: Findings) -> None:
    results = next(iter(findings.scores.values()))
    threshold = findings.shown.threshold
    genuine, attacks = (scores[np.isfinite(scores)] for scores in (results.genuine, results.attacks))
    edges = np.linspace(0, max(float(np.quantile(genuine, 0.99)), threshold + 1), 45)
    for scores, name, colour in (attacks, "strangers", STRANGERS), (genuine, "owners", OURS):
        shares = np.histogram(np.clip(scores, 0, edges[-1]), edges)[0] / max(1, len(scores))
        axes.stairs(100 * shares, edges, fill=True, color=colour, alpha=0.6, label=name)
    axes.axvline(
        threshold, color=INK, linestyle="--", linewidth=1.2, label=f"target of {share(findings.shown.target_fmr)}"
    )
    axes.set(xlabel="Score", ylabel="Share of attempts, %", xlim=(0, edges[-1]))
    axes.legend(loc="upper right")


def _promise(axes: Axes, findings: Findings) -> None:
    results = next(iter(findings.scores.values()))
    least = min(findings.wanted_fmr, 0.001) / 10
    promised = np.geomspace(least, 0.5, 30)
    real = [results.fmr(threshold_of(target)) for target in promised]
    axes.fill_between(promised, 2 * promised, 1, color=STRANGERS, alpha=0.1, lw=0, label="over twice the promise")
    axes.plot(promised, promised, ":", color=INK, linewidth=1, label="as promised")
    lows, highs = [rate.low for rate in real], [rate.high for rate in real]
    axes.fill_between(promised, lows, highs, [rate.value > 0 for rate in real], color=OURS, alpha=0.15, lw=0)
    axes.plot(promised, [rate.value or np.nan for rate in real], color=OURS, label="real, with its interval")
    axes.set(xscale="log", yscale="log")
    for axis in axes.xaxis, axes.yaxis:
        _rate_ticks(axis, [0.0001, 0.001, 0.01, 0.1])
    axes.set(xlim=(least, 0.5), ylim=(least / 2, 1), xlabel="Promised (the target)", ylabel="Strangers accepted (FMR)")
    axes.legend(loc="upper left")


def _enrolment(axes: Axes, findings: Findings) -> None:
    points = findings.by_enrolment
    sizes = [point.enrol for point in points]
    lows, highs = [100 * point.eer.low for point in points], [100 * point.eer.high for point in points]
    axes.fill_between(sizes, lows, highs, color=OURS, alpha=0.15, lw=0)
    axes.plot(sizes, [100 * point.eer.value for point in points], "o-", color=OURS, label=findings.ownhand.name)
    if findings.plain:
        plain = [100 * point.plain_eer.value for point in points if point.plain_eer]
        axes.plot(sizes, plain, "o-", color=PLAIN, label=findings.plain.name)
    axes.set(xscale="log", xlabel="Enrolment samples", ylabel="EER, %")
    axes.set_ylim(0, 1.2 * axes.get_ylim()[1])
    axes.set_xticks(sizes, [str(size) for size in sizes])
    axes.set_xticks([], minor=True)
    axes.legend(loc="upper right")
