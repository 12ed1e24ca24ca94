import importlib
import json
import re
import subprocess
import sys
import textwrap
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browsers.keys import Keyboard
from tests.support.browsers.prefix import under_prefix
from tests.support.manual import ROOT, blocks, run_shell
from tests.support.people import Person
from tests.support.server import ADMIN_KEY, Collection, Server, Site, ok, wait_for
from tests.support.typists import CMU_PHRASE, cmu_typings

EXAMPLE = ROOT / "examples" / "login"
PASSWORD, NEW_PASSWORD = "correct horse battery", "another staple"
ENROLMENT = 5  # typings


def typed(person, text=PASSWORD):
    return person.typing(text, keys=False)["typing"]


def recorded(**fields):
    """Give the form's `typing` field."""
    return json.dumps(fields)


def url_of(example):
    def announced():
        assert example.process.poll() is None, example.log
        return re.search(r"http://[\d.:]+", example.output)

    return wait_for(announced)[0]


class Deployment:
    """A service, and the example in front of it."""

    def __init__(self, site):
        self.site, self.service = site, site.serve()
        self.collection = Collection(self.service.http, "example-form")
        environment = site.environment(OWNHAND_URL=self.service.url, OWNHAND_KEY=ADMIN_KEY)
        self.example = Server([sys.executable, str(EXAMPLE), "--port", "0"], environment, site.folder)

    @property
    def url(self):
        return url_of(self.example)

    def restart_service(self):
        self.service = self.site.serve("--port", self.service.url.rpartition(":")[2])

    def codes_for(self, name):
        return re.findall(rf"Code for {re.escape(name)}: (\d+)", self.example.output)

    def code_for(self, name):
        return self.codes_for(name)[-1]

    def latest(self):
        """Give the service's record of the latest attempt."""
        return self.collection.attempts(limit=1)[0]

    def state(self):
        return self.collection.state(self.latest()["user"])


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    with closing(Site(tmp_path_factory.mktemp("example"))) as site:
        made = Deployment(site)
        yield made
        made.example.kill()


class Device:
    """A browser, reduced to its cookies and its forms."""

    def __init__(self, deployment, person):
        self.deployment, self.person = deployment, person
        self.http = httpx.Client(
            base_url=deployment.url, follow_redirects=True, timeout=60, trust_env=False, verify=False
        )

    def post(self, path, **fields):
        """Give the page that the form leads to, without its random id."""
        reply = self.http.post(path, data={"form_id": uuid.uuid4().hex} | fields)
        assert reply.request.method == "GET", "Back and Reload would send this form again."
        return re.sub('<input name="form_id".*', "", reply.text)

    def login(self, password=PASSWORD, typist=None, **fields):
        self.post("/logout")
        typist = typist or self.person
        typing = recorded(password=typed(typist, password), username=typed(typist, "their name"))
        return self.post("/login", **{"username": self.person.name, "password": password, "typing": typing} | fields)

    def give_code(self, **fields):
        return self.post("/code", code=self.deployment.code_for(self.person.name), **fields)

    def enrol(self):
        for _ in range(ENROLMENT):
            assert "Enter your code" in self.login()
            assert "Hello" in self.give_code()
        return self

    @property
    def is_signed_in(self):
        return "Hello" in self.http.get("/").text


@pytest.fixture
def device(deployment, request):
    """Of a new account."""
    made = Device(deployment, Person(request.node.name[-64:]))
    assert "ready" in made.post("/signup", username=made.person.name, password=PASSWORD)
    return made


