"""Synthetic fingers, as minutiae records and as images, and writers for both record standards.

    ada = Finger(1)
    ada.record(0), ada.record(1, ansi_record), ada.image(2)  # values for a sample: three presses of one finger

The same numbers always give the same value, so a press sent twice is a replay.
"""

import base64
import io
import struct

import numpy as np

from ownhand.inputs.base import Unusable
from ownhand.inputs.fingerprint import FingerprintInput
from ownhand.matching.settings import choose_network
from ownhand.matching.template import Template
from ownhand.matching.training import train_template

SIDE = 400  # of a capture, in pixels at 500 dpi
PERIOD = 9.5  # pixels from ridge to ridge


def encoded(content):
    return base64.b64encode(content).decode()


def as_record(view):
    return {"record": encoded(iso_record(view))}


def iso_record(*views, **options):
    """Write ISO/IEC 19794-2:2005. A view has rows of x, y (down) at 500 dpi, and degrees counter-clockwise."""
    body = _body(views, 256, **options)
    return b"FMR\0 20\0" + struct.pack(">I", 12 + len(body)) + body


def ansi_record(*views, long=False, **options):
    """Write ANSI 378-2004, with its length in two bytes or in six."""
    body = b"\0\x32\0\x01" + _body(views, 180, **options)
    return b"FMR\0 20\0" + (struct.pack(">HI", 0, 14 + len(body)) if long else struct.pack(">H", 10 + len(body))) + body


def _body(views, angle_steps, per_cm=(197, 197), extended=b"", positions=None):
    across, down = (pixels * 2.54 / 500 for pixels in per_cm)
    body = struct.pack(">5HBx", 0, round(SIDE * across), round(SIDE * down), *per_cm, len(views))
    for number, view in enumerate(views):
        body += bytes([positions[number] if positions else 0, number % 16 << 4, 80, len(view)])
        for x, y, degrees in view:
            angle = round(degrees / 360 * angle_steps) % angle_steps
            body += struct.pack(">HHBB", 0x4000 | round(x * across), round(y * down), angle, 60)
        body += struct.pack(">H", len(extended)) + extended
    return body


def rows_of(observation):
    """Turn an observation back into a record's view."""
    x, y, angle = observation[:, :3].astype(float).T
    return np.c_[x - x.min(), y.max() - y, np.degrees(angle)]


def image_file(grey, form="PNG", **options):
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(grey).save(file, form, **options)
    return file.getvalue()


class Finger:
    """Ridges are a wave around a centre, and each minutia is a spiral in its phase, which adds one ridge."""

    def __init__(self, seed):
        self.seed = seed
        rng = np.random.default_rng([seed, 0])
        self.centre = complex(rng.uniform(-40, 40), rng.uniform(-190, 0))
        self.oval = rng.uniform(0.8, 1.2)
        positions = []
        while len(positions) < 56:
            place = complex(*rng.uniform(-165, 165, 2))
            if all(abs(place - other) > 26 for other in [self.centre, *positions]):
                positions.append(place)
        self.positions = np.array(positions)
        self.spins = rng.permutation(np.resize([1, -1], len(positions)))

    def minutiae(self, press, turn=None):
        """Give one press as a record's view. `turn` is in degrees; by default it is small and random."""
        rng, rotation, shift = self._pose(press, turn)
        # A minutia points along the ridges, to the side that has one more.
        step = 1e-3
        slope = sum(
            way * (self._wave(self.positions + step * way) - self._wave(self.positions)) / step for way in (1, 1j)
        )
        apart = self.positions[:, None] - self.positions + np.diag(np.full(len(self.positions), np.inf))
        slope += 1j * (self.spins / apart.conj()).sum(axis=1)
        degrees = np.degrees(np.angle(-1j * slope * self.spins * rotation)) + rng.normal(0, 4, len(slope))
        positions = self.positions * rotation + shift + rng.normal(0, 1.5, (len(slope), 2)) @ [1, 1j]
        seen = (abs(positions) < 160) & (rng.random(len(positions)) < 0.88)
        return np.c_[SIDE / 2 + positions.real, SIDE / 2 - positions.imag, degrees][seen]

    def grey(self, press, turn=None, dpi=500):
        """Give one press as an array of 8-bit grey levels."""
        rng, rotation, shift = self._pose(press, turn)
        axis = np.arange(round(SIDE * dpi / 500)) * 500 / dpi - SIDE / 2
        pixels = axis - 1j * axis[:, None]
        skin = (pixels - shift) / rotation
        skin += (rng.normal(0, 0.012, 2) @ [1, 1j]) * skin.conj()
        spirals = np.ones_like(skin)
        for place, spin in zip(self.positions, self.spins, strict=True):
            spirals *= skin - place if spin > 0 else (skin - place).conj()
        ink = (0.5 + 0.5 * np.cos(self._wave(skin) + np.angle(spirals))) * np.clip((170 - abs(pixels)) / 10, 0, 1)
        return np.clip(235 - 190 * ink + rng.normal(0, 6, ink.shape), 0, 255).astype(np.uint8)

    def record(self, press, write=iso_record, turn=None):
        return {"record": encoded(write(self.minutiae(press, turn)))}

    def image(self, press, turn=None):
        return {"image": encoded(image_file(self.grey(press, turn)))}

    def _pose(self, press, turn):
        rng = np.random.default_rng([self.seed, 1, press])
        usual_turn, x, y = rng.uniform(-25, 25, 3)
        return rng, np.exp(1j * np.radians(usual_turn if turn is None else turn)), complex(x, y)

    def _wave(self, skin):
        offset = skin - self.centre
        return 2 * np.pi / PERIOD * np.hypot(offset.real * self.oval, offset.imag)


def observed(value):
    """Extract a value that has to be usable."""
    observation = FingerprintInput().extract(value)
    assert not isinstance(observation, Unusable), observation
    return observation


def fault(value, retryable=None):
    """Give the reason why a value that has to be unusable is so."""
    unusable = FingerprintInput().extract(value)
    assert isinstance(unusable, Unusable)
    assert unusable.reason == "poor_quality"
    assert retryable in (None, unusable.retryable)
    return unusable.detail


def matcher(own, others=()):
    """Train a template on values. Give a function from values to their scores, of which 3 or more is accepted."""
    inputs = {"finger": FingerprintInput()}
    population = [{"finger": inputs["finger"].excerpt([observed(value) for value in person])} for person in others]
    trained = train_template(inputs, {"finger": [observed(value) for value in own]}, population, choose_network(inputs))
    template = Template.from_bytes(trained.to_bytes(), inputs)
    return lambda values: template.score([{"finger": observed(value)} for value in values])
