"""The part of enrolment and retraining that runs in a worker: read a snapshot, train, and seal the result."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, cast

import structlog

from ownhand.inputs.base import Input, Observation, Unusable
from ownhand.matching.new_texts import follow_texts
from ownhand.matching.settings import NetworkSettings
from ownhand.matching.training import population_limit, train_template
from ownhand.matching.window import Extracted, Observations, Window, needs_of, samples_needed, unpack_observations
from ownhand.network.learning import TrainingError
from ownhand.service.definitions import Definition, Progress, definition_of
from ownhand.service.enrolment.borrowing import borrowed, find_lender
from ownhand.service.enrolment.findings import Findings
from ownhand.service.enrolment.windows import open_window, window_parts
from ownhand.service.errors import invalid, no_collection
from ownhand.service.runtime.workers import yielding_the_core
from ownhand.storage.encryption import labels
from ownhand.storage.encryption.cipher import KeyRing, Owner
from ownhand.storage.errors import Damaged, Unavailable, WrongMasterKey
from ownhand.storage.rows import population, profiles, users
from ownhand.storage.rows.ids import new_id
from ownhand.storage.rows.tables import Collection, PartName, Profile
from ownhand.storage.rows.verifying import attempts
from ownhand.storage.store import Store

log = structlog.get_logger()


class TrainingJob(NamedTuple):
    collection_id: int
    user: str
    profile: str
    retrain: Literal["if_outdated", "if_changed", "always"]
    """When to replace a template that the profile already has."""
    samples: Sequence[Extracted] = ()
    definition: str | None = None
    """The one under which the samples were extracted."""
    attempt_id: str | None = None
    """If the one sample is that of a confirmed attempt."""
    lender: str | None = None
    """A profile to borrow from, if this one has no template yet."""


class Trained(NamedTuple):
    shape: str
    population_size: int
    population_end: int
    flagged: bool
    seconds: float


@dataclass(slots=True)
class ProfileUpdate:
    """A profile's next state, valid while the collection, the user and the profile stay as the snapshot saw them."""

    collection: Collection
    owner: Owner
    user_exists: bool
    profile: str
    before: Profile | None
    key_id: bytes
    lender: Profile | None = None
    samples: int = 0
    inputs: dict[str, Progress] = field(default_factory=dict)
    replaced: list[str] = field(default_factory=list)
    """The inputs whose text has changed."""
    samples_needed: int = 0
    added: int = 0
    skipped: dict[int, Unusable] = field(default_factory=dict)
    duplicates: list[int] = field(default_factory=list)
    parts: dict[PartName, bytes] = field(default_factory=dict)
    trained: Trained | None = None

    @property
    def had_template(self) -> bool:
        return self.before is not None and self.before.has_template

    @property
    def template_version(self) -> int | None:
        version = self.before.template_version if self.before else 0
        return version + 1 if self.trained else version if self.had_template else None


def train(store: Store, job: TrainingJob) -> ProfileUpdate:
    """Add the job's samples to the profile's window, and train on it. No transaction is open meanwhile."""
    ring = store.ring
    update, window, lent = _read_snapshot(store, ring, job)
    definition, cipher = definition_of(update.collection.definition), ring.cipher(update.owner)
    if job.definition and not definition.measures_as(definition_of(job.definition)):
        raise Unavailable("The collection changed meanwhile.")
    inputs, before = definition.inputs, update.before
    was_enrolled = _enrolled_inputs(definition, before)

    samples, had_new_texts = job.samples, bool(window.new_texts)
    if job.attempt_id:
        enrolled = {name: held for name, held in (lent | window.observations).items() if name in was_enrolled and held}
        sample, update.replaced = follow_texts(window, enrolled, inputs, cast(dict[str, Observation], samples[0]))
        samples, window.new_texts_at = [sample], job.attempt_id
    with yielding_the_core():
        intake = window.add(inputs, samples)
    update.added, update.skipped, update.duplicates = intake.added, intake.skipped, intake.duplicates

    lent = borrowed(inputs, window.observations, {name: lent[name] for name in lent if name not in update.replaced})
    observations = {name: lent.get(name, []) + window.observations.get(name, []) for name in inputs}
    needs = needs_of(inputs, observations) | {name: 0 for name in was_enrolled if observations[name]}
    update.inputs = {name: Progress(len(window.observations.get(name, [])), needs[name]) for name in inputs}
    update.samples, update.samples_needed = max(update.inputs.values()).samples, samples_needed(inputs, needs)
    update.lender = update.lender if lent else None

    is_outdated = before is not None and before.built_for not in definition.up_to_date
    if update.samples and (update.added or is_outdated or had_new_texts or window.new_texts):
        update.parts = window_parts(cipher, job.profile, inputs, window)
    ready = {name: kind for name, kind in inputs.items() if not needs[name]}
    is_wanted = job.retrain == "always" or (job.retrain == "if_changed" and update.added)
    if (
        update.samples
        and not update.samples_needed
        and (is_wanted or is_outdated or update.replaced or ready.keys() != was_enrolled)
    ):
        parts, update.trained = _train_template(store, ready, definition.network, update, observations)
        update.parts |= {part: cipher.seal(labels.of_part(part, job.profile), value) for part, value in parts.items()}
    return update


