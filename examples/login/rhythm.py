"""Every call to ownhand that a login makes. None of them raises: trouble costs the user a code, and no more."""

import logging
from typing import NotRequired

from accounts import Account
from pydantic import FiniteFloat, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from ownhand.client import Client, ClientError, UserNotFound, Verdict

COLLECTION = "example-login"
MOST_DEVICES = 5  # the service allows a user 8 profiles

log = logging.getLogger("login")


class Press(TypedDict):
    """All that is passed on. Anything else that a browser sends, such as `key`, is dropped."""

    down: FiniteFloat
    up: NotRequired[FiniteFloat]
    edited: NotRequired[bool]


PRESSES = TypeAdapter(list[Press])


class Rhythm:
    def __init__(self, client: Client) -> None:
        self.client = client

    def judge(self, account: Account, profile: str, typing: str) -> Verdict | None:
        """Give None if there is no verdict. That is never an accept."""
        if account.reset_due and not self.forget_old_password(account):
            return None
        try:
            sample = {"typing": PRESSES.validate_json(typing or "[]")}
            verdict = self.client.auto(COLLECTION, account.id, sample, profile=profile)
        except (ValidationError, ClientError) as error:
            log.warning("%s: no verdict (%s)", account.name, type(error).__name__)
            return None
        log.info("%s: %s", account.name, ", ".join(filter(None, (verdict.decision, verdict.reason, verdict.detail))))
        if verdict.accepted:
            account.note_use(profile)
        return verdict

    def confirm(self, account: Account, profile: str, attempt_id: str) -> None:
        """Call this only once the code is right. It clears a lockout, and the template learns from the typing."""
        try:
            self.client.confirm(COLLECTION, account.id, attempt_id)
            account.note_use(profile)
            for unused in account.profiles[:-MOST_DEVICES]:
                self.client.reset_user(COLLECTION, account.id, profile=unused)
            del account.profiles[:-MOST_DEVICES]
        except ClientError as error:
            log.warning("%s: not confirmed (%s)", account.name, type(error).__name__)

    def forget_old_password(self, account: Account) -> bool:
        """Its templates can't judge the new one. If this fails, `judge` tries again at the next login."""
        try:
            self.client.reset_user(COLLECTION, account.id)
        except UserNotFound:
            pass
        except ClientError as error:
            log.warning("%s: not reset (%s)", account.name, type(error).__name__)
            return False
        account.reset_due, account.profiles = False, []
        return True