def test_a_real_typist_needs_codes_only_at_first_and_a_stranger_always(deployment, page, data_dir):
    name, password, sent = "<i>ada</i>\"'{name}", CMU_PHRASE.strip(), []
    page.on("request", lambda request: sent.append(request))
    heading = page.get_by_role("heading", level=1)

    def sign_in(typing):
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").focus()
        with page.expect_navigation():
            Keyboard(page).play([*typing[:-1], {"key": "Enter", "down": max(event["up"] for event in typing)}])
        return heading.inner_text()

    def press(button):
        with page.expect_navigation():
            page.get_by_role("button", name=button).click()

    page.goto(f"{deployment.url}/signup")
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    press("Create account")
    expect(page.get_by_label("Name")).to_have_value(name)

    for typing in cmu_typings(data_dir, 2, slice(300, 320)):
        if sign_in(typing) != "Enter your code":
            break
        assert deployment.code_for(name) not in page.content()
        page.get_by_label("Code").fill(deployment.code_for(name))
        press("Continue")
        press("Sign out")
        deployment.collection.settle()
    expect(heading).to_have_text(f"Hello, {name}")
    assert deployment.latest()["decision"] == "accept"

    press("Sign out")
    assert sign_in(cmu_typings(data_dir, 5, slice(1))[0]) == "Enter your code"
    assert deployment.latest()["reason"] == "mismatch"
    assert all(request.url.startswith(deployment.url) for request in sent)
    assert not any("%22key%22" in (request.post_data or "") for request in sent)


class Visitor:
    """Someone at the example in a real browser, behind a proxy that adds a path prefix."""

    def __init__(self, tab, proxy):
        self.tab, self.proxy = tab, proxy

    def page(self):
        """Give the title, the note's role and its text."""
        title, note = "document.title", "document.querySelector('.note')"
        return tuple(self.tab.wait(f"!window.left && [{title}, {note}.role, {note}.textContent]"))

    def send(self, button="button", *, twice=False, **fields):
        for name, value in fields.items():
            self.tab.evaluate(f"document.querySelector('[name={name}]').value = {value!r}")
        self.tab.evaluate("window.left = true")
        with self.proxy.expecting_a_repeat() if twice else nullcontext():
            self.tab.click(button, 1 + twice)
            return self.page()


@pytest.fixture
def visitor(deployment, tab):
    with under_prefix(deployment.url) as proxy:
        tab.open(f"{proxy.url}/signup")
        yield Visitor(tab, proxy)


def test_a_double_click_on_any_button_counts_once(deployment, visitor):
    name = uuid.uuid4().hex
    assert "account is ready" in visitor.send(twice=True, username=name, password=PASSWORD)[2]
    visitor.tab.click("[name=password]")
    visitor.tab.type(PASSWORD)
    assert visitor.send(twice=True)[0] == "Enter your code"
    (code,) = deployment.codes_for(name)
    assert visitor.send(twice=True, code=code) == (f"Hello, {name}", "status", "You signed in with a code.")
    assert len(deployment.collection.attempts(user=deployment.latest()["user"])) == 1
    assert [profile["samples"] for profile in deployment.state()["profiles"].values()] == [1]
    change = "[action=password] button"
    assert "is changed" in visitor.send(change, twice=True, current=PASSWORD, password=NEW_PASSWORD)[2]


def test_back_and_reload_always_show_a_page(deployment, visitor):
    name, tab = uuid.uuid4().hex, visitor.tab

    def back():
        tab.back()
        tab.reload()
        return visitor.page()[0]

    visitor.send(username=name, password=PASSWORD)
    assert visitor.send(password="not the password")[:2] == ("Sign in", "alert")
    assert visitor.send(password=PASSWORD)[:2] == ("Enter your code", "status")
    assert back() == "Sign in"
    visitor.send(username=name, password=PASSWORD)
    assert visitor.send(code="wrong")[:2] == ("Enter your code", "alert")
    visitor.send(code=deployment.code_for(name))
    assert back() == f"Hello, {name}"
    assert visitor.send()[0] == "Sign in"


def test_a_second_enter_sends_the_same_typing_though_a_key_came_up_meanwhile(deployment, page):
    page.goto(f"{deployment.url}/login")
    page.evaluate(
        "window.sent = []; addEventListener('submit', (e) => { e.preventDefault(); "
        "sent.push(new FormData(login).get('typing')) })"
    )
    page.get_by_label("Name").fill("ada")
    page.get_by_label("Password").focus()
    keys = [("a", 0, 200), ("Enter", 100, 150), ("Enter", 300, 350), ("b", 500, 580), ("Enter", 700, 750)]
    Keyboard(page).play([{"key": key, "down": down, "up": up} for key, down, up in keys])
    first, second, third = page.evaluate("sent")
    assert (first, len(json.loads(third)["password"])) == (second, 2)


