"""A service with its hosted page on, a mail server for it, and a browser's side of a check as plain HTTP."""

import re
from contextlib import closing, contextmanager
from email import message_from_bytes, policy
from urllib.parse import parse_qsl, urlsplit

from aiosmtpd.controller import Controller

from ownhand.service.checks.state import OpenCheck, id_of
from ownhand.service.lifecycle.retention import sweep
from ownhand.storage.store import Store
from tests.support.people import PHRASE
from tests.support.postgres import free_port
from tests.support.server import ok

PUBLIC_URL = "https://check.example"
RETURN_URL = "https://site.example/back?next=%2Fa+b"
EITHER = {
    "typing": {"kind": "keystroke", "phrase": PHRASE, "optional": True},
    "signature": {"kind": "signature", "optional": True},
}
LENIENT_FMR = 0.01
"""For tests in which a simulated owner must always pass. At EITHER's default, about one typing in 75 misses."""


class Mailbox:
    def __init__(self):
        self.port, self.messages, self.is_down = free_port(), [], False
        self.settings = {
            "OWNHAND_SMTP_URL": f"smtp://127.0.0.1:{self.port}",
            "OWNHAND_MAIL_FROM": "Site <login@site.example>",
        }

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        if self.is_down:
            return "451 Try again later"
        self.messages.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
        return "250 OK"

    def codes(self, address):
        return [re.search(r"\d{8}", one.get_content())[0] for to, one in self.messages if to == [address]]


@contextmanager
def mail_server(**options):
    mailbox = Mailbox()
    controller = Controller(mailbox, hostname="127.0.0.1", port=mailbox.port, server_hostname="localhost", **options)
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class Visitor:
    """One browser on one link. It keeps its own cookie, so that it can take turns between replicas."""

    def __init__(self, server, url, *, touch=False):
        self.http, self.path, self.touch = server.http, urlsplit(url).path, touch
        self.id = id_of(self.path.rpartition("/")[2])
        self.page = self._request("GET")
        self.cookie = self.page.headers["set-cookie"].partition(";")[0]
        self.view, self.heard = {"turn": 0}, []
        self.do("open")

    def _request(self, method, http=None, **options):
        request = (http or self.http).build_request(method, self.path, **options)
        del request.headers["authorization"]
        return (http or self.http).send(request)

    def send(self, action, via=None, **fields):
        body = {"action": action, "turn": self.view["turn"], "touch": self.touch} | fields
        return self._request("POST", via and via.http, json=body, headers={"Cookie": self.cookie})

    def do(self, action, **fields):
        self.view = ok(self.send(action, **fields))
        self.heard.append(self.view)
        return self.view

    def give(self, sample, **fields):
        if self.view["step"] == "consent":
            self.do("consent")
        return self.do("sample", sample=sample, **fields)

    @property
    def returned(self):
        """The parameters with which the browser goes back to the site."""
        return query_of(self.view["location"])


def let_time_pass(site, check_id, seconds):
    """Move a check's times into the past, behind the service's back."""
    store = Store(site.as_settings())
    with closing(store.database), store.database.write() as session:
        check = OpenCheck.find(session, store.ring, check_id, lock=True)
        check.row.created_at -= seconds
        check.state.expires_at -= seconds
        if check.state.finished_at:
            check.state.finished_at -= seconds
        if check.state.authorization:
            check.state.authorization.token_expires_at -= seconds
        check.save(session, store.ring)


def sweep_now(site):
    store = Store(site.as_settings())
    with closing(store.database):
        sweep(store)
