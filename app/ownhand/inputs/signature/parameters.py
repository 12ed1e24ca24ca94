"""The hand-set numbers of signature matching. None is fitted to data. docs/design/matching.md has the method."""

LONGEST_STEP_MS = 100.0
"""Time between two points counts up to this, so a pause or a lifted pen weighs no more than a short stroke."""
SMOOTHING_MS = 10.0
"""The standard deviation of the Gaussian that hides a device's sampling rate, pixels and uneven clock."""
BY_LENGTH = 0.8
"""Compared points are spaced by this share of path length, and the rest by time."""
WARP_PENALTY = 0.15
"""What alignment pays to repeat or skip a point. Less lets unlike signatures fit."""
TRIMMED = 0.25
"""The share of points, the worst, that a distance leaves out. Owners slip here and there, and forgers everywhere."""
NEAREST = 2
"""A signature is judged by this many of its nearest references, so one odd reference lets nobody in."""

FORGER_SHAPE = 0.18
"""How far a synthetic forger's strokes are off in length (as a logarithm) and direction (in radians)."""
FORGER_RHYTHM = 0.25
"""How far a synthetic forger's speed is off from moment to moment, as a logarithm."""
FORGER_SLOWNESS = 0.2
"""How much longer a synthetic forger takes, as a logarithm."""
MOVEMENT_MS = 30.0
"""A forger's errors are smooth over about this time, so each movement of the hand has its own."""
SCRIBBLE_LEAD = 0.5
"""A forger's log distances are taken to be at least this far below a scribble's, however sloppy the references."""
OWNER_DRIFT = 0.25
"""On another day, the owner is taken to lie this share of the way from their references to a forger."""
SPREAD = 0.12
"""How much a log distance varies between one person's attempts. More makes the threshold stricter."""

COPY_DISTANCE = 0.045
"""A path is a copy if it lies this near to an earlier one, as a share of its size."""
CUT_ENDS = 0, 0.015, 0.03, 0.05
"""The shares of a path that a copy may have lost at either end."""
SIMPLE_TERMS, LEAST_DETAIL = 6, 0.08
"""A path is too simple if its first cosine terms leave less than this share of its size unexplained."""