def test_a_repeated_form_is_accepted_once_and_is_a_replay_from_any_other_form_or_browser(deployment, device):
    device.enrol()
    other = Device(deployment, device.person)
    other.login()
    other.give_code()
    for one in (device, other):
        one.post("/logout")
    typing = recorded(password=typed(device.person))
    form = {"username": device.person.name, "password": PASSWORD, "typing": typing, "form_id": "the same"}
    before = deployment.collection.attempts(user=deployment.latest()["user"])
    with ThreadPoolExecutor() as pool:
        assert all("needed no code" in page for page in pool.map(lambda _: device.post("/login", **form), range(3)))
    # As when the repeat reaches another process, which hasn't seen the first: the service knows it by its key.
    assert "needed no code" in device.post("/login", **form, unused="field")
    assert deployment.collection.attempts(user=deployment.latest()["user"])[1:] == before

    for sender, form_id in [(other, "the same"), (device, "another")]:
        assert "Enter your code" in sender.login(**form | {"form_id": form_id})
        assert deployment.latest()["reason"] == "replay"


def test_every_address_opened_directly_gives_a_true_page(device):
    for path, status, title in [
        ("/login", 200, "Sign in"),
        ("/code", 200, "Sign in"),
        ("/logout", 404, "No such page"),
        ("/no/such", 404, "No such page"),
    ]:
        reply = device.http.get(path)
        assert (reply.status_code, re.search("<h1>(.*)</h1>", reply.text)[1]) == (status, title)
        assert "sent you a code" not in reply.text


@pytest.mark.parametrize("separator", [" ", "-", "\N{NO-BREAK SPACE}"], ids=ascii)
def test_stray_spaces_in_a_name_or_a_code_do_not_count(deployment, device, separator):
    name = device.person.name
    assert "is taken" in device.post("/signup", username=f" {name}", password=PASSWORD)
    device.login(username=f"{name} ")
    code = deployment.code_for(name)
    assert "Hello" in device.post("/code", code=f"{code[:3]}{separator}{code[3:]} ")


def test_typing_is_judged_only_after_the_right_password(deployment, device):
    device.login()
    before = deployment.latest()
    assert "password is wrong" in device.login("not the password")
    assert "password is wrong" in device.login(username="nobody")
    assert deployment.latest() == before
    assert device.person.name not in before["user"]
    assert not device.is_signed_in


def test_a_lockout_needs_the_code_which_clears_it(deployment, device):
    device.enrol()
    pages = {device.login(typist=Person(f"stranger {number}")) for number in range(5)} | {device.login()}
    assert deployment.latest()["reason"] == "locked"
    assert len(pages) == 1, "The page must not tell one verdict from another."
    assert not device.is_signed_in
    assert "Hello" in device.give_code()
    assert deployment.state()["lockout"]["state"] == "open"
    deployment.collection.settle()
    assert "needed no code" in device.login()


def test_a_retry_is_asked_for_once_and_only_where_it_can_help(deployment, device):
    device.enrol()
    spoilt = recorded(password=[event | {"edited": True} for event in typed(device.person)])
    assert 'name="retried" type="hidden" value="yes"' in device.login(typing=spoilt)
    assert "Enter your code" in device.login(typing=spoilt, retried="yes")
    assert "Enter your code" in device.login(typing="")
    assert deployment.latest()["reason"] == "no_timing"


@pytest.mark.parametrize(
    "typing", ["{", "[]", '{"password": [{"down": NaN}]}', recorded(password=[{"down": 1}] * 2001)], ids=range(4)
)
def test_malformed_typing_gets_a_code(device, typing):
    assert "Enter your code" in device.login(typing=typing)
    assert not device.is_signed_in
    assert "Hello" in device.give_code()


