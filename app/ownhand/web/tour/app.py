"""The tour's pages, served beside the demo's on the same port."""

import asyncio
import json
import socket
from html import escape
from string import Template
from urllib.parse import parse_qs

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ownhand.web.hosted import oidc, page
from ownhand.web.hosted.http import HEADERS, read_body
from ownhand.web.local import local_app
from ownhand.web.pages import STATIC
from ownhand.web.tour.inbox import Inbox
from ownhand.web.tour.site import EMAIL, NAME, PASSWORD, Site

_PATHS = ("/tour", "/check/", "/oidc/", "/.well-known/")
_COOKIE = "ownhand-tour"
_WAYS = {
    "typing": "The way you type was recognised, so no code was needed.",
    "signature": "The way you sign was recognised, so no code was needed.",
    "otp": "You passed with the mailed code. If you gave a sample first, it has been learned.",
}

router = APIRouter(prefix="/tour")


def with_tour(demo: ASGIApp, mail_listener: socket.socket) -> ASGIApp:
    """The demo's application runs the service, and the tour shares its state."""
    tour = local_app()
    for one in (router, page.router, oidc.router):
        tour.include_router(one)
    tour.state.inbox, tour.state.site, first_visit = Inbox(), None, asyncio.Lock()

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if not scope.get("path", "").startswith(_PATHS):
            return await demo(scope, receive, send)
        async with first_visit:
            if tour.state.site is None:
                tour.state.site = await Site.register(scope["state"]["runtime"])
                await tour.state.inbox.listen(mail_listener)
        return await tour(scope, receive, send)

    return app


@router.get("")
async def sign_in_form(request: Request) -> Response:
    if request.url.hostname != "127.0.0.1":  # the cookie must be set on the host that the browser comes back to
        return RedirectResponse(f"{request.app.state.site.issuer}/tour")
    return _sign_in_page()


@router.post("")
async def sign_in(request: Request) -> Response:
    form = parse_qs((await read_body(request, 4096)).decode(errors="replace"))
    if (form.get("email"), form.get("password")) != ([EMAIL], [PASSWORD]):
        return _sign_in_page("That address or password is wrong.")
    state, url = await request.app.state.site.start()
    response = RedirectResponse(url, 303)
    response.set_cookie(_COOKIE, state, httponly=True, samesite="lax")
    return response


@router.get("/callback")
async def callback(request: Request) -> Response:
    if not (claims := await request.app.state.site.finish(request.cookies.get(_COOKIE), request.query_params)):
        return _sign_in_page("You aren't signed in. Please start again.")
    shown = json.dumps({name: claims[name] for name in ("sub", "amr", "acr")}, indent=2)
    return _page("signed-in", way=_WAYS[claims["amr"][-1]], claims=shown)


@router.get("/inbox")
async def inbox(request: Request) -> Response:
    return _page("inbox", email=EMAIL)


@router.get("/messages")
async def messages(request: Request) -> list[dict[str, str]]:
    return [{"subject": one["Subject"], "text": one.get_content()} for one in request.app.state.inbox.messages]


def _sign_in_page(notice: str = "") -> Response:
    return _page("sign-in", email=EMAIL, password=PASSWORD, notice=notice)


def _page(name: str, **values: str) -> Response:
    frame, body = ((STATIC / "tour" / f"{one}.html").read_text(encoding="utf-8") for one in ("frame", name))
    text = Template(frame.replace("$body", body)).substitute(
        {key: escape(one) for key, one in values.items()}, name=NAME
    )
    return HTMLResponse(text, headers=HEADERS)
