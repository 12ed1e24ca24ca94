"""A browser without JavaScript goes back to the site or, under OpenID Connect, gets a form for the mailed code."""

from html import escape
from string import Template

from fastapi import Response
from fastapi.responses import HTMLResponse, RedirectResponse

from ownhand.service.checks.page import LONGEST_CODE, Action, act
from ownhand.service.checks.views import View
from ownhand.service.runtime.runtime import Runtime
from ownhand.web.hosted.http import HEADERS
from ownhand.web.pages import STATIC

_PAGE = Template((STATIC / "check" / "code.html").read_text(encoding="utf-8"))


async def go_on(runtime: Runtime, token: str, cookie: str | None, form: dict[str, str]) -> Response:
    view = await act(runtime, token, cookie, Action(action="open"))
    action = form.get("action")
    if view.step == "code" and action in ("code", "resend", "cancel"):
        fields = {"action": action, "turn": view.turn, "code": form.get("code", "")[:LONGEST_CODE]}
        view = await act(runtime, token, cookie, Action.model_validate(fields))
    if view.fallback:
        view = await act(runtime, token, cookie, Action(action="skip", turn=view.turn))
    if view.step in ("code", "wait"):
        return HTMLResponse(_PAGE.substitute(text=escape(_text_of(view))), headers=HEADERS)
    return RedirectResponse(view.location or f"./{token}", 303, HEADERS)


def _text_of(view: View) -> str:
    if view.step == "wait":
        return "A code is on its way. Enter it here to finish signing in."
    if view.can_guess:
        wrong = "That code isn't right. " if view.notice == "wrong_code" else ""
        return f"{wrong}We sent a code to {view.email}. Enter the latest one here to finish signing in."
    if view.can_send:
        return "The e-mail couldn't be sent just now. Please ask for a new code in a moment."
    return "There were too many tries. Go back and sign in again. If that ends here too, wait an hour."
