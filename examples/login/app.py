"""The routes: password, then typing, then a one-time code unless the typing was accepted."""

import hashlib
import secrets
from collections.abc import Awaitable, Callable
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import pages
from accounts import LONGEST_NAME, MOST_GUESSES, PAUSE_SECONDS, Account, clean_name, hash_password, is_password
from browsers import DEVICE_SECONDS, Form, FormRoute, read_form, set_cookie
from fastapi import Cookie, Depends, FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles
from notes import Note, error, read_note, redirect
from rhythm import Rhythm
from tickets import CODE_SECONDS, SESSION_SECONDS, Challenge, Session, Tickets

SHORTEST_PASSWORD = 8
TOO_SHORT = f"A password needs {SHORTEST_PASSWORD} characters or more."
PAUSE_RULE = f"After {MOST_GUESSES} wrong tries, you must wait {PAUSE_SECONDS // 60} minutes."
# From this site and not from the service, so that the form is the same while the service is down.
RECORDER = files("ownhand").joinpath("web/static/recorder.js").read_text(encoding="utf-8")

app = FastAPI(openapi_url=None, max_body_size=64 * 1024)
app.router.route_class = FormRoute
app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))

accounts: dict[str, Account] = {}
sessions = Tickets[Session](SESSION_SECONDS)
challenges = Tickets[Challenge](CODE_SECONDS)


def get_rhythm(request: Request) -> Rhythm:
    rhythm: Rhythm = request.app.state.rhythm
    return rhythm


Posted = Annotated[Form, Depends(read_form)]
Noted = Annotated[Note, Depends(read_note)]
Ownhand = Annotated[Rhythm, Depends(get_rhythm)]
Token = Annotated[str, Cookie()]


@app.get("/login")
def login_form(request: Request, note: Noted, session: Token = "") -> Response:
    return redirect(request, "./") if sessions.find(session) else pages.login(note)


@app.post("/login")
def login(request: Request, form: Posted, rhythm: Ownhand) -> Response:
    name, device = clean_name(form["username"]), request.state.device
    account = accounts.get(name)
    password_hash = account.password_hash if account else ""
    if not (is_password(account, device, form["password"]) and account):
        return redirect(request, "login", error(f"The name or password is wrong. {PAUSE_RULE}", name))

    # Each browser has a profile of its own. A new one gets a code, and then borrows from the user's other profiles.
    profile = account.profile_of(device)
    # Only this browser can repeat the key, so the same typing from any other is still a replay.
    form_key = hashlib.sha256(f"{device}/{form['form_id']}/{form['typing']}".encode()).hexdigest()

    verdict = rhythm.judge(account, profile, form["typing"], form_key)
    if verdict is not None and verdict.accepted:
        return sign_in(request, Session(account, password_hash, "Your typing was recognised, so you needed no code."))
    # The password was right, so `wrong_text` means that it has changed, and typing it again can't help.
    if verdict is not None and verdict.retryable and verdict.reason != "wrong_text" and not form["retried"]:
        again = Note(text="Please type your password once more, in one go.", name=name, retried=True)
        return redirect(request, "login", again)

    attempt_id = None if verdict is None else verdict.attempt_id
    return ask_for_code(request, Challenge(account, password_hash, profile=profile, attempt_id=attempt_id))


@app.get("/code")
def code_form(request: Request, note: Noted, challenge: Token = "") -> Response:
    if not challenges.find(challenge):
        return redirect(request, "./")
    # The page is the same whatever the verdict: a score or a reason would help an impostor to practise.
    sent = Note(text="We have sent you a code. In this example, it is in the server's terminal.")
    return pages.code(note if note.text else sent)


@app.post("/code")
def check_code(request: Request, form: Posted, rhythm: Ownhand, challenge: Token = "") -> Response:
    if not (pending := challenges.find(challenge)):
        return redirect(request, "login", error("That code has expired. Please sign in again."))
    if not (pending.guesses.take() and pending.is_code(form["code"])):
        if pause := code_pause(pending):
            challenges.spend(challenge)
            return redirect(request, "login", pause)
        return redirect(request, "code", error("That isn't the code. Please try again."))
    if not challenges.spend(challenge):
        return redirect(request, "login", error("That code has been used. Please sign in again."))

    pending.guesses.clear()
    if pending.attempt_id:
        rhythm.confirm(pending.account, pending.profile, pending.attempt_id)
    return sign_in(request, Session(pending.account, pending.password_hash, "You signed in with a code."))


