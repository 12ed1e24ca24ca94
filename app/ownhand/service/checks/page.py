"""The browser's side of a check.

An action is taken in a short transaction. If it needs slow work (judging, training, mailing), the check is marked busy,
the work is done with no lock held, and a second transaction stores its result. A double click or another tab therefore
finds either a later turn or a busy check, and only ever gets the current view.
"""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Literal, TypeAlias
from urllib.parse import urlsplit

import structlog
from pydantic import Field, JsonValue
from pydantic_core import to_json
from sqlalchemy.orm import Session

from ownhand.errors import OwnhandError
from ownhand.service.checks import consent, mail, mailed_codes
from ownhand.service.checks.state import Authorization, OpenCheck, id_of, is_same
from ownhand.service.checks.task import Task, task_of
from ownhand.service.checks.views import Notice, View, outside_view, view_of
from ownhand.service.enrolment.confirm import confirm
from ownhand.service.enrolment.enrol import enrol
from ownhand.service.errors import invalid
from ownhand.service.names import Address
from ownhand.service.runtime.runtime import Runtime
from ownhand.service.validation import Strict
from ownhand.service.verification.verdicts import Verdict
from ownhand.service.verification.verify import verify
from ownhand.storage.rows.hosted import checks

log = structlog.get_logger()

MOST_RETRIES = 2  # after samples that couldn't be judged. A judged sample, even a rejected one, is the last
BUSY_SECONDS = 60  # after which the work of a replica that died is given up
LONGEST_CODE = 64
_MISTAKES = ("wrong_text", "too_short", "poor_quality")  # reasons for which another try can help


class Action(Strict):
    action: Literal["open", "consent", "sample", "skip", "code", "resend", "cancel"]
    turn: int = 0
    touch: bool = False
    sample: dict[str, JsonValue] = Field(default={}, max_length=8)
    code: str = Field(default="", max_length=LONGEST_CODE)


Work: TypeAlias = Callable[[], Awaitable["Change"]]
Change: TypeAlias = Callable[[Session, OpenCheck], Notice | Work | None]
"""Changes a locked check, and gives something to tell the visitor or slow work to do next."""


async def act(runtime: Runtime, token: str, cookie: str | None, action: Action) -> View:
    visit = _Visit(runtime, id_of(token), action)
    result = await runtime.write(visit.begin, cookie and id_of(cookie))
    while not isinstance(result, View):
        try:
            change = await result()
        except Exception:
            with suppress(OwnhandError):
                await runtime.write(visit.resume, lambda *_: None)
            raise
        result = await runtime.write(visit.resume, change)
    return result