def test_keys_from_a_browser_are_not_passed_on(deployment, device):
    typing = [event | {"key": "too long for the service to take " * 2} for event in device.person.typing()["typing"]]
    device.login(typing=recorded(password=typing, captcha=typing))
    assert deployment.example.log.endswith(f"{device.person.name}: enrolling\n")


@pytest.mark.parametrize(("fields", "profiles"), [({}, 7), ({"typing": ""}, 1)], ids=["typed", "pasted"])
def test_one_off_logins_get_profiles_of_their_own_and_never_push_out_the_main_one(deployment, device, fields, profiles):
    device.enrol()
    for _ in range(9):
        other = Device(deployment, device.person)
        assert "Enter your code" in other.login(**fields)
        assert deployment.latest()["decision"] == "enrolling"
        other.give_code()
    assert "needed no code" in device.login()
    assert len(deployment.state()["profiles"]) == profiles


def test_a_code_confirms_only_the_attempt_that_it_was_sent_for(deployment, device):
    other = Device(deployment, device.person)
    other.login(typist=Person("stranger"))
    theirs = deployment.latest()
    device.login()
    ours = deployment.latest()
    assert "isn&#x27;t the code" in other.give_code()
    assert "Hello" in device.give_code(attempt_id=theirs["attempt_id"], profile=theirs["profile"])
    attempts = deployment.collection.attempts(user=ours["user"])
    assert [attempt["attempt_id"] for attempt in attempts if attempt["confirmed_at"]] == [ours["attempt_id"]]
    assert "expired" in device.give_code()


def test_guesses_run_out_and_a_new_code_brings_no_more(deployment, device):
    stranger, wait = Device(deployment, device.person), "too many wrong codes. Please try again in 15 minutes"
    for message in ["isn&#x27;t the code"] * 4 + [wait]:
        stranger.login()
        assert message in stranger.post("/code", code="né")
    assert wait in device.login()
    assert len(deployment.codes_for(device.person.name)) == 5, "A code that would be refused must not be sent."
    for _ in range(5):
        device.login("not the password")
    assert "you must wait 15 minutes" in device.login()


def test_a_strangers_guesses_do_not_lock_out_a_browser_that_has_signed_in(deployment, device):
    device.login()
    assert "Hello" in device.give_code()
    stranger = Device(deployment, device.person)
    stranger.login()
    for _ in range(5):
        stranger.post("/code", code="wrong")
    for _ in range(5):
        stranger.login("not the password")
    assert "you must wait" in stranger.login()
    device.login()
    assert "Hello" in device.give_code()
    assert "you must wait" in stranger.login()


