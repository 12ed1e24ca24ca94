"""Features as deviations from the user's usual values, and examples drawn around them."""

from collections.abc import Callable, Sequence

import numpy as np

from ownhand.inputs.base import Examples, Floats


def deviations(rows: Floats, centre: Floats, scale: Floats) -> Floats:
    z = np.nan_to_num((rows - centre) / scale, nan=1.5).clip(-30, 30)
    return np.hstack([np.arcsinh(z), np.log1p(z * z / 3)]).astype(np.float32)


def fit_deviations(
    own: Floats, others: Sequence[Floats], prior: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats, Examples]:
    centre = own.mean(axis=0)
    size = len(centre)
    residuals = [rows - rows.mean(axis=0) for rows in others if len(rows) > 2]
    if len(residuals) > 2:
        prior = np.abs(np.vstack(residuals)).mean(axis=0)
    scale = np.maximum((np.abs(own - centre).sum(axis=0) + 8 * prior) / (len(own) + 7), 1e-12).astype(np.float32)

    def noise(count: int, width: float) -> Floats:
        return (centre + width * scale * rng.standard_normal((count, size))).astype(np.float32)

    encode: Callable[[Floats], Floats] = lambda rows: deviations(rows, centre, scale)  # noqa: E731
    held = others[::3] if len(others) > 8 else []
    rest = [rows for i, rows in enumerate(others) if i % 3 or not held]
    shortcut = np.repeat(np.float32([0, -1]), size)
    strangers = np.vstack(held) if held else noise(500, 2.5)
    negatives = np.vstack([noise(200, 3), *rest])
    return centre, scale, Examples(encode(noise(500, 1.5)), encode(negatives), encode(strangers), len(held), shortcut)
