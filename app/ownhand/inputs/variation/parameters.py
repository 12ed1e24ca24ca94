"""The hand-set numbers of the model that typing and raw features share. docs/design/training.md has the formulas."""

PRIOR_WORTH = 5.0
"""How many real people the prior counts as."""
SCALE_WORTH = 9.0
"""How many of the user's samples a typical person's spread counts as."""
SHAPE_WORTH = 40.0
"""With this many samples, half of the user's synthetic examples deviate as their own samples did."""
REAL_WORTH = 60.0
"""With this many samples, half of all examples are real samples as they are. Fewer may all be of one sitting."""
MEMORY, MEMORY_GROWTH = 6.0, 1 / 7
"""The age, in samples, at which a typing has half the weight of the latest, and what each sample held adds."""
WANDER = 0.5
"""How far the centre moves between days, in the user's own mean deviations."""
NOVELTY = 0.4
"""The weight of a random blend of people in each negative example. It fills the gaps between real people."""

HABIT_SEPARATION = 1.3
"""Two groups of samples are two habits if their means differ by this many variances, averaged over the values."""
CLEAR_GAP = 5.0
"""Old samples are a habit only if they lie this many standard deviations from the rest, along the line between them."""
MOST_HABITS = 4

TAILS = 3.0
"""A miss of z mean deviations costs log(1 + z² / TAILS), as in Student's t."""
SQUASH = 2.6
"""Misses level off at this many mean deviations before they are mixed, so that one freak value spoils no others."""
POPULATION_SQUASH = 1.5
"""Misses from the population's centre level off this many times later."""
LARGEST_SQUARE = 30.0
"""No miss costs more than log(1 + LARGEST_SQUARE)."""
RARITY = 1.65
"""In the starting weights, how much being unlike most people counts for the user, where a miss counts 2 against."""
SIGNED_GAIN = 3.0
"""Scales the signed misses. A larger input is learned from sooner."""
AXES = 8
"""How many of the strongest correlations are removed. Each costs two bytes a value, twice."""
SHRINKAGE = 0.35
"""The share by which whitening pulls every variance toward the mean variance."""
LEAST_RATE = 0.25
"""The least `Examples.rate_scale`, which someone alone gets."""

RARELY_GIVEN = 0.2
"""A value isn't judged if under this share of the user's recent samples have it."""
NEAREST_ONE_IN = 16
"""A missing value counts as it does for the one stranger in so many who is nearest to the user."""
MISSING_DOUBLES = 22
"""So many missing values double the cost of each."""

UNEVEN_NOISE, LIKE_NOISE = 0.38, 0.4
"""If the log of the user's noise has this spread over the values, distrusted company's must correlate so with it."""
OTHER_SORT = 3.5
"""Two ids whose values' spreads differ by this factor didn't measure the same thing."""
SAME_PERSON = 0.27
"""One person's means may differ by this share of how the user's nearer strangers' do, in squared distance."""
