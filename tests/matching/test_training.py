from functools import partial

import numpy as np
import pytest

from ownhand.inputs.keystroke import KeystrokeInput
from ownhand.inputs.vector import VectorInput
from ownhand.matching.settings import choose_network
from ownhand.matching.training import train_template
from tests.support.observations import accepted, crowd, measured, scores, strangers, train, typist

pytestmark = pytest.mark.filterwarnings("error")
PHRASE = KeystrokeInput(phrase="open sesam")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def person(rng):
    return partial(typist, rng)


@pytest.mark.parametrize(
    "network",
    [
        {},
        {"rule": "perceptron"},
        {"hidden": []},
        {"hidden": [], "rule": "perceptron", "activation": "step", "learning_rate": 1.0},
        {"hidden": [8, 4], "activation": "tanh", "loss": "squared_error", "restarts": 1},
        {"activation": "sigmoid", "learning_rate": 1.0, "weight_decay": 0.0},
    ],
)
def test_every_kind_of_network_gives_a_useful_template(person, network):
    owner = person()
    template = train(PHRASE, owner(10), crowd(person, 30, 10), **network)
    assert template.shape[1:] == [*network.get("hidden", [] if "rule" in network else [12]), 1]
    assert accepted(template, owner(200)) > 0.8
    assert accepted(template, strangers(person, 1_000)) < 0.025