def test_tickets_expire_and_guesses_come_back(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    accounts, tickets = map(importlib.import_module, ("accounts", "tickets"))
    account = accounts.Account("ada", accounts.hash_password(PASSWORD))
    held, now = tickets.Tickets(tickets.CODE_SECONDS), time.monotonic()
    token = held.issue(tickets.Session(account, account.password_hash))
    assert [account.other_browsers.code.take() for _ in range(6)] == [True] * 5 + [False]
    assert held.find(token)
    monkeypatch.setattr(time, "monotonic", lambda: now + accounts.PAUSE_SECONDS + 60)
    assert not held.find(token)
    assert account.other_browsers.code.take()


def test_a_password_change_forgets_the_template_and_ends_every_login(deployment, device):
    device.enrol()
    waiting = Device(deployment, device.person)
    waiting.login()
    assert "password is wrong" in device.post("/password", current="not the password", password=NEW_PASSWORD)
    assert "is changed" in device.post("/password", current=PASSWORD, password=NEW_PASSWORD)
    (profile,) = deployment.state()["profiles"].values()
    assert (profile["inputs"]["password"]["samples"], profile["inputs"]["username"]["samples"]) == (0, ENROLMENT)
    assert not device.is_signed_in
    assert "expired" in waiting.give_code()
    assert "password is wrong" in device.login()
    assert "Enter your code" in device.login(NEW_PASSWORD)


def test_the_name_is_judged_when_typed_and_left_out_when_filled_in(deployment, device):
    device.enrol()
    own, other = device.person, Person("stranger")
    assert "needed no code" in device.login(typing=recorded(password=typed(own), username=[]))
    assert "Enter your code" in device.login(typing=recorded(password=[], username=typed(own, "their name")))
    scores = []
    for typist in (own, other):
        device.login(typing=recorded(password=typed(own), username=typed(typist, "their name")))
        scores.append(deployment.latest()["score"])
    assert scores[0] > scores[1]


def test_a_new_device_needs_one_code_and_a_thiefs_own_machine_is_scored(deployment, device):
    device.enrol()
    laptop, thief = Device(deployment, device.person), Device(deployment, device.person)
    assert "Enter your code" in laptop.login()
    laptop.give_code()
    assert "needed no code" in laptop.login()
    assert "Enter your code" in thief.login(typist=Person("stranger"))
    assert (deployment.latest()["reason"], deployment.state()["lockout"]["rejects"]) == ("mismatch", 1)


def test_a_password_changed_elsewhere_heals_by_itself(deployment, device):
    device.enrol()
    assert "is changed" in device.post("/password", current=PASSWORD, password=NEW_PASSWORD, elsewhere="on")
    for _ in range(ENROLMENT):
        assert "Enter your code" in device.login(NEW_PASSWORD)
        assert deployment.latest()["reason"] == "wrong_text"
        device.give_code()
    deployment.collection.settle()
    assert "needed no code" in device.login(NEW_PASSWORD)


def test_an_outage_means_a_code_and_a_password_change_waits_it_out(deployment, device):
    device.enrol()
    assert "needed no code" in device.login()
    deployment.service.kill()
    try:
        assert "Enter your code" in device.login()
        assert not device.is_signed_in
        assert "Hello" in device.give_code()
        assert "is changed" in device.post("/password", current=PASSWORD, password=PASSWORD.upper())
    finally:
        deployment.restart_service()
    assert "Enter your code" in device.login(PASSWORD.upper())
    assert deployment.latest()["decision"] == "enrolling"


def test_another_sites_form_is_refused(device):
    assert device.http.post("/logout", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403


def test_without_a_key_it_says_so_in_one_line(deployment):
    command = [sys.executable, EXAMPLE, "--port", "0"]
    done = subprocess.run(command, env=deployment.site.environment(), capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr.count("\n"), "OWNHAND_KEY" in done.stderr) == (1, 1, True)


def test_the_readmes_command_starts_it(deployment):
    (command,) = blocks("examples/login/README.md", "sh")
    script = f"{command.replace('.venv/bin/python', sys.executable).strip()} --port 0"
    environment = deployment.site.environment(KEY=ADMIN_KEY, OWNHAND_URL=deployment.service.url)
    example = Server(["bash", "-c", f'cd "$0" && {script}', ROOT], environment, deployment.site.folder)
    try:
        assert httpx.get(f"{url_of(example)}/signup", trust_env=False).status_code == 200
    finally:
        example.kill()


@pytest.mark.parametrize("language", ["python", "js", "html"])
def test_the_guides_code_is_the_examples(language):
    source = "".join(path.read_text() for path in EXAMPLE.rglob("*") if path.suffix in (".py", ".js"))
    for block in blocks("docs/guides/login.md", language):
        assert any(textwrap.indent(block, " " * depth) in source for depth in range(16)), block


def test_the_guides_commands_give_a_key_that_can_do_all_that_a_login_needs(deployment, tmp_path):
    script = "".join(blocks("docs/guides/login.md", "sh")).replace("localhost:8000", deployment.service.url)
    key = re.search(r'"key": ?"([^"]+)"', run_shell(script, tmp_path, {"KEY": ADMIN_KEY}))[1]
    login, user = Collection(deployment.service.client(key), "login"), uuid.uuid4().hex
    assert login.confirm(user, login.auto(user, {"password": typed(Person("ada"))})) == {"learned": True}
    ok(login.post(f"/users/{user}/reset"))
    assert login.get("/users").status_code == 403
    assert "export function record" in (tmp_path / "recorder.js").read_text()
