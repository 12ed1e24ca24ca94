"""Made-up people as observations, for tests of training that need no service."""

import numpy as np
import pandas as pd

from ownhand.matching.settings import NetworkChoice, choose_network
from ownhand.matching.training import train_template


def typist(rng, keys=10):
    """Give a function from a count to so many typings of one new person."""
    habits = np.array([90, 200]) * rng.lognormal(0, 0.2, 2) * rng.lognormal(0, [0.15, 0.3], (keys, 2))
    habits[:, 1] *= np.exp(0.45 * np.sin(2.4 * np.arange(keys)))  # the text makes some gaps longer for everybody
    habits[0, 1] = np.nan
    return lambda count: list(np.float32(habits * rng.lognormal(0, [0.1, 0.15], (count, keys, 2))))


def measured(rng, size=24, noise=0.4, change=lambda rows: rows):
    """The same for vectors, which go through `change`."""
    centre = rng.normal(size=size)
    return lambda count: list(np.float32(change(centre + rng.normal(0, noise, (count, size)))))


def cmu_observations(data_dir):
    """Give the 400 typings of each of 51 real people."""
    table = pd.read_csv(data_dir / "keystroke/cmu.csv")
    holds, gaps = (1000 * table.filter(regex=rf"^{prefix}\.").to_numpy() for prefix in ("H", "DD"))
    return np.float32(np.dstack([holds, np.c_[np.full(len(gaps), np.nan), gaps]])).reshape(51, 400, 11, 2)


def train(spec, own, others=(), **network):
    """Train on one input, named x."""
    inputs = {"x": spec}
    settings = choose_network(inputs, NetworkChoice(**network))
    return train_template(inputs, {"x": own}, [{"x": spec.excerpt(rows)} for rows in others], settings)


def scores(template, observations):
    return template.score([{"x": observation} for observation in observations])


def accepted(template, observations, threshold=2):
    return np.mean(scores(template, observations) >= threshold)


def crowd(person, people, samples):
    return [person()(samples) for _ in range(people)]


def strangers(person, count):
    return [person()(1)[0] for _ in range(count)]