def test_training_is_repeatable(person):
    own, others = person()(10), crowd(person, 5, 10)
    first, again, other = (train(PHRASE, own, others, seed=seed).to_bytes() for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("people", [0, 1, 2, 5, 10])
def test_small_populations_are_safe_and_useful(person, people):
    attacks, rates = strangers(person, 500), []
    for owner in (person() for _ in range(6)):
        template = train(PHRASE, owner(10), crowd(person, people, 10))
        assert not template.calibrated(0.01)
        rates.append([accepted(template, owner(50)), accepted(template, attacks)])
    genuine, false = np.mean(rates, axis=0)
    assert genuine > 0.6
    assert false < 0.02


def test_a_timing_that_the_user_never_gives_is_not_judged(person):
    def clicked(typings):
        typings = np.array(typings)
        typings[:, -1] = np.nan
        return list(typings)

    owner, attacks = person(), strangers(person, 1_000)
    template, logins = train(PHRASE, clicked(owner(10)), crowd(person, 20, 10)), owner(200)
    assert scores(template, clicked(logins)) == pytest.approx(scores(template, logins), abs=1e-3)
    assert accepted(template, clicked(logins)) > 0.8
    assert accepted(template, clicked(attacks)) < 0.02


@pytest.mark.parametrize("repeats", [1, 3, 10])
def test_a_longer_text_lets_no_more_strangers_past_the_first_user(person, repeats):
    def longer(someone, count):
        return list(np.reshape(someone(count * repeats), (count, -1, 2)))

    spec, attacks = KeystrokeInput(phrase="open sesam" * repeats), [longer(person(), 1)[0] for _ in range(500)]
    owners = [person() for _ in range(8)]
    templates = [train(spec, longer(owner, 10)) for owner in owners]
    assert np.mean([accepted(template, attacks) for template in templates]) < 0.02
    assert np.mean([accepted(t, longer(owner, 20)) for t, owner in zip(templates, owners, strict=True)]) > 0.6


def test_the_width_of_a_phrase_foresees_its_network(person):
    assert train(PHRASE, person()(5)).shape[0] == pytest.approx(PHRASE.width, rel=0.1)


def test_a_gradual_change_is_followed(person):
    before, now = np.array(person()(200)), np.array(person()(400))
    progress = np.linspace(0, 1, 200, dtype=np.float32)[:, None, None]
    template = train(PHRASE, list(before ** (1 - progress) * now[:200] ** progress), crowd(person, 20, 10))
    assert accepted(template, now[200:]) > 0.8
    assert accepted(template, before[:100]) < 0.2


@pytest.mark.parametrize("in_turns", [False, True])
@pytest.mark.parametrize("samples", [5, 60])
@pytest.mark.parametrize(
    ("spec", "new"),
    [(PHRASE, typist), (VectorInput(size=24), measured), (VectorInput(size=128), partial(measured, size=128))],
)
def test_each_of_two_habits_is_recognised_and_strangers_are_not(rng, spec, new, samples, in_turns):
    person = partial(new, rng)
    habits = person(), person()
    own = np.stack([habit(samples) for habit in habits], axis=int(in_turns))
    template = train(spec, list(np.concatenate(own)), crowd(person, 30, 10))
    assert min(accepted(template, habit(100)) for habit in habits) > 0.7
    assert accepted(template, strangers(person, 1_000)) < 0.02


def test_junk_and_huge_users_do_not_spoil_others(rng, person):
    junk = [list(np.float32(rng.uniform(0, scale, (200, 10, 2)))) for scale in (0, 5, 2_000, 30_000)]
    others, attacks = [*junk, person()(5_000), *crowd(person, 20, 10)], strangers(person, 1_000)
    templates = [(owner, train(PHRASE, owner(10), others)) for owner in (person() for _ in range(4))]
    assert np.mean([accepted(template, owner(200)) for owner, template in templates]) > 0.8
    assert np.mean([accepted(template, attacks) for _, template in templates]) < 0.015


def test_guesses_do_no_better_than_strangers(rng, person):
    others = crowd(person, 30, 10)
    extremes = [np.full((10, 2), [hold, gap], np.float32) for hold in (0, 1, 3e4) for gap in (0, 1, 3e4)]
    random = list(np.float32(rng.uniform(0, [200, 500], (300, 10, 2))))
    for owner in (person() for _ in range(10)):
        template = train(PHRASE, owner(10), others)
        assert not accepted(template, [*extremes, np.mean(others, axis=(0, 1))])
        assert accepted(template, random) <= 0.01


def test_a_password_is_learned_among_other_lengths_and_objects_to_them(rng):
    owner = typist(rng, 8)
    template = train(KeystrokeInput(), owner(10), [typist(rng, keys)(10) for keys in range(4, 20)])
    assert template.judge([{"x": owner(1)[0]}])[0] > 0
    assert template.judge([{"x": typist(rng, 9)(1)[0]}])[0].reason == "wrong_text"
    attacks = scores(template, strangers(partial(typist, rng, 8), 500))
    assert np.mean(attacks >= 2) < 0.02
    assert accepted(template, owner(100), np.quantile(attacks, 0.95)) > 0.9


@pytest.mark.parametrize("keys", [4, 256])
def test_the_shortest_and_longest_texts_train_with_a_timing_that_is_never_there(rng, keys):
    owner, *others = (np.array(typist(rng, keys)(8)) for _ in range(4))
    for typings in (owner, *others):
        typings[:, -1, 0] = np.nan
    template = train(KeystrokeInput(phrase="x" * keys), list(owner[:5]), others, max_steps=20)
    assert np.median(scores(template, owner[5:])) > scores(template, others[0]).max()


def test_a_typing_of_extremes_trains():
    typing = np.float32([[60_000, np.nan], [1, 0], [60_000, 60_000], [1, 0]])
    assert np.isfinite(scores(train(KeystrokeInput(), [typing] * 5), [typing])).all()


def test_fused_inputs_each_count(rng):
    inputs = {"typing": PHRASE, "x": VectorInput(size=24)}

    def person():
        return typist(rng), measured(rng, noise=0.2)

    def fused(typings, vectors):
        return template.score([{"typing": t, "x": x} for t, x in zip(typings, vectors, strict=True)])

    types, shows = person()
    others = [{"typing": t(10), "x": x(5)} for t, x in (person() for _ in range(30))]
    others += [{"typing": typist(rng)(10)}, {"x": measured(rng)(5), "typing": []}]
    template = train_template(inputs, {"typing": types(10), "x": shows(5)}, others, choose_network(inputs))
    their_typings, their_vectors = strangers(partial(typist, rng), 300), strangers(partial(measured, rng), 300)
    genuine = np.quantile(fused(types(300), shows(300)), 0.1)
    assert genuine > 3
    assert np.mean(fused(their_typings, their_vectors) >= 3) < 0.005
    assert np.mean(fused(their_typings, shows(300)) >= genuine) < 0.1
    assert np.mean(fused(types(300), their_vectors) >= genuine) < 0.1
