"""The routes: password, then typing, then a one-time code unless the typing was accepted."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Awaitable, Callable
from importlib.resources import files
from pathlib import Path
from typing import Annotated
from urllib.parse import parse_qsl

import pages
from accounts import Account, hash_password, is_password
from fastapi import Cookie, Depends, FastAPI, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from rhythm import Rhythm
from tickets import CODE_SECONDS, SESSION_SECONDS, Challenge, Session, Tickets

SHORTEST_PASSWORD = 8
DEVICE_SECONDS = 365 * 24 * 60 * 60
# From this site and not from the service, so that the form is the same while the service is down.
RECORDER = files("ownhand").joinpath("web/static/recorder.js").read_text(encoding="utf-8")

app = FastAPI(openapi_url=None, max_body_size=64 * 1024)
app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))

accounts: dict[str, Account] = {}
sessions = Tickets[Session](SESSION_SECONDS)
challenges = Tickets[Challenge](CODE_SECONDS)


async def read_form(request: Request) -> dict[str, str]:
    return defaultdict(str, parse_qsl((await request.body()).decode(errors="replace")))


def get_rhythm(request: Request) -> Rhythm:
    rhythm: Rhythm = request.app.state.rhythm
    return rhythm


Form = Annotated[dict[str, str], Depends(read_form)]
Ownhand = Annotated[Rhythm, Depends(get_rhythm)]
Token = Annotated[str, Cookie()]


@app.post("/login")
def login(request: Request, form: Form, rhythm: Ownhand, device: Token = "") -> Response:
    account = accounts.get(form["username"])
    password_hash = account.password_hash if account else ""
    if not (is_password(account, form["password"]) and account):
        return pages.login("The name or password is wrong, or there have been too many tries.", form["username"])

    # Each browser has a profile of its own. A new one has no template yet, and so gets a code.
    device = device or secrets.token_urlsafe(32)
    profile = hashlib.sha256(f"{account.id}/{device}".encode()).hexdigest()[:16]

    verdict = rhythm.judge(account, profile, form["typing"])
    if verdict is not None and verdict.accepted:
        return sign_in(request, Session(account, password_hash, "Your typing was recognised, so you needed no code."))
    if verdict is not None and verdict.retryable and not form["retried"]:
        return pages.login("Please type your password once more, in one go.", account.name, retried=True)

    attempt_id = None if verdict is None else verdict.attempt_id
    challenge = Challenge(account, password_hash, profile=profile, attempt_id=attempt_id)
    send_code(account, challenge.code)
    response = RedirectResponse("/code", 303)
    set_cookie(request, response, "challenge", challenges.issue(challenge), CODE_SECONDS)
    set_cookie(request, response, "device", device, DEVICE_SECONDS)
    return response


@app.get("/code")
def code_form() -> Response:
    # The page is the same whatever the verdict: a score or a reason would help an impostor to practise.
    return pages.code("We have sent you a code. In this example, it is in the server's terminal.")


@app.post("/code")
def check_code(request: Request, form: Form, rhythm: Ownhand, challenge: Token = "") -> Response:
    pending = challenges.find(challenge)
    if not pending:
        return pages.login("That code has expired. Please sign in again.")
    if not pending.account.code_guesses.take():
        return pages.login("There have been too many wrong codes. Please try again later.")
    if not secrets.compare_digest(form["code"].strip().encode(), pending.code.encode()):
        return pages.code("That isn't the code. Please try again.")
    if not challenges.spend(challenge):
        return pages.login("That code has been used. Please sign in again.")

    pending.account.code_guesses.clear()
    if pending.attempt_id:
        rhythm.confirm(pending.account, pending.profile, pending.attempt_id)
    return sign_in(request, Session(pending.account, pending.password_hash, "You signed in with a code."))


@app.post("/password")
def change_password(form: Form, rhythm: Ownhand, session: Token = "") -> Response:
    if not (signed_in := sessions.find(session)):
        return pages.login("Please sign in again.")
    account = signed_in.account
    if len(form["password"]) < SHORTEST_PASSWORD:
        return pages.home(account.name, f"A password needs {SHORTEST_PASSWORD} characters or more.")
    if not is_password(account, form["current"]):
        return pages.home(account.name, "The current password is wrong, or there have been too many tries.")
    account.password_hash, account.reset_due = hash_password(form["password"]), True
    rhythm.forget_old_password(account)
    return pages.login("Your password is changed. Please sign in with the new one.", account.name)


@app.get("/signup")
def signup_form() -> Response:
    return pages.signup()


@app.post("/signup")
def signup(form: Form) -> Response:
    name = form["username"]
    if not (0 < len(name) <= 64 and name.isprintable()):
        return pages.signup("A name needs 1 to 64 printable characters.")
    if len(form["password"]) < SHORTEST_PASSWORD:
        return pages.signup(f"A password needs {SHORTEST_PASSWORD} characters or more.")
    account = Account(name, hash_password(form["password"]))
    if accounts.setdefault(name, account) is not account:
        return pages.signup("That name is taken.")
    return pages.login("Your account is ready. Please sign in.", name)


@app.get("/")
def home(session: Token = "") -> Response:
    signed_in = sessions.find(session)
    return pages.home(signed_in.account.name, signed_in.note) if signed_in else pages.login()


@app.post("/logout")
def logout(session: Token = "") -> Response:
    sessions.spend(session)
    return RedirectResponse("/", 303)


@app.get("/recorder.js")
def recorder() -> Response:
    return Response(RECORDER, media_type="text/javascript")


@app.middleware("http")
async def guard(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
    if request.method == "POST" and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        return Response("Only this site's own forms are taken.", 403, media_type="text/plain")
    response = await call_next(request)
    response.headers["Content-Security-Policy"] = "default-src 'self'; form-action 'self'; frame-ancestors 'none'"
    response.headers["Cache-Control"] = "no-store"
    return response


def send_code(account: Account, code: str) -> None:
    """Stands in for an e-mail or a text message."""
    print(f"Code for {account.name}: {code}", flush=True)


def sign_in(request: Request, session: Session) -> Response:
    response = RedirectResponse("/", 303)
    set_cookie(request, response, "session", sessions.issue(session), SESSION_SECONDS)
    return response


def set_cookie(request: Request, response: Response, name: str, token: str, seconds: int) -> None:
    response.set_cookie(name, token, seconds, httponly=True, samesite="lax", secure=request.url.scheme == "https")
