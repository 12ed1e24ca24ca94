import json
from functools import partial

import msgpack
import numpy as np
import pytest

from ownhand.inputs.keystroke import KeystrokeInput
from ownhand.inputs.vector import VectorInput
from ownhand.matching.packing import Format, FormatError
from ownhand.matching.template import Template, score_together
from tests.support.observations import crowd, measured, scores, strangers, train, typist

KINDS = {
    "typing": (KeystrokeInput(phrase="hello world"), partial(typist, keys=11)),
    "features": (VectorInput(size=24), measured),
    "embedding": (VectorInput(size=128), partial(measured, size=128)),
}


@pytest.fixture(scope="module", params=KINDS)
def case(request):
    spec, person = KINDS[request.param]
    person = partial(person, np.random.default_rng(0))
    owner = person()
    return spec, train(spec, owner(10), crowd(person, 24, 10)), owner(20) + strangers(person, 20)


def test_scores_are_identical_after_storing(case):
    spec, template, samples = case
    restored = Template.from_bytes(template.to_bytes(), {"x": spec})
    assert np.array_equal(scores(restored, samples), scores(template, samples))
    assert restored.to_bytes() == template.to_bytes()


def test_a_sample_scores_the_same_alone_and_in_a_batch(case):
    _, template, samples = case
    alone = [scores(template, [sample])[0] for sample in samples]
    assert scores(template, samples) == pytest.approx(alone, abs=1e-5)
    assert template.score([]).shape == (0,)


def test_templates_score_the_same_together_as_alone():
    rng, (spec, person) = np.random.default_rng(1), KINDS["typing"]
    ways = [person(rng) for _ in range(6)]
    enrolled = [ways[0](10), ways[1](10), ways[2](10) + ways[3](10), ways[4](10) + ways[5](10)]
    templates = [train(spec, own) for own in enrolled]
    assert len({template.shape[0] for template in templates}) == 2  # one habit, and two
    pairs = [(template, {"x": way(1)[0]}) for template in templates for way in ways]
    for _, sample in pairs[::5]:
        sample["x"][4] = np.nan
    together = score_together({"x": spec}, [template.to_bytes() for template, _ in pairs], [one for _, one in pairs])
    alone = [template.score([sample])[0] for template, sample in pairs]
    assert [one.score for one in together] == pytest.approx(alone, abs=1e-5)


def test_the_description_is_json_and_holds_the_weights(case):
    _, template, _ = case
    described = json.loads(json.dumps(template.describe(), allow_nan=False))
    assert [np.shape(layer["weights"]) for layer in described["layers"]] == [(template.shape[0], 12), (12, 1)]
    assert len(described["shortcut"]) == template.shape[0]


def test_calibrated_depends_on_the_target(case):
    _, template, _ = case
    assert [template.calibrated(target) for target in (0.1, 0.01, 0.001)] == [True, True, False]


def test_other_inputs_and_damage_are_format_errors(case):
    spec, template, _ = case
    packed = template.to_bytes()
    other = VectorInput(size=24) if spec.kind == "keystroke" else KeystrokeInput()
    for inputs in ({"x": other}, {"y": spec}, {"x": spec, "y": spec}):
        with pytest.raises(FormatError, match="other inputs"):
            Template.from_bytes(packed, inputs)
    label, version, _ = msgpack.unpackb(packed)
    for damaged in (packed[:-9], b"", Format(label, version).pack([1, 2]), Format(label, version).pack(None)):
        with pytest.raises(FormatError):
            Template.from_bytes(damaged, {"x": spec})


def test_a_typing_template_is_under_8_kb():
    spec, person = KINDS["typing"]
    assert len(train(spec, person(np.random.default_rng(0))(200)).to_bytes()) < 8_000
