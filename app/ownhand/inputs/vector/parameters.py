"""The hand-set numbers of vectors. docs/design/training.md has the formulas."""

# Telling an embedding from raw features.

SHORTEST_EMBEDDING = 64
EVEN = 0.62
"""The least evenness of an embedding's changes from sample to sample. Gaussian numbers have 0.8."""
STRAY, STRAY_EMBEDDING = 2.8, 1.5
"""A sample is left out if it lies this many times further from the user's others than is usual."""

# Embeddings. A distance is 1 less the cosine.

STRANGER_DISTANCE = 3.0
"""Without company, strangers are taken to be this many times as distant as the user's own samples."""
STRANGER_SPREAD = 2.0
"""And to scatter this many times as much as random directions do. Nearer or wider is stricter."""
LONE_DISTANCE = 0.02
"""Stands in for the user's own distance while they have one sample and no company. It accepts only near copies."""
LATER_DISTANCE = 1.3
"""The user's later samples are taken to be this many times as distant as those enrolled."""
NEGLIGIBLE_FNMR = 0.004
"""See `Examples.negligible_fnmr`. It is large, since most owners of an embedding lie far ahead of every stranger."""
STEADIER = 4.0
"""Company isn't learned from if its people's samples lie this many times as far apart as the user's."""
FEWEST_PEOPLE = 8
"""Company is learned from once there are this many people. Fewer can only make a threshold stricter."""

# Raw features.

BETWEEN = 1.4
"""Without company, people are taken to differ by this many times what one person's samples do."""
BY_SIZE = 0.25
"""And by this share of a feature's size, unless the features look standardised."""
STANDARDISED = 1.4
"""If they do, the nearest differ by this many times the geometric mean of that size and one person's spread."""
NEAREST_IMPOSTOR = 0.3
"""Impostors keep from this share to all of those differences, since some people are near in every feature at once."""
STEADIEST_IMPOSTOR = 0.6
"""They vary by this share to all of what the user does, since a steady stranger passes for an erratic user."""
DRIFT = 0.7
"""How far one person changes, as a share of how far people differ. An enrolment may be one sitting."""
NEARER = 0.36
"""See `Prior.nearer`. It is larger than for typing, since the network learns many features of few people by heart."""
SCATTER = 0.2
"""See `Prior.scatter`."""
MOST_MISMATCH = 1.7
"""Company is left out if the user stands out from it this many times as much as its own unusual members do."""
SUSPECT = 2.8
"""Company whose people differ this many times as much as the prior's may loosen a threshold only a little."""
