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
