"""What calls give back. Fields and words that a newer service adds are kept, and break nothing."""

from datetime import datetime
from typing import Annotated, Any, ClassVar, Generic, Literal, NoReturn, TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema
from typing_extensions import TypedDict

T = TypeVar("T")

# Type checkers see the words known today, and so catch a misspelling. At run time any word passes.
_OPEN = GetPydanticSchema(lambda _, handler: handler(str))

Decision: TypeAlias = Annotated[Literal["accept", "reject", "retry", "enrolling"], _OPEN]
_Unusable: TypeAlias = Literal["wrong_text", "too_short", "poor_quality", "no_timing", "automated"]
Reason: TypeAlias = Annotated[Literal["mismatch", "replay", "locked", "disabled", "takeover", _Unusable], _OPEN]
Status: TypeAlias = Annotated[Literal["enrolling", "enrolled"], _OPEN]
Scope: TypeAlias = Annotated[Literal["admin", "enroll", "verify", "erase", "metrics"], _OPEN]


class Result(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True, hide_input_in_errors=True)


class Page(Result, Generic[T]):
    items: list[T]
    next_cursor: str | None


class _Outcome(Result):
    """Any object is true, so `if client.verify(…):` would let a stranger in. These raise instead."""

    _CONDITION: ClassVar[str]

    def __bool__(self) -> NoReturn:
        raise TypeError(f"This result is neither true nor false. Write `if {self._CONDITION}:`, or test `is None`.")


class _Decided(_Outcome):
    decision: str | None

    @property
    def accepted(self) -> bool:
        return self.decision == "accept"


class Judgement(_Decided):
    _CONDITION = "verdict.accepted"
    decision: Decision
    reason: Reason | None
    score: float | None
    """-log10 of the share of strangers expected to do as well."""
    threshold: float
    calibrated: bool
    """Whether enough others are enrolled to vouch for the threshold."""
    template_version: int | None
    attempt_id: str
    detail: str | None = None
    """What was wrong with a sample that couldn't be judged."""


class Verdict(Judgement):
    """Anything but `accepted` means "not verified: ask for another factor"."""

    retryable: bool
    """Whether asking the person for another sample can help."""
    retry_after: int | None = None
    """Seconds until a lock ends."""
    samples_needed: int | None = None
    """With `enrolling`: confirmed samples still to come."""


class Attempt(Judgement):
    at: datetime
    user: str
    profile: str
    reference: str | None
    confirmed_at: datetime | None
    scored_on: str | None = None
    """For a new device: the other profile that gave the score."""


class Watching(_Outcome):
    _CONDITION = 'watching.state == "stranger"'
    state: Annotated[Literal["owner", "unsure", "stranger"], _OPEN]
    attempt_id: str | None = None
    """With `stranger`: confirm it once another factor has proved the person to be the user."""


class Confirmation(_Outcome):
    _CONDITION = "confirmation.learned"
    learned: bool | None
    """None, with the reason `reply_lost`, if the attempt is confirmed but the reply that told more never came."""
    reason: str | None = None


class Skipped(Result):
    index: int
    reason: Reason
    detail: str


class Enrolment(Result):
    status: Status
    samples_needed: int
    template_version: int | None
    skipped: list[Skipped]
    duplicates: list[int] = []
    """The positions of samples that were sent before."""


class Scores(Result):
    scores: list[float | None]
    """None for a sample that couldn't be judged."""
    threshold: float
    calibrated: bool
    template_version: int


class LockoutState(Result):
    state: Annotated[Literal["open", "locked", "disabled"], _OPEN]
    rejects: int
    watch_misses: int = 0
    retry_after: int | None


class InputState(Result):
    samples: int
    samples_needed: int


class Profile(Result):
    status: Status
    samples: int
    samples_needed: int
    template_version: int | None = None
    shape: list[int] | None = None
    trained_at: datetime | None = None
    training_pending: bool = False
    inputs: dict[str, InputState] = {}
    borrows_from: str | None = None
    target_reachable: bool | None = None
    same_person_as: list[str] = []
    fits_nobody: bool = False