class _Visit:
    def __init__(self, runtime: Runtime, check_id: str, action: Action) -> None:
        self._runtime, self._id, self._action = runtime, check_id, action
        self._turn = action.turn

    def begin(self, session: Session, browser: str | None) -> View | Work:
        if not (check := OpenCheck.find(session, self._runtime.store.ring, self._id, lock=True)):
            return View(step="unknown")
        state = check.state
        if state.browser and not is_same(browser or "", state.browser):
            return outside_view(check, "elsewhere")
        if state.is_expired and state.has_passed:  # only the offer of enrolment has run out
            state.finish()
        if state.is_expired or not browser:
            return outside_view(check, "expired" if state.is_expired else "no_cookie")
        state.browser = browser
        is_current = self._action.turn == state.turn or self._action.action == "cancel"
        if self._action.action == "open" or not is_current or state.stage == "done" or state.busy_until > time.time():
            return self._save(session, check, None)
        state.turn = self._turn = state.turn + 1
        state.busy_until = 0
        return self._save(session, check, self._take_action(session, check))

    def resume(self, session: Session, change: Change) -> View | Work:
        if not (check := OpenCheck.find(session, self._runtime.store.ring, self._id, lock=True)):
            return View(step="unknown")
        if check.state.turn != self._turn:  # the work took so long that the visitor went on without it
            return view_of(session, check, touch=self._action.touch)
        check.state.busy_until = 0
        return self._save(session, check, change(session, check))

    def _save(self, session: Session, check: OpenCheck, result: Notice | Work | None) -> View | Work:
        if callable(result):
            check.state.busy_until = time.time() + BUSY_SECONDS
        check.save(session, self._runtime.store.ring)
        return result if callable(result) else view_of(session, check, result, touch=self._action.touch)

    def _take_action(self, session: Session, check: OpenCheck) -> Notice | Work | None:
        state, request = check.state, check.state.authorization
        match self._action.action, state.stage:
            case "consent", "sample" | "enrol":
                task = task_of(session, check, touch=self._action.touch)
                consent.give(session, check, task.inputs, task.learned)
            case "sample", "sample" | "enrol":
                task = task_of(session, check, touch=self._action.touch)
                if self._action.sample.keys() != set(task.inputs):
                    raise invalid("sample", "must hold the inputs that the page asked for.")
                if not task.needs_consent:
                    return partial(self._judge if state.stage == "sample" else self._learn, task)
            case "skip", "sample" if request:
                return self._ask_for_code(session, check, request)
            case "resend", "code" if request:
                return self._ask_for_code(session, check, request)
            case "code", "code" if request:
                return self._check_code(session, check, request)
            case "skip" | "cancel", stage:
                if stage == "sample":
                    state.outcome = {
                        "decision": "skipped"
                    }  # in place of the verdict on a sample that couldn't be judged
                state.finish()
        return None

    async def _judge(self, task: Task) -> Change:
        body = to_json({"sample": self._action.sample, "reference": self._id})
        return partial(self._judged, task, await verify(self._runtime, task.address, body, None, auto=True))

    def _judged(self, task: Task, verdict: Verdict, session: Session, check: OpenCheck) -> Notice | Work | None:
        state, request = check.state, check.state.authorization
        state.outcome = dict(verdict)
        can_retry = verdict["retryable"] or (verdict["decision"] == "enrolling" and verdict["reason"] in _MISTAKES)
        if can_retry and state.retries < MOST_RETRIES:
            state.retries += 1
            return "again"
        if verdict["decision"] == "accept":
            consent.keep(session, check)
        if request:
            if verdict["decision"] == "accept":
                request.methods = sorted({"signature" if one.form == "signature" else "typing" for one in task.prompts})
            if verdict["decision"] != "accept" or request.always_mail:
                return self._ask_for_code(session, check, request)
            request.passed_at = time.time()
        state.finish()
        return None

    async def _learn(self, task: Task) -> Change:
        enrolment = await enrol(self._runtime, task.address, to_json({"samples": [self._action.sample]}))
        return (lambda *_: "again") if enrolment.skipped else partial(self._learned, task)

    def _learned(self, before: Task, session: Session, check: OpenCheck) -> None:
        state, task = check.state, task_of(session, check, touch=self._action.touch)
        state.learned += 1
        consent.keep(session, check)
        if not task.needed and (before.needed or state.learned >= task.minimum):
            state.outcome = {"decision": "enrolled"}
            state.finish()

    def _ask_for_code(self, session: Session, check: OpenCheck, request: Authorization) -> Work | None:
        check.state.stage = "code"
        if not (code := mailed_codes.issue(session, check.user.id, request)):
            return None
        check.renew()
        site = self._runtime.store.settings.site_name or urlsplit(request.redirect_uri).hostname or ""
        return partial(self._mail, request.email, site, code)

    async def _mail(self, recipient: str, site: str, code: str) -> Change:
        try:
            await mail.send_code(self._runtime.store.settings, recipient, site, code)
        except OSError as error:
            log.error("mail failed", exc_info=error, smtp_code=getattr(error, "smtp_code", None))
            return _not_mailed
        return lambda *_: "sent_again" if self._action.action == "resend" else None

    def _check_code(self, session: Session, check: OpenCheck, request: Authorization) -> Notice | Work | None:
        if not mailed_codes.guess(session, check.user.id, request, self._action.code):
            return "wrong_code"
        request.methods, request.passed_at = [*request.methods, "otp"], time.time()
        check.user.unlock()
        consent.keep(session, check)
        for one in checks.of_users(session, [check.user.id], lock=True):
            one.unproven_for = None
        check.renew()
        if attempt_id := check.state.outcome.get("attempt_id"):
            check.state.stage = "enrol"
            return partial(self._confirm, check.address, attempt_id)
        check.state.finish()
        return None

    async def _confirm(self, address: Address, attempt_id: str) -> Change:
        try:
            await confirm(self._runtime, address, attempt_id)
        except OwnhandError as error:  # the user has passed, whether or not anything is learned
            log.warning("confirm failed", exc_info=error)
        return self._offer_enrolment

    def _offer_enrolment(self, session: Session, check: OpenCheck) -> None:
        """Having proved who they are, a user who still lacks samples may give the rest at once."""
        if not task_of(session, check, touch=self._action.touch).needed:
            check.state.finish()


def _not_mailed(session: Session, check: OpenCheck) -> Notice:
    if check.state.authorization:
        mailed_codes.withdraw(session, check.user.id, check.state.authorization)
    return "not_sent"
