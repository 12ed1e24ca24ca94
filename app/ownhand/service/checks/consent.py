"""A user's consent to each input.

The visitor may be somebody who has stolen the password. So their answer counts for later checks only once they have
proved to be the user.
"""

import time
from collections.abc import Iterable

from sqlalchemy.orm import Session

from ownhand.service.checks.state import OpenCheck
from ownhand.storage.rows.hosted import checks
from ownhand.storage.rows.hosted.tables import Consent


def given(session: Session, check: OpenCheck, learned: set[str]) -> set[str]:
    """Give the inputs that the page needn't ask about. A stored answer counts once a sample has been learned."""
    stored = checks.consents_of(session, check.user.id).keys()
    return (stored & learned) | set(check.state.consented)


def give(session: Session, check: OpenCheck, inputs: Iterable[str], learned: set[str]) -> None:
    """Note the answer. Where nothing is learned yet it is stored at once, since the back end's `confirm` proves it."""
    check.state.consented = sorted({*check.state.consented, *inputs})
    _store(session, check, set(inputs) - learned)


def keep(session: Session, check: OpenCheck) -> None:
    """The visitor has proved to be the user."""
    _store(session, check, check.state.consented)


def _store(session: Session, check: OpenCheck, inputs: Iterable[str]) -> None:
    for name in inputs:
        session.merge(Consent(user_id=check.user.id, input=name, given_at=time.time()))