class User(Result):
    """`status`, `samples_needed` and `template_version` are those of the profile asked about."""

    user: str
    status: Status
    samples_needed: int
    template_version: int | None
    lockout: LockoutState
    profiles: dict[str, Profile]
    created_at: datetime
    seen_at: datetime


class Export(Result):
    collection: str
    state: User
    attempts: list[Attempt]
    profiles: dict[str, dict[str, Any]] = Field(repr=False)
    attempt_observations: dict[str, dict[str, list[Any]]] = Field(repr=False)
    consents: dict[str, datetime] = {}
    checks: list[dict[str, Any]] = Field(default=[], repr=False)
    recent_traces: dict[str, dict[str, list[Any]]] = Field(repr=False)
    watched_sessions: list[dict[str, Any]] = Field(default=[], repr=False)
    pending_events: list[dict[str, Any]] = []


class Lockout(TypedDict, total=False):
    after: int
    wait_seconds: int
    disable_after: int


class Retention(TypedDict, total=False):
    attempt_days: int | None
    idle_days: int | None


class Collection(Result):
    """Its settings are plain dicts, which `put_collection` takes back."""

    name: str
    inputs: dict[str, dict[str, Any]]
    target_fmr: float
    network: dict[str, Any]
    lockout: Lockout | None
    retention: Retention
    users: int
    templates_pending: int
    company: dict[str, list[Any]] = {}
    """`same_person` has groups of ids that look like one person, and `fit_nobody` users unlike all others."""
    created_at: datetime


class Retraining(Result):
    queued: int


class Period(Result):
    start: datetime
    accept: int
    reject: int
    retry: int
    enrolling: int


class ScoreBin(Result):
    start: float
    accepted: int
    rejected: int
    confirmed: int


class Turned(Result):
    target_fmr: float
    threshold: float
    accepts_to_rejects: int
    rejects_to_accepts: int
    confirmed: int


class Statistics(Result):
    since: datetime
    until: datetime
    truncated: bool
    users: int
    threshold: float
    attempts: int
    decisions: dict[Decision, int]
    reasons: dict[Reason, int]
    enrolling_reasons: dict[Reason, int] = {}
    step_seconds: int
    periods: list[Period]
    scores: list[ScoreBin]
    turned: Turned | None


class AuditRecord(Result):
    at: datetime
    actor: str
    action: str
    collection: str | None
    user: str | None
    detail: str | None


class Key(Result):
    id: str
    name: str
    scopes: list[Scope]
    collections: list[str] | None
    created_at: datetime
    revoked_at: datetime | None


class NewKey(Key):
    key: str = Field(repr=False)
    """The secret, given only this once."""


class Webhook(Result):
    url: str
    pending: int


class WebhookWithSecret(Webhook):
    secret: str = Field(repr=False)


class NewCheck(Result):
    id: str
    url: str = Field(repr=False)
    """Send the browser here. It works once, in one browser."""
    expires_at: datetime


class Check(_Decided):
    """The fields from `decision` on are None unless a code was given."""

    _CONDITION = "check.accepted"
    id: str
    status: Annotated[Literal["pending", "done", "expired"], _OPEN]
    purpose: str
    expires_at: datetime
    decision: Annotated[Literal["accept", "reject", "retry", "enrolling", "skipped", "enrolled"], _OPEN] | None = None
    attempt_id: str | None = None
    """None if no sample was judged."""
    reason: Reason | None = None
    retryable: bool | None = None
    score: float | None = None
    threshold: float | None = None
    calibrated: bool | None = None
    template_version: int | None = None
    detail: str | None = None
    retry_after: int | None = None
    samples_needed: int | None = None


class OidcClient(Result):
    client_id: str
    name: str
    collection: str
    redirect_uris: list[str]
    allow_login_hint: bool
    jwks: dict[str, Any] | None
    created_at: datetime
    revoked_at: datetime | None


class NewOidcClient(OidcClient):
    client_secret: str = Field(repr=False)
    """Given only this once."""


class Health(Result):
    status: str