@app.post("/password")
def change_password(request: Request, form: Posted, rhythm: Ownhand, session: Token = "") -> Response:
    if not (signed_in := sessions.find(session)):
        return redirect(request, "login", error("Please sign in again."))
    account = signed_in.account
    if len(form["password"]) < SHORTEST_PASSWORD:
        return redirect(request, "./", error(TOO_SHORT))
    if not is_password(account, request.state.device, form["current"]):
        return redirect(request, "./", error(f"The current password is wrong. {PAUSE_RULE}"))
    account.password_hash = hash_password(form["password"])
    account.known_browsers = {}  # an intruder's may be among them
    account.note_sign_in(account.profile_of(request.state.device))
    if not form["elsewhere"]:  # that box stands in for a help desk or a directory, which wouldn't tell ownhand
        account.reset_due = True
        rhythm.forget_old_password(account)
    changed = Note(text="Your password is changed. Please sign in with the new one.", name=account.name)
    return redirect(request, "login", changed)


@app.get("/signup")
def signup_form(note: Noted) -> Response:
    return pages.signup(note)


@app.post("/signup")
def signup(request: Request, form: Posted) -> Response:
    name = clean_name(form["username"])
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        return redirect(request, "signup", error(f"A name needs 1 to {LONGEST_NAME} printable characters."))
    if len(form["password"]) < SHORTEST_PASSWORD:
        return redirect(request, "signup", error(TOO_SHORT, name))
    account = Account(name, hash_password(form["password"]))
    if accounts.setdefault(name, account) is not account:
        return redirect(request, "signup", error("That name is taken.", name))
    return redirect(request, "login", Note(text="Your account is ready. Please sign in.", name=name))


@app.get("/")
def home(request: Request, note: Noted, session: Token = "") -> Response:
    if not (signed_in := sessions.find(session)):
        return redirect(request, "login")
    return pages.home(signed_in.account.name, note if note.text else Note(text=signed_in.note))


@app.post("/logout")
def logout(request: Request, session: Token = "") -> Response:
    sessions.spend(session)
    return redirect(request, "login")


@app.get("/recorder.js")
def recorder() -> Response:
    return Response(RECORDER, media_type="text/javascript")


@app.exception_handler(404)
@app.exception_handler(405)
def missing(request: Request, _error: Exception) -> Response:
    return pages.missing(request.url.path)


@app.middleware("http")
async def guard(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
    if request.method == "POST" and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        return Response("Only this site's own forms are taken.", 403, media_type="text/plain")
    # A browser gets this cookie with its first page, so that both halves of a double click carry it.
    request.state.device = request.cookies.get("device") or secrets.token_urlsafe(32)
    response = await call_next(request)
    if not request.cookies.get("device"):
        set_cookie(request, response, "device", request.state.device, DEVICE_SECONDS)
    response.headers["Content-Security-Policy"] = "default-src 'self'; form-action 'self'; frame-ancestors 'none'"
    response.headers["Cache-Control"] = "no-store"
    return response


def ask_for_code(request: Request, challenge: Challenge) -> Response:
    if pause := code_pause(challenge):
        return redirect(request, "login", pause)
    send_code(challenge.account, challenge.code)
    response = redirect(request, "code")
    set_cookie(request, response, "challenge", challenges.issue(challenge), CODE_SECONDS)
    return response


def code_pause(challenge: Challenge) -> Note | None:
    """Say how long it is until this browser may try a code again, if it has to wait."""
    if not (minutes := challenge.guesses.minutes_to_wait()):
        return None
    wait = "1 minute" if minutes == 1 else f"{minutes} minutes"
    warning = "If they weren't yours, someone else knows your password."
    return error(f"There have been too many wrong codes. Please try again in {wait}. {warning}", challenge.account.name)


def send_code(account: Account, code: str) -> None:
    """Stands in for an e-mail or a text message."""
    print(f"Code for {account.name}: {code}", flush=True)


def sign_in(request: Request, session: Session) -> Response:
    session.account.note_sign_in(session.account.profile_of(request.state.device))
    response = redirect(request, "./")
    set_cookie(request, response, "session", sessions.issue(session), SESSION_SECONDS)
    set_cookie(request, response, "device", request.state.device, DEVICE_SECONDS)  # another year from now
    return response
