"""Every hand-set number for fingerprints. Lengths are pixels at 500 dpi, and angles are radians.

Other lengths in this package are simple multiples of PERIOD or NEIGHBOURHOOD. docs/reference/fingerprints.md says
how they were chosen.
"""

# Finding minutiae in an image.
PERIOD = 9.0
"""From one ridge to the next on a usual finger."""
BANDWIDTH = 0.45
"""Standard deviation of the ridge filter in log frequency. Wider suits more fingers, and lets in more noise."""
ANGULAR_WIDTH = 0.3
"""Standard deviation of the ridge filter in direction. Narrower bridges longer gaps, and displaces minutiae."""
FAINTEST = 0.15
"""Contrast below this share of the print's strongest is background, such as the last finger's residue."""
LEGIBLE = 0.21
"""The clarity that belongs to the print. Noise has about 0.15, and a good print 0.6."""
CLEAR = 0.29
"""The clarity that one patch of the print must reach, or the image is refused. Patches of noise reach 0.26."""

# How two prints of one finger differ.
POSITION_ERROR = 4.0
"""Standard deviation of a minutia's position."""
DIRECTION_ERROR = 0.2
"""Standard deviation of a minutia's direction."""
STRAIN = 0.12
"""Standard deviation of the skin's stretch, as a share of length. More also fits strangers better."""
RELIABILITY = 0.25
"""The least chance that another print of the same place shows a minutia too. Every minutia of a record has it,
because quality values mean something else to every vendor."""

# Comparing.
NEIGHBOURHOOD = 45.0
"""The radius in which neighbours describe a minutia, and over which the skin bends as one piece. A minutia without
neighbours is taken to be the only one in a square of this side."""
CANDIDATES = 48
"""Pairs of minutiae considered for aligning a probe with one reference. Time grows with the square."""
SAME_FINGER = 6.5
"""The evidence at which enrolled prints count as one finger. About 1 print in 1,000 of another finger reaches it."""
SAME_CAPTURE = 0.94
"""The cosine between two replay traces at which one is a copy. Lower risks calling a new press a copy."""

# Training.
EXAMPLES = 64
"""How many positives, negatives and calibration impostors are simulated. Each costs one comparison."""
IMPOSTOR_TAIL = 0.6
"""An impostor's chance of this much more evidence falls by a factor of e. More makes every threshold stricter."""
RATE_SCALE = 5.0
"""See `Examples.rate_scale`. Few examples are doubtful, so the gradients are small."""
