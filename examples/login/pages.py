"""The HTML. Text enters it only through `_page`, which escapes it."""

from html import escape

from fastapi.responses import HTMLResponse

_FRAME = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="stylesheet" href="/static/style.css">
<main>
  <h1>{title}</h1>
  <p role="status">{note}</p>
  CONTENT
</main>
</html>"""

_LOGIN = """<form id="login" method="post" action="/login">
  <label>Name <input name="username" value="{name}" autocomplete="username" required {on_name}></label>
  <label>Password <input name="password" type="password" autocomplete="current-password" required {on_password}></label>
  <input name="typing" type="hidden">
  <input name="retried" type="hidden" value="{retried}">
  <button>Sign in</button>
</form>
<a href="/signup">Create an account</a>
<script type="module" src="/static/login.js"></script>"""

_SIGNUP = """<form method="post" action="/signup">
  <label>Name <input name="username" autocomplete="username" maxlength="64" required autofocus></label>
  <label>Password <input name="password" type="password" autocomplete="new-password" minlength="8" required></label>
  <button>Create account</button>
  <small>This site learns the rhythm in which you type your password, to ask you for a code less often.</small>
</form>
<a href="/">Sign in instead</a>"""

_CODE = """<form method="post" action="/code">
  <label>Code <input name="code" inputmode="numeric" autocomplete="one-time-code" required autofocus></label>
  <button>Continue</button>
</form>
<a href="/">Start again</a>"""

_HOME = """<form method="post" action="/logout"><button>Sign out</button></form>
<h2>Change your password</h2>
<form method="post" action="/password">
  <input value="{name}" autocomplete="username" hidden>
  <label>Current password <input name="current" type="password" autocomplete="current-password" required></label>
  <label>New password <input name="password" type="password" autocomplete="new-password" minlength="8" required></label>
  <button>Change password</button>
</form>"""


def login(note: str = "", name: str = "", *, retried: bool = False) -> HTMLResponse:
    on_name, on_password = ("", "autofocus") if name else ("autofocus", "")
    return _page(_LOGIN, "Sign in", note, name=name, retried="yes" * retried, on_name=on_name, on_password=on_password)


def signup(note: str = "") -> HTMLResponse:
    return _page(_SIGNUP, "Create an account", note)


def code(note: str) -> HTMLResponse:
    return _page(_CODE, "Enter your code", note)


def home(name: str, note: str) -> HTMLResponse:
    return _page(_HOME, f"Hello, {name}", note, name=name)


def _page(content: str, title: str, note: str, **texts: str) -> HTMLResponse:
    escaped = {name: escape(text) for name, text in (texts | {"title": title, "note": note}).items()}
    return HTMLResponse(_FRAME.replace("CONTENT", content).format_map(escaped))
