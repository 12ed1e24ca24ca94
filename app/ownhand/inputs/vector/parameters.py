"""The hand-set numbers of vectors. docs/design/training.md has the formulas."""

USUAL = 0.9
"""The user is unusual in some respect if they lie beyond this quantile of the other people."""

# Telling an embedding from raw features.

SHORTEST_EMBEDDING = 64
EVEN = 0.62
"""The least evenness of an embedding's changes from sample to sample. Gaussian numbers have 0.8."""
STRAY, STRAY_EMBEDDING = 2.8, 1.5
"""A sample is left out if it lies this many times further from the user's others than is usual."""

# Embeddings. A distance is 1 less the cosine.

STRANGER_DISTANCE = 3.0
"""Without company, strangers are taken to be this many times as distant as the user's own samples."""
CLIPPED, CLIPPED_DISTANCE = 1.5, 1.7
"""If the values' mean is within CLIPPED standard deviations of their least, as after a ReLU or in sign bits, all
vectors have much in common, and the second number takes the place of STRANGER_DISTANCE."""
STRANGER_SPREAD = 2.1
"""Strangers are taken to scatter this many times as much as random directions do. Wider is stricter."""
LONE_DISTANCE = 0.02
"""Stands in for the user's own distance while they have one sample and no company. It accepts only near copies."""
LATER_DISTANCE, LATER_SPREAD = 1.3, 0.4
"""The distance of the user's later samples is log-normal: its median over that of those enrolled, and its sigma."""
LATER_AT_MOST = 0.7
"""That median is at most this share of strangers' distance, or there would be nothing to learn."""
NEGLIGIBLE_FNMR = 0.004
"""See `Examples.negligible_fnmr`. It is large, since most owners of an embedding lie far ahead of every stranger."""
FEWEST_PEOPLE = 8
"""Company is learned from once there are this many people. Fewer can only make a threshold stricter."""
STEADIER = 4.0
"""Company isn't learned from if its people's samples lie this many times as far apart as the user's,"""
LEAST_UNSHARED = 0.45
"""nor if their squared distances from their centre are under this share of the user's,"""
OTHER_VALUES = 2.5
"""nor if the distribution of the user's values is this many times as far from theirs as is usual among them."""
BETWEEN_WEIGHT = 0.25
"""In whitening, the weight of differences between people, where those within one person have 1."""
AXIS_NUMBERS, ROWS_AN_AXIS = 3072, 8
"""Whitening axes take at most so many numbers of a template, and each is estimated from at least so many samples."""
EMBEDDING_RATE = 0.7
"""See `Examples.rate_scale`. The cosine is hard to better, and further from it the weights are mostly noise."""
COSINE_GAIN = 4.0
"""Scales the cosine as an input of the network, so that it outweighs any one number of the direction."""

# Raw features, without company.

BETWEEN = 1.4
"""People are taken to differ by this many times what one person's samples do,"""
BY_SIZE = 0.36
"""and by this share of a feature's size, unless the features look standardised."""
PERSONAL, STANDARDISED = 0.42, (2.7, 5.0)
"""If they do, the nearest impostors differ by this share of their size, but within these multiples of one person's
spread, and never by more than the whole size."""
EVEN_SPREADS = 0.92
"""The least evenness of standardised features' standard deviations, given many samples."""
NEAREST_IMPOSTOR = 0.2
"""The least share of those differences that an impostor keeps, since some people are near in every feature at once."""
STEADIEST_IMPOSTOR = 0.5
"""Impostors vary by this share to all of what the user does, since a steady stranger passes for an erratic user."""
SMALL_DEVIATIONS = 1.5
"""Given many samples, impostors shrink by the relative size of one of the user's deviations, to this power."""
DRIFT = 0.7
"""How far one person changes, as a share of how far people differ. An enrolment may be one sitting."""

# Raw features, with company.

NEARER = 0.36
"""See `Prior.nearer`. The network learns many features of few people by heart."""
SCATTER = 0.2
"""See `Prior.scatter`."""
RARELY = 0.1
"""A share of other people's samples, or of their spread, below which it counts as none."""
MOST_MISMATCH = 3.0
"""Company is left out if the user stands out from it this many times as much as its own unusual members do."""
OUTLYING = 3.5
"""A feature counts for nothing if the user lies this many of the company's standard deviations from its mean."""
LOOSEST = 1.5
"""The most that people are taken to differ, over what one person's samples do. Behaviour has shown 0.3 to 1.4."""
IMPLAUSIBLE, IMPLAUSIBLE_WEIGHT = 0.6, 0.01
"""If less of their differences is kept, they may be made up, and the impostors keep at least that weight."""
FEWEST_IMPLAUSIBLE = 12
"""Fewer such people are left out. Drawn toward the user, they would only shut the owner out."""
RANKED_FROM = 40
"""With this many samples of the user, the network also gets a score of the features' ranks."""
RIDGE, RANK_WEIGHT = 0.1, 2.0
"""That score's penalty on its weights, and how many times as much as the deviations it counts before training."""
