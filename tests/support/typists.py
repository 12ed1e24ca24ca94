"""Typings for tests: simulated, or real people's."""

import csv
from itertools import islice

import numpy as np

CMU_PHRASE = ".tie5Roanl\n"


def keys_of(text):
    return ["Enter" if char == "\n" else char for char in text]


def events_of(text, holds, gaps):
    """Build key events from a hold for each character, and the gaps between them."""
    downs = np.r_[0, np.cumsum(gaps)]
    return [
        {"key": key, "down": round(float(down), 1), "up": round(float(down + hold), 1)}
        for key, down, hold in zip(keys_of(text), downs, holds, strict=True)
    ]


def without_keys(events):
    return [{name: value for name, value in event.items() if name != "key"} for event in events]


class Typist:
    """A simulated person, with a pace, and habits for each key."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.holds = self.rng.lognormal(np.log(95), 0.2) * self.rng.lognormal(0, 0.15, 64)
        self.gaps = self.rng.lognormal(np.log(190), 0.25) * self.rng.lognormal(0, 0.3, 64)

    def type(self, text):
        habits = [ord(char) % 64 for char in text]
        holds = self.holds[habits] * self.rng.lognormal(0, 0.12, len(text))
        return events_of(text, holds, self.gaps[habits[1:]] * self.rng.lognormal(0, 0.18, len(text) - 1))


def cmu_typings(data_dir, person, rows):
    """Give a slice of the 400 typings of CMU_PHRASE by one of 51 real people, counted from 0."""
    with (data_dir / "keystroke" / "cmu.csv").open() as file:
        table = list(islice(csv.reader(file), 1 + 400 * person, 401 + 400 * person))[rows]
    timings = 1000 * np.array([row[3:] for row in table], float)
    return [events_of(CMU_PHRASE, row[0::3], row[1::3]) for row in timings]
