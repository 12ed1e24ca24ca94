"""Limits on plain `login_hint`s. Anyone can write one, and so make up users or have strangers mailed.

A user is unproven while only such hints have named them, and no mailed code has shown that their address is real.
"""

import time

from authlib.oauth2 import OAuth2Error
from sqlalchemy.orm import Session

from ownhand.storage.rows.hosted import checks
from ownhand.storage.rows.tables import User

MOST_A_USER = 100  # checks in an hour
MOST_SPELLINGS = 2  # of one unproven mailbox, since each spelling is a user with limits of its own
UNPROVEN_BURST, UNPROVEN_A_MINUTE = 1000, 20
"""A client's checks of unproven users: any pace up to the first number in an hour, and then the second a minute.

So a flood keeps new users out only while it lasts.
"""


def admit(session: Session, client_id: str, user: User, is_new: bool) -> bool:
    """Refuse a check beyond the limits. Otherwise give whether its user is unproven."""
    earlier = checks.of_users(session, [user.id])
    is_unproven = is_new or any(one.unproven_for for one in earlier)
    if len(earlier) >= MOST_A_USER or (is_unproven and _has_too_many_unproven(session, client_id, user.name)):
        raise OAuth2Error("There have been too many requests. Try again later.", error="temporarily_unavailable")
    return is_unproven


def _has_too_many_unproven(session: Session, client_id: str, address: str) -> bool:
    unproven, minute_ago = checks.unproven_of(session, client_id), time.time() - 60
    if len(unproven) >= UNPROVEN_BURST and sum(at > minute_ago for _, at in unproven) >= UNPROVEN_A_MINUTE:
        return True
    mailbox = _mailbox_of(address)
    return len({address, *(name for name, _ in unproven if _mailbox_of(name) == mailbox)}) > MOST_SPELLINGS


def _mailbox_of(address: str) -> tuple[str, str]:
    """Leave out what mail services commonly ignore: letter case, dots and a `+tag`."""
    name, _, domain = address.lower().rpartition("@")
    return name.partition("+")[0].replace(".", ""), domain
