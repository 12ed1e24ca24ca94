"""A check as it is stored: one encrypted value, changed under its user's lock, so that any replica can continue it."""

import hashlib
import hmac
import re
import secrets
import time
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

from pydantic import BaseModel
from sqlalchemy.orm import Session

from ownhand.service.definitions import Definition, definition_of
from ownhand.service.names import Address
from ownhand.storage.encryption import labels
from ownhand.storage.encryption.cipher import KeyRing
from ownhand.storage.rows import master_keys
from ownhand.storage.rows.hosted import checks, clients
from ownhand.storage.rows.hosted.tables import Check, OidcClient
from ownhand.storage.rows.tables import Collection, User

LINK_SECONDS = 10 * 60
CODE_SECONDS = 2 * 60  # from the end of a check, for the back end to present its code
KEPT_SECONDS = 60 * 60  # so that an expired link can still lead back to its site

Purpose: TypeAlias = Literal["verify", "enrol"]
Stage: TypeAlias = Literal["sample", "code", "enrol", "done"]


class Authorization(BaseModel):
    """What an OpenID Connect request adds to a check."""

    client_id: str
    redirect_uri: str
    nonce: str | None
    code_challenge: str
    email: str
    always_mail: bool
    mailed_code: str | None = None
    sends: int = 0
    wrong_guesses: int = 0
    methods: list[str] = []
    """The ways in which the user has passed."""
    passed_at: float | None = None
    access_token: str | None = None
    token_expires_at: float = 0


class State(BaseModel):
    purpose: Purpose
    stage: Stage
    profile: str | None = None
    expires_at: float
    code: str
    done_url: str
    """Holds the code, so the browser gets it only at the end."""
    cancel_url: str
    authorization: Authorization | None = None

    browser: str | None = None
    """A digest of the cookie of the browser that opened the link."""
    turn: int = 0
    """Counts actions. One that names an earlier turn comes from a double click or a stale tab, and does nothing."""
    busy_until: float = 0
    consented: list[str] = []
    retries: int = 0
    learned: int = 0
    outcome: dict[str, Any] = {"decision": "skipped"}
    finished_at: float | None = None
    redeemed: bool = False

    @property
    def is_expired(self) -> bool:
        return self.stage != "done" and time.time() > self.expires_at

    @property
    def has_passed(self) -> bool:
        return self.authorization is not None and self.authorization.passed_at is not None

    @property
    def has_result(self) -> bool:
        """Under OpenID Connect a code stands for a pass. Otherwise it fetches any verdict."""
        return self.stage == "done" and (self.authorization is None or self.has_passed)

    @property
    def is_awaited(self) -> bool:
        """Whether the check has just ended, and its site has yet to hear of it."""
        return self.finished_at is not None and not self.redeemed and time.time() < self.finished_at + CODE_SECONDS

    def can_redeem(self, code: str) -> bool:
        return self.has_result and self.is_awaited and is_same(code, self.code)

    def finish(self) -> None:
        self.stage, self.finished_at = "done", time.time()
        if self.authorization:
            self.authorization.email, self.authorization.mailed_code = "", None


@dataclass(slots=True)
class OpenCheck:
    """A check, decrypted, with its user, its collection and, under OpenID Connect, its client."""

    row: Check
    user: User
    collection: str
    definition: Definition
    state: State
    client: OidcClient | None

    @classmethod
    def find(cls, session: Session, ring: KeyRing, check_id: str, *, lock: bool = False) -> Self | None:
        """A check ends with its collection and with its client."""
        if not re.fullmatch("[0-9a-f]{32}", check_id) or not (found := checks.find(session, check_id, lock=lock)):
            return None
        row, user = found
        collection = session.get_one(Collection, user.collection_id)
        if collection.name is None:
            return None
        state = open_state(ring, user, row)
        client = clients.find_valid(session, state.authorization.client_id) if state.authorization else None
        if state.authorization and not client:
            return None
        return cls(row, user, collection.name, definition_of(collection.definition), state, client)

    @property
    def address(self) -> Address:
        return Address(self.collection, self.user.name, self.state.profile)

    def save(self, session: Session, ring: KeyRing) -> None:
        self.row.sealed = _sealed(session, ring, self.user, self.row.id, self.state)

    def renew(self) -> None:
        """Restart the link's time for a new step, but end it well before the row is deleted."""
        latest = self.row.created_at + KEPT_SECONDS - LINK_SECONDS
        self.state.expires_at = min(time.time() + LINK_SECONDS, latest)


def add_check(
    session: Session, ring: KeyRing, user: User, token: str, state: State, unproven_for: str | None = None
) -> None:
    check_id = id_of(token)
    sealed = _sealed(session, ring, user, check_id, state)
    session.add(Check(id=check_id, user_id=user.id, created_at=time.time(), unproven_for=unproven_for, sealed=sealed))


def open_state(ring: KeyRing, user: User, row: Check) -> State:
    return State.model_validate_json(ring.cipher(user.owner).open(labels.of_check(row.id), row.sealed))


def _sealed(session: Session, ring: KeyRing, user: User, check_id: str, state: State) -> bytes:
    master_keys.declare(session, ring.writing_id)
    return ring.cipher(user.owner).seal(labels.of_check(check_id), state.model_dump_json().encode())


def new_token() -> str:
    return secrets.token_urlsafe(32)


def id_of(token: str) -> str:
    """The id can be shown and logged, since it doesn't give the link away."""
    return hashlib.sha256(token.encode()).hexdigest()[:32]


def is_same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(), secret.encode())
