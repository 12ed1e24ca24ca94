"""The hand-set numbers that all kinds of input share. docs/design/training.md has the formulas."""

TIGHT_GROUP = 0.42
"""Ids count as one person if they lie within this share of their distance from the user."""
OUTSIDER = 2.0
"""An id is of another sort if the user lies this many times further from it than its neighbours do."""
TAIL = 0.05
"""The share of strangers from which the exponential tail is fitted. Real tails fall faster, so it errs to safety."""
SMALL_SAMPLE = 2.0
"""With n other people, the odds of a false match are taken to be 1 + SMALL_SAMPLE / (n + 1) times those seen."""
GAP_TAILS = 10.0
"""The tail is stretched until at most this many of its lengths, and n / 4 more, lie between strangers and the owner."""
WIDEST_GAP = 10.0
"""The most log-odds that the plain matcher may start with between the user and others."""

# Joining several inputs.

LEAST_SCORE = 1.0
"""What every required input must score by itself, so that at most 10% of impostors pass who hold all the others."""
LONE_MARGIN = 0.2
"""With n other people behind an input, it must score this / (n + 1)² more, because its scores are less certain."""
ALWAYS_LONE_MARGIN = 0.4
"""The same where other people can never be compared, as for an own password."""
USUAL_SHARE = 1 / 3
"""It must also reach this share of the owner's usual score. On a strong input, that costs the owner nothing."""
STRICT_THRESHOLD = 3.0
"""The threshold at which that holds for the only required input among optional ones: a target of 0.1%."""
CORRELATION = 0.17
"""Assumed between a stranger's scores on two inputs of one sort: who types like the owner does so in both fields."""
