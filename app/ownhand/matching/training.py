"""Training one user's template, from observations to calibrated weights."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from zlib import crc32

import numpy as np

from ownhand.inputs.base import Examples, Input, Observation, Others
from ownhand.matching import parameters
from ownhand.matching.branch import Branch
from ownhand.matching.calibration import bounded, fit_curve, people_needed, to_scores
from ownhand.matching.company import choose_company
from ownhand.matching.settings import NetworkSettings
from ownhand.matching.template import Template
from ownhand.network.activations import Array
from ownhand.network.learning import Schedule, TrainingError, learn
from ownhand.network.model import Network


def population_limit(inputs: Mapping[str, Input]) -> int:
    """How many other people one training reads, at most."""
    return max(spec.population_limit for spec in inputs.values())


def train_template(
    inputs: Mapping[str, Input],
    own: Mapping[str, Sequence[Observation]],
    others: Sequence[Mapping[str, Sequence[Observation]]],
    network: NetworkSettings,
) -> Template:
    """Train on the user's observations, oldest first, against an excerpt of each other person's."""
    # The user's data is part of the seed, or one unlucky draw would be everybody's.
    rng = np.random.default_rng([network.seed, *(crc32(own[name][-1].tobytes()) for name in sorted(inputs))])
    branches, matches = {}, {}
    for name, spec in sorted(inputs.items()):
        positions = [at for at, person in enumerate(others) if len(person.get(name, ()))][: spec.population_limit]
        branches[name], same = train_branch(spec, own[name], [others[at][name] for at in positions], network, rng)
        if positions:
            matches[name] = [positions[at] for at in same]
    # Ids are reported by the input that tells people apart best, since a weak one matches some by chance.
    surest = max(matches, key=lambda name: branches[name].owner_score, default="")
    return Template(branches, matches.get(surest, []))


def train_branch(
    spec: Input, own: Sequence[Observation], others: Others, settings: NetworkSettings, rng: np.random.Generator
) -> tuple[Branch, list[int]]:
    """Train and calibrate the part of the network that judges one input. Also give the others who match the user."""
    company = choose_company(spec, own, others)
    encoder, examples = spec.fit(own, [others[at] for at in company.comparable], rng)
    network = _as_stored(_train_network(_in_log_odds(examples), settings, rng))
    owner = network.weighted_sum(examples.positives)
    curve = fit_curve(network.weighted_sum(examples.strangers), owner, examples.people)
    if examples.impostors is not None:
        alone = fit_curve(network.weighted_sum(examples.impostors), owner, 0)
        curve = bounded(curve, alone, examples.impostor_weight, examples.negligible_fnmr, owner)
    if not np.isfinite(curve).all():
        raise TrainingError("The trained network's outputs aren't finite.")
    # A kind's own check of the company leans to safety, and on few people it often drops real ones.
    fitting = examples.people if company.distinct >= people_needed(0.01) else len(company.comparable)
    fits_nobody = company.distinct >= 4 * max(fitting, 1) and fitting < people_needed(0.1)
    owner_score = float(np.median(to_scores(curve, owner)))
    branch = Branch(spec, encoder, network, curve, examples.people, owner_score, fits_nobody)
    if spec.detailed is None or spec.detailed.samples_needed(own):
        return branch, company.same_person
    detailed, same_person = train_branch(spec.detailed, own, others, settings, rng)
    usual = branch if detailed.encoder.objection(own[-1]) else detailed
    return replace(branch, people=usual.people, owner_score=usual.owner_score, detailed=detailed), same_person


def _in_log_odds(examples: Examples) -> Examples:
    """Scale the plain matcher as if its scores were Gaussian, so that its output starts as log-odds."""
    own, other = examples.positives @ examples.shortcut, examples.negatives @ examples.shortcut
    gap = abs(own.mean() - other.mean())
    variance = (own.var() + other.var()) / 2
    variance = max(variance, gap * gap / parameters.WIDEST_GAP)
    gain = min(gap / variance, 1000) if variance else 1  # within float16, even where all samples are nearly the same
    return replace(examples, shortcut=examples.shortcut * gain)


def _train_network(examples: Examples, settings: NetworkSettings, rng: np.random.Generator) -> Network:
    """Start as the plain matcher, with hidden neurons that don't yet count, and let training improve on that."""
    centre = (examples.positives.mean(axis=0) + examples.negatives.mean(axis=0)) / 2  # centred inputs learn faster
    shape = [len(centre), *settings.hidden, 1]

    def start() -> Network:
        network = Network.random(shape, settings.activation, rng, shortcut=bool(settings.hidden))
        network.layers[-1].weights[:] = 0
        _plain_weights(network)[:] = examples.shortcut
        return network

    schedule = Schedule(**settings.model_dump(exclude={"hidden", "activation", "seed"}))
    schedule = replace(  # smaller steps against the same pull back, so the weights stray less
        schedule,
        learning_rate=schedule.learning_rate * examples.rate_scale,
        weight_decay=schedule.weight_decay / examples.rate_scale,
    )
    positives, negatives = examples.positives - centre, examples.negatives - centre
    if examples.last_weight:
        positives[:, -1] = negatives[:, -1] = 0
    network = learn(start, positives, negatives, schedule, rng)
    if examples.last_weight:
        network.layers[0].weights[-1] = 0
        _plain_weights(network)[-1] = examples.last_weight
    network.layers[0].biases[:] -= centre @ network.layers[0].weights
    if network.shortcut is not None:
        network.layers[-1].biases[:] -= centre @ network.shortcut
    return network


def _plain_weights(network: Network) -> Array:
    """Give a view of the weights that lead from the input straight to the output."""
    return network.layers[0].weights[:, 0] if network.shortcut is None else network.shortcut


def _as_stored(network: Network) -> Network:
    """Round the weights now, so that the curve is fitted to the very network that will serve."""
    if np.abs(network.parameters).max() > np.finfo(np.float16).max:
        raise TrainingError("Training gave weights too large to store. Try a lower learning rate.")
    return network.with_parameters(network.parameters.astype(np.float16).astype(np.float64))