def _enrolled_inputs(definition: Definition, profile: Profile | None) -> set[str]:
    """List the inputs that have had enough samples. They stay enrolled, even if `min_samples` is raised."""
    if profile and profile.has_template and not profile.inputs:  # from the first release, in which all were required
        return {name for name, kind in definition.inputs.items() if not kind.optional}
    return {
        name for name, one in definition.progress(profile.inputs if profile else None).items() if not one.samples_needed
    }


def warm_up(_store: Store) -> None:
    """Do nothing in a worker, which makes it load this module before its first job."""


def _read_snapshot(store: Store, ring: KeyRing, job: TrainingJob) -> tuple[ProfileUpdate, Window, Observations]:
    """Give the update so far, the profile's window, and its lender's observations."""
    with store.database.read() as session:
        collection = session.get(Collection, job.collection_id)
        if collection is None or collection.name is None:
            raise no_collection()
        user = users.find(session, collection.id, job.user)
        owner = user.owner if user else Owner(collection.id, new_id(), job.user)
        before = session.get(Profile, (owner.id, job.profile))
        update = ProfileUpdate(collection, owner, user is not None, job.profile, before, ring.writing_id)

        def window_of(profile: Profile | None) -> Window:
            if profile is None or not profile.samples:
                return Window()
            sealed = profiles.read_part(session, owner.id, profile.name, "window")
            return open_window(ring.cipher(owner), profile.name, sealed)

        window = window_of(before)
        if window.new_texts and attempts.accepted_after(session, owner.id, window.new_texts_at):
            window.new_texts = {}  # the enrolled text still works
        lender = (before.lender if before else None) or (None if update.had_template else job.lender)
        fewest = max(kind.min_samples for kind in definition_of(collection.definition).inputs.values())
        update.lender = find_lender(session, owner.id, lender, fewest)
        return update, window, window_of(update.lender).observations


def _train_template(
    store: Store, inputs: Mapping[str, Input], network: NetworkSettings, update: ProfileUpdate, own: Observations
) -> tuple[dict[PartName, bytes], Trained]:
    started, owner = time.perf_counter(), update.owner
    with store.database.read() as session:
        limit = population_limit(definition_of(update.collection.definition).inputs)
        other_ids = population.following(session, owner.collection_id, owner.id, limit)
        excerpts = population.excerpts(session, other_ids, update.profile)
    try:
        with yielding_the_core():
            others = _open_excerpts(store.ring, owner.collection_id, excerpts)
            template = train_template(inputs, own, list(others.values()), network)
    except TrainingError as error:
        raise invalid("network", str(error)) from None
    same_person = [list(others)[position] for position in template.same_person]
    findings = Findings(owner_score=template.owner_score, fits_nobody=template.fits_nobody, same_person=same_person)
    end, flagged = other_ids[-1] if other_ids else owner.id, bool(same_person or findings.fits_nobody)
    trained = Trained(json.dumps(template.shape), len(other_ids), end, flagged, time.perf_counter() - started)
    return {"template": template.to_bytes(), "findings": findings.model_dump_json().encode()}, trained


def _open_excerpts(
    ring: KeyRing, collection_id: int, excerpts: list[tuple[int, str, str, bytes]]
) -> dict[int, Observations]:
    """One user's damaged row must not stop the others from enrolling."""
    others = {}
    for user_id, name, profile, sealed in excerpts:
        try:
            packed = ring.cipher(Owner(collection_id, user_id, name)).open(labels.of_part("excerpt", profile), sealed)
        except (Damaged, WrongMasterKey):
            log.warning("unreadable excerpt left out of training", user_row=user_id)
        else:
            others[user_id] = unpack_observations(packed)
    return others
