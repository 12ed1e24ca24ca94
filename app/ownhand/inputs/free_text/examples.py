"""Fits a user's encoder, and draws the rows that their network is trained and calibrated on."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from ownhand.inputs.base import Encoder, Examples, Observation, Others
from ownhand.inputs.free_text.cohort import comparable, typicality
from ownhand.inputs.free_text.discriminant import fit_discriminant, residuals
from ownhand.inputs.free_text.encoder import TextEncoder
from ownhand.inputs.free_text.features import Numbers, features_in
from ownhand.inputs.free_text.parameters import (
    EXAMPLES,
    HALF_TRUSTED,
    IMPOSTOR_WEIGHT,
    NARROWEST,
    NEAR_SHARE,
    NEGLIGIBLE_FNMR,
)
from ownhand.inputs.free_text.writer import RATIOS, Writer, spaced


def fit_examples(own: Sequence[Observation], others: Others, rng: np.random.Generator) -> tuple[Encoder, Examples]:
    """Positives are the user's real texts, each against a model of the rest. Negatives are real and simulated."""
    people = comparable([features_in(person) for person in (own, *others)])
    centre, projection, between = fit_discriminant(people)
    mine, *theirs = ((texts - centre) @ projection for texts in people)
    # As far as the people are few, strangers are simulated. As far as they are few or the user is not typical of
    # them, all strangers are moved to surround the user.
    trust = len(theirs) / (len(theirs) + HALF_TRUSTED)
    typical = typicality(people)
    if theirs and typical * len(theirs) <= 1:
        return fit_examples(own, [], rng)  # They count as one person at most, who would only skew the directions.

    population = 1 + between * (1 + 1 / len(people))  # a text's noise, its writer's place, and the centre's error
    fitted = TextEncoder(centre, projection, Writer.fit(mine, between, population))
    encoder = TextEncoder.restore(fitted.state())  # rounded as it will be stored
    ratios = encoder.writer.ratios

    spread = (NARROWEST + trust * (1 - NARROWEST)) * np.sqrt(between)
    directions = len(between)
    seen = residuals([mine, *theirs])

    def noise(count: int) -> Numbers:
        """Draw deviations of texts from their writers' means: real ones, or else from a Student's t."""
        simulated = (
            rng.standard_normal((count, directions)) * (directions / rng.chisquare(directions, (count, 1))) ** 0.5
        )
        return np.where(rng.random((count, 1)) < trust, rng.choice(seen, count), simulated)

    def simulated_strangers(count: int) -> Numbers:
        points: Numbers = spread * rng.standard_normal((count, directions)) + noise(count)
        return points

    # Added noise stands for a worse day, and brings the positives near enough to the negatives to learn from.
    left_out = spaced(len(mine))
    positives = [
        Writer.fit(np.delete(mine, at, axis=0) if len(mine) > 1 else mine, between, population).ratios(
            mine[at] + trust * noise(EXAMPLES // len(left_out))
        )
        for at in left_out
    ]
    shift = (1 - trust * typical) * encoder.writer.mean
    real = np.vstack([np.empty((0, directions)), *theirs])
    repeated = np.tile(real, (ceil(2 * EXAMPLES * trust / max(len(real), 1)), 1))
    simulated = round(len(repeated) * (1 - trust) / trust) if trust else 2 * EXAMPLES
    strangers = np.vstack([repeated, simulated_strangers(simulated)])
    impostors = simulated_strangers(2 * EXAMPLES)
    impostors[: round(NEAR_SHARE * len(impostors))] += encoder.writer.mean
    return encoder, Examples(
        positives=np.vstack(positives),
        negatives=ratios(np.vstack([real, shift + simulated_strangers(EXAMPLES)])),
        strangers=ratios(shift + strangers),
        people=round(typical * len(theirs)),
        shortcut=np.eye(RATIOS, dtype=np.float32)[0],
        rate_scale=len(people) / (len(people) + HALF_TRUSTED),
        impostors=ratios(impostors) if theirs else None,
        impostor_weight=IMPOSTOR_WEIGHT,
        negligible_fnmr=NEGLIGIBLE_FNMR,
    )
