"""Whoever else is enrolled, a user lets in hardly more strangers than they would alone, and still gets in."""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from ownhand.inputs.base import Input
from ownhand.inputs.keystroke import KeystrokeInput
from ownhand.inputs.vector import VectorInput
from ownhand.matching.settings import choose_network
from ownhand.matching.training import train_template
from tests.support.observations import accepted, cmu_observations, crowd, measured, train, typist

OWNERS = 12


@dataclass(frozen=True, eq=False)
class RealPeople:
    """The first few are owners, the last third are strangers, and company is made from those in between."""

    spec: Input
    people: list
    enrol: int
    target: float

    def rates(self, company):
        attacks = np.concatenate([rows[self.enrol :][:8] for rows in self.people[-len(self.people) // 3 :]])
        found = []
        for rows in self.people[:OWNERS]:
            template = train(self.spec, list(rows[: self.enrol]), [list(np.float32(other)) for other in company])
            threshold = -np.log10(self.target)
            found.append([accepted(template, attempts, threshold) for attempts in (rows[self.enrol :], attacks)])
        return np.mean(found, axis=0)

    @property
    def bystanders(self):
        return self.people[OWNERS : len(self.people) * 2 // 3]


@cache
def real_people(data_dir, name):
    if name == "typing":
        found = RealPeople(
            KeystrokeInput(phrase=".tie5Roanl\n"), list(cmu_observations(data_dir)[:, 190:230]), 10, 0.01
        )
    else:
        table = pd.read_csv(data_dir / f"vector/{name}.csv.gz")
        people = [np.float32(rows.filter(regex=r"^f\d"))[:10] for _, rows in table.groupby("user")]
        found = RealPeople(VectorInput(size=people[0].shape[1]), people, 3, 0.001)
    return found, found.rates([])


def one_tester(real, ids, rng):
    rows = real.bystanders[rng.integers(len(real.bystanders))]
    return [rng.permutation(rows)[: real.enrol] for _ in range(ids)]


def random_numbers(real, ids, rng):
    rows, scale = real.people[0][: real.enrol], rng.choice([0.1, 1, 100])
    return [rng.uniform(0, scale * np.nanmax(rows), rows.shape) + 0 * rows for _ in range(ids)]


def simulated_people(real, ids, rng):
    rows = real.people[0][: real.enrol]
    centres = rng.permuted(np.nan_to_num([rows[0]] * ids, nan=200), axis=1)
    return [centre * rng.lognormal(0, 0.15, rows.shape) + 0 * rows for centre in centres]


def another_column_order(real, ids, rng):
    order = np.r_[0, 1 + rng.permutation(real.people[0].shape[1] - 1)]
    return [rows[: real.enrol, order] for rows in real.bystanders[:ids]]


def another_unit(real, ids, rng):
    return [3 * rows[: real.enrol] for rows in real.bystanders[:ids]]


def a_looser_population(real, ids, rng):
    average = np.mean([rows.mean(axis=0) for rows in real.bystanders], axis=0)
    return [
        np.abs(one) if real.spec.is_typing else one
        for one in (rows[: real.enrol] + rows.mean(axis=0) - average for rows in real.bystanders[:ids])
    ]


def constants(real, ids, rng):
    return [rng.uniform(1, 200) + 0 * real.people[0][: real.enrol] for _ in range(ids)]


def other_people(real, ids, rng):
    return [rows[: real.enrol] for rows in real.bystanders[:ids]]


COMPANY = (
    one_tester,
    random_numbers,
    simulated_people,
    another_column_order,
    another_unit,
    a_looser_population,
    constants,
    other_people,
)


@pytest.mark.parametrize("name", ["typing", "zju-gait", "lfw-faces", "lfw-dlib", "an4-voices"])
@settings(max_examples=12, derandomize=True, deadline=None, phases=[Phase.generate])
@given(
    groups=st.lists(st.tuples(st.sampled_from(COMPANY), st.sampled_from([1, 3, 10, 40])), min_size=1, max_size=3),
    seed=st.integers(0, 99),
)
def test_no_company_lets_in_many_more_strangers_or_shuts_the_owner_out(data_dir, name, groups, seed):
    real, (owners_alone, strangers_alone) = real_people(data_dir, name)
    rng = np.random.default_rng(seed)
    owners, strangers = real.rates([rows for make, ids in groups for rows in make(real, ids, rng)])
    assert strangers <= strangers_alone + max(1.5 * real.target, 0.01), groups
    assert owners >= owners_alone - 0.2, groups


@pytest.mark.parametrize("name", ["zju-gait", "lfw-dlib"])
@pytest.mark.parametrize("stray", [np.zeros_like, lambda row: np.random.default_rng(0).random(len(row), np.float32)])
def test_one_stray_enrolment_sample_does_not_open_the_account(data_dir, name, stray):
    real, _ = real_people(data_dir, name)
    attacks = np.concatenate(real.people[-40:])
    for rows in real.people[:3]:
        assert accepted(train(real.spec, [*rows[:3], stray(rows[0])]), attacks, 3) < 0.005


KINDS = {
    "typing": (KeystrokeInput(phrase="open sesam"), typist),
    "features": (VectorInput(size=24), measured),
    "embedding": (VectorInput(size=128), partial(measured, size=128)),
}


@pytest.fixture(params=KINDS)
def kind(request):
    spec, person = KINDS[request.param]
    return spec, partial(person, np.random.default_rng(0))


def test_one_person_under_many_ids_counts_once(kind):
    spec, person = kind
    tester = person()
    template = train(spec, person()(8), [tester(5) for _ in range(70)] + crowd(person, 14, 5))
    assert 12 <= template.people <= 16
    assert (template.same_person, template.fits_nobody, template.calibrated(0.01)) == ([], False, False)


def test_a_second_account_is_reported_and_does_not_shut_its_owner_out(kind):
    spec, person = kind
    owner, others = person(), crowd(person, 25, 8)
    template = train(spec, owner(8), [*others[:4], owner(8), *others[4:]])
    assert template.same_person == [4]
    assert template.calibrated(0.01)
    assert accepted(template, owner(100)) > 0.8


def test_positions_count_the_others_who_lack_the_input(kind):
    spec, person = kind
    owner, inputs = person(), {"x": spec}
    others = [{}, {"x": person()(8)}, {"x": []}, {"x": owner(8)}]
    assert train_template(inputs, {"x": owner(8)}, others, choose_network(inputs)).same_person == [3]


def test_a_user_unlike_everybody_fits_nobody_and_is_not_calibrated(kind):
    spec, person = kind
    others = crowd(person, 30, 8)
    junk = list(np.float32(np.random.default_rng(0).uniform(1_000, 3_000, np.shape(others[0]))) + 0 * others[0][0])
    if spec.kind == "vector":
        junk = [1_000 * np.float32(np.arange(spec.size) % 7 == 0) * row for row in junk]
    template = train(spec, junk, others)
    assert (template.fits_nobody, template.calibrated(0.1)) == (True, False)
    assert not train(spec, person()(8), [*others, junk]).fits_nobody


def test_an_own_password_reads_nobody():
    rng, spec = np.random.default_rng(0), KeystrokeInput()
    own = typist(rng)(8)
    assert spec.population_limit == 0
    assert train(spec, own, [typist(rng)(8)]).to_bytes() == train(spec, own).to_bytes()


@pytest.mark.parametrize(("size", "within_reach"), [(1, False), (2, False), (24, True)])
def test_the_owners_expected_score_tells_whether_a_target_is_within_reach(size, within_reach):
    person = partial(measured, np.random.default_rng(0), size, 0.2)
    owner = person()
    template = train(VectorInput(size=size), owner(10), crowd(person, 70, 5))
    assert (template.owner_score >= 3) == within_reach == (accepted(template, owner(100), 3) > 0.5)


def other_timings(holds, gaps):
    return lambda real, rng: [rows[: real.enrol] * [holds, gaps] for rows in real.bystanders[:25]]


def scripted_typists(real, rng):
    centres = np.stack([rng.uniform(60, 120, (25, 1, 11)), rng.uniform(100, 300, (25, 1, 11))], axis=-1)
    return centres * rng.lognormal(0, 0.15, (25, real.enrol, 11, 2)) + 0 * real.people[0][0]


def real_people_moved_at_random(real, rng):
    spread = np.concatenate(real.people).std(axis=0)
    return [rows[: real.enrol] + rng.normal(0, 1.5 * spread) for rows in real.bystanders[:75]]


def real_values_in_other_places(real, rng):
    centres = rng.permuted(np.array([rows[0] for rows in real.bystanders[:40]]), axis=1)
    return [centre * rng.lognormal(0, 0.15, (10, len(centre))) for centre in centres]


def another_camera(real, rng):
    shift = rng.normal(0, real.people[0].std() / 2, real.people[0].shape[1])
    return [rows[: real.enrol] + shift for rows in real.bystanders[:30]]


def centred(real, rng):
    return [rows[: real.enrol] - np.concatenate(real.people).mean(axis=0) for rows in real.bystanders[:30]]


def three_times_as_different(real, rng):
    average = np.concatenate(real.people).mean(axis=0)
    return [rows[: real.enrol] + 2 * (rows[: real.enrol].mean(axis=0) - average) for rows in real.bystanders[:30]]


@pytest.mark.parametrize(
    ("name", "company"),
    [
        *(("typing", make) for make in (other_timings(1, 1.3), other_timings(0.6, 1), scripted_typists)),
        *((name, make) for name in ("lfw-faces", "lfw-dlib", "an4-voices") for make in (another_camera, centred)),
        ("zju-gait", three_times_as_different),
        ("zju-gait", real_values_in_other_places),
        ("zju-gait", real_people_moved_at_random),
        ("an4-voices", three_times_as_different),
    ],
)
def test_company_that_is_only_a_little_different_lets_in_few_more_strangers(data_dir, name, company):
    real, (_, alone) = real_people(data_dir, name)
    _, strangers = real.rates(company(real, np.random.default_rng(0)))
    assert strangers <= alone + max(1.5 * real.target, 0.005)
