"""What the steps of a verify hand on to each other."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from pydantic_core import from_json, to_json

from ownhand.inputs.base import Observation, Unusable
from ownhand.matching.replay import Trace, Traces
from ownhand.matching.window import Window, usable_part
from ownhand.service.definitions import definition_of
from ownhand.service.errors import Refusal, no_user
from ownhand.service.extraction import Request, Submission
from ownhand.service.names import Address
from ownhand.storage.encryption import labels
from ownhand.storage.encryption.cipher import Cipher, KeyRing, Owner
from ownhand.storage.rows.verifying.claims import Claim


class Idempotency(NamedTuple):
    key: str
    request: bytes
    """A digest of the profile and the body."""

    @classmethod
    def of(cls, key: bytes, address: Address, body: bytes) -> Self:
        request = hashlib.sha256(f"{address.profile_or_default}/".encode() + body).digest()
        return cls(hashlib.sha256(key).hexdigest()[:32], request)

    def seal_reply(self, cipher: Cipher, reply: object) -> bytes:
        return cipher.seal(labels.of_reply(self.key), self.request + to_json(reply))

    def open_reply(self, cipher: Cipher, sealed: bytes) -> Any:
        kept = cipher.open(labels.of_reply(self.key), sealed)
        if not kept.startswith(self.request):
            raise Refusal("idempotency_conflict", "This Idempotency-Key was used for another request. Use a new one.")
        return from_json(kept.removeprefix(self.request))


@dataclass(slots=True)
class Assessment:
    """All that can be known of a sample without the user's lock."""

    judged: bool = False
    """Whether the profile has a template for the sample's inputs. If not, any score is from `scored_on`."""
    score: float | None = None
    calibrated: bool = False
    unusable: Unusable | None = None
    observations: bytes = b""
    """Packed, to be kept for `confirm`."""
    trace: Trace = field(default_factory=dict)
    enrolled_traces: Sequence[Traces] = ()
    scored_on: str | None = None


_NOT_ASSESSED = Assessment()


class Attempt:
    _cipher: Cipher | None = None

    def __init__(self, request: Request, claim: Claim, submission: Submission) -> None:
        if claim.user_id is None:
            raise no_user()
        address, key = submission.address, request.idempotency_key
        self.claim, self.submission, self.definition = claim, submission, definition_of(claim.definition)
        self.idempotency = None if key is None else Idempotency.of(key, address, request.body)
        self.owner = Owner(claim.collection_id, claim.user_id, address.user)
        self.profile = address.profile_or_default
        held = claim.profiles.get(self.profile)
        self.template_version = held.template_version if held and held.template is not None else None
        self.assessment = _NOT_ASSESSED
        self.session: str | None = None
        """For `watch`, a digest of the session's id."""

    def __getstate__(self) -> dict[str, Any]:
        """A worker derives the key and parses the definition itself."""
        return {name: value for name, value in vars(self).items() if name not in ("definition", "_cipher")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, definition=definition_of(state["claim"].definition))

    def cipher(self, ring: KeyRing) -> Cipher:
        """Derive the user's key once for all the steps."""
        if self._cipher is None or self._cipher.ring is not ring:
            self._cipher = ring.cipher(self.owner)
        return self._cipher

    def usable_samples(self) -> list[dict[str, Observation] | Unusable]:
        return [usable_part(self.definition.inputs, sample) for sample in self.submission.samples]

    @property
    def samples_needed(self) -> int:
        held, definition = self.claim.profiles.get(self.profile), self.definition
        if held is None or held.template is None:
            return held.samples_needed if held else Window().samples_needed(definition.inputs)
        progress = definition.progress(held.inputs)  # it is enrolled, but not with the inputs that were sent
        sent = [name for name, value in self.submission.samples[0].items() if not isinstance(value, Unusable)]
        return min((progress[name].samples_needed for name in sent), default=0)

    def about(self, attempt_id: str) -> dict[str, str | None]:
        """Give what a webhook says of the attempt."""
        (collection, user, _), reference = self.submission.address, self.submission.reference
        return {
            "collection": collection,
            "user": user,
            "profile": self.profile,
            "attempt_id": attempt_id,
            "reference": reference,
        }

    def not_enrolled(self) -> Refusal:
        return Refusal(
            "not_enrolled", f"This profile has no template yet. Samples still needed: {self.samples_needed}."
        )
