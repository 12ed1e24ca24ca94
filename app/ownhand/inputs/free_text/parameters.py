"""Every hand-set number for matching free text. The scales in `features` are part of the stored format."""

# The prior, which stands in for other people until they have enrolled.
HOLD_SPREAD, GAP_SPREAD, FLIGHT_SPREAD = 0.05, 0.1, 0.2
"""The standard deviation of each timing's mean, on its log scale, from one of a person's sentences to the next."""
SHAPE_SPREAD, GROUP_SPREAD = 1 / 3, 1.5
"""The same for a term of a timing's distribution, and for its mean over a group of keys, as multiples of those."""
PACE_RATIO, FEATURE_RATIO = 3.0, 0.7
"""The standard deviation between people over that within one: for the three means, and for every other feature."""
PRIOR_PEOPLE = 20
"""How many people the prior counts as. Fewer fits chance correlations."""

# The model.
DIRECTIONS = 48
"""Discriminant directions kept. More gain little, and each adds about 200 bytes to a template."""
RECURRENCE = 0.3
"""The least share of an enrolled text's deviation from its writer's mean that is expected to occur again."""

# Training and calibration.
HALF_TRUSTED = 5
"""With this many other people, real and simulated strangers count the same. More is safer, and costs the owner."""
FURTHEST = 3.0
"""Other people are left out if their squared distance from the user in pace is over this many times the usual."""
EDGE, OUTERMOST = 0.95, 1.7
"""A user is atypical in pace from this many times as far from the other people's median as that quantile of them."""
HIGHEST_LEVERAGE = 4.0
"""A user is also atypical from this many times the usual squared distance, in the distributions of their timings."""
NEAR_SHARE = 0.05
"""The share of the impostors that surround the user. More lowers the owner's weak scores, which alarms a watch."""
NEGLIGIBLE_FNMR, IMPOSTOR_WEIGHT = 0.04, 1e-4
"""See `Examples`. Other people lower a threshold only as far as the owner needs, in case they mislead unnoticed."""
NARROWEST = 0.8
"""For the first user, strangers are taken to differ by this share of the prior, in case they are all much alike."""
EXAMPLES = 400
"""How many positives and negatives are simulated."""
