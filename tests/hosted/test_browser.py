"""The page in Chromium, behind a proxy that adds a path prefix, and relying parties that others wrote."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from ownhand.service.checks.state import id_of
from ownhand.web.demo import exercises
from ownhand.web.pages import STATIC
from tests.support.browsers import FirefoxTab
from tests.support.browsers.keys import Keyboard
from tests.support.browsers.prefix import PREFIX, under_prefix
from tests.support.browsers.touch import Finger
from tests.support.hosted import EITHER, LENIENT_FMR, let_time_pass, query_of
from tests.support.manual import ROOT
from tests.support.needs import need
from tests.support.people import PHRASE, Person
from tests.support.postgres import free_port
from tests.support.server import OWNHAND, Server, ok, wait_for
from tests.support.signatures import Signer
from tests.support.typists import Typist

MODULES = ROOT / "tests" / "node_modules"
ADA, THIEF = Person("ada"), Person("thief")
PHONE = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def hosted(new_site, mailbox):
    need(shutil.which("npm"), "Node.js and npm")
    install = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund", "--prefer-offline", "--silent"]
    subprocess.run(install, cwd=MODULES.parent, check=True)
    port = free_port()
    with closing(new_site("sqlite")) as site, under_prefix(f"http://127.0.0.1:{port}") as proxy:
        site.issuer = proxy.url
        site.settings |= mailbox.settings | {
            "OWNHAND_PUBLIC_URL": proxy.url.removesuffix(PREFIX),
            "OWNHAND_ROOT_PATH": PREFIX,
            "OWNHAND_SITE_NAME": "<i>Acme</i>",
            "OWNHAND_LOGO": str(STATIC / "tour" / "logo.svg"),
            "OWNHAND_PRIVACY_URL": "https://site.example/privacy",
        }
        site.server = site.serve("--port", str(port))
        site.logins = site.server.collection(EITHER, lockout=None, target_fmr=LENIENT_FMR)
        site.logins.enrol("ada", ADA.typings())
        site.back = f"{site.server.url.replace('127.0.0.1', 'localhost')}/healthz"  # any page of another site will do
        yield site


def link(hosted, user="ada", collection=None, **fields):
    body = {"return_url": hosted.back} | fields
    return ok((collection or hosted.logins).post(f"/users/{user}/checks", body))["url"]


def decision(hosted, page, url, user="ada", collection=None):
    page.wait_for_url(f"{hosted.back}?code=*")
    path = f"/users/{user}/checks/{id_of(url.rpartition('/')[2])}"
    return ok((collection or hosted.logins).get(path, **query_of(page.url)))["decision"]


def see(page, heading):
    """Wait for a step, and check that it fits the window and breaks none of axe's accessibility rules."""
    expect(page.get_by_role("heading", level=1)).to_contain_text(heading)
    if not page.evaluate("'axe' in window"):
        page.evaluate((MODULES / "axe-core" / "axe.min.js").read_text())
    assert page.evaluate("axe.run({preload: false}).then((found) => found.violations.map((one) => one.id))") == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def press(page, name):
    page.get_by_role("button", name=name).click()


def type_in(page, events):
    expect(page.locator("textarea:not([readonly])")).to_be_focused()
    Keyboard(page).play([*events, {"key": "Enter", "down": events[-1]["up"] + 200, "up": events[-1]["up"] + 290}])


def pass_by_typing(page, person):
    page.locator("textarea, button:text('I agree')").wait_for()
    if page.get_by_role("button", name="I agree").count():
        press(page, "I agree")
    type_in(page, person.typing()["typing"])


def enter_code(page, code):
    page.get_by_label("Code from the e-mail").fill(code)
    page.keyboard.press("Enter")


def test_enrolling_and_verifying_by_keyboard_alone(hosted, page):
    person, url = Person("bea"), link(hosted, "bea", purpose="enrol")
    page.goto(url)
    see(page, "Be recognised by the way you type")
    expect(page.get_by_role("banner")).to_have_text("<i>Acme</i>")
    assert page.locator("header img").evaluate("(logo) => logo.decode().then(() => logo.naturalWidth)") > 0
    page.keyboard.press("Tab"), page.keyboard.press("Enter")
    see(page, "Set up")
    page.keyboard.type("opem"), page.keyboard.press("Enter")
    expect(page.get_by_role("textbox", name=PHRASE)).to_have_accessible_description(re.compile("isn't quite"))
    for done in range(5):
        if done in (0, 2):
            page.reload()
        expect(page.get_by_role("status")).to_have_text(f"{done} of 5 done")
        type_in(page, person.typing()["typing"])
    see(page, "You're set up")
    page.keyboard.press("Tab"), page.keyboard.press("Enter")
    assert decision(hosted, page, url, "bea") == "enrolled"

    for typist, expected in [(person, "accept"), (THIEF, "reject")]:
        page.goto(url := link(hosted, "bea"))
        see(page, "Confirm it's you")
        type_in(page, typist.typing()["typing"])
        assert decision(hosted, page, url, "bea") == expected


def test_a_phone_is_asked_for_a_signature(hosted, browser):
    with browser.new_context(**PHONE) as context:
        page, url = context.new_page(), link(hosted, "cy")
        page.goto(url)
        see(page, "Be recognised by the way you sign")
        press(page, "I agree")
        see(page, "Confirm it's you")
        press(page, "Continue")
        expect(page.get_by_text("Please sign in the box first")).to_be_visible()
        Finger(page).draw(page.locator(".ownhand-signature-pad svg"), Signer(1).sign(0, hertz=30))
        press(page, "Continue")
        assert decision(hosted, page, url, "cy") == "enrolling"
    assert hosted.logins.confirm("cy", hosted.logins.attempts(user="cy")[0]) == {"learned": True}


@pytest.mark.parametrize("kind", [{"kind": "free_text"}, {"kind": "keystroke", "phrase": "two short\nlines\n"}])
def test_a_sentence_and_a_phrase_with_enter_give_usable_samples(hosted, page, kind):
    collection = hosted.server.collection({"typing": kind})
    page.goto(url := link(hosted, collection=collection))
    press(page, "I agree")
    type_in(page, Typist(1).type(page.locator(".text").text_content()[:64]))
    assert decision(hosted, page, url, collection=collection) == "enrolling"
    assert collection.confirm("ada", collection.attempts()[0]) == {"learned": True}


def test_two_tabs_a_double_click_and_back_all_end_well(hosted, page):
    page.goto(hosted.back)
    page.goto(url := link(hosted))
    other = page.context.new_page()
    other.goto(url)
    for tab in (page, other):
        press(tab, "I agree")
    expect(other.locator("textarea")).to_be_visible()
    page.get_by_role("button", name="Verify another way").dispatch_event("click", {"detail": 2})  # a late second click
    page.locator("textarea").focus()
    Keyboard(page).play(ADA.typing()["typing"])
    page.get_by_role("button", name="Continue").dblclick()
    assert decision(hosted, page, url) == "accept"
    assert len(hosted.logins.attempts(reference=id_of(url.rpartition("/")[2]))) == 1
    page.go_back()
    assert page.url == hosted.back
    press(other, "Verify another way")
    see(other, "This step is finished")


def test_firefox_with_a_double_click_on_consent(hosted, firefox):
    tab = FirefoxTab(firefox)
    tab.open(link(hosted, "fox"))
    tab.wait("!!document.querySelector('button')")
    tab.click("button.primary", times=2)
    tab.wait("document.activeElement.matches('textarea')")
    tab.type([*PHRASE, "Enter"])
    tab.wait("location.search.startsWith('?code=')")
    assert hosted.logins.confirm("fox", hosted.logins.attempts(user="fox")[0]) == {"learned": True}


def test_expired_forwarded_and_unknown_links_say_so(hosted, page, browser):
    page.goto(url := link(hosted, "dee"))
    see(page, "Be recognised")
    with browser.new_context() as context:
        (other := context.new_page()).goto(url)
        see(other, "opened in another browser")
        other.goto(f"{url}x")
        see(other, "no longer works")
    let_time_pass(hosted, id_of(url.rpartition("/")[2]), 601)
    press(page, "I agree")
    see(page, "has expired")
    page.get_by_role("link", name="Go back to").click()
    page.wait_for_url(hosted.back)


def test_there_is_a_way_on_after_a_failure_and_without_javascript(hosted, page, browser):
    page.goto(url := link(hosted, "dee"))
    page.get_by_role("heading").wait_for()
    page.context.set_offline(True)
    press(page, "I agree")
    see(page, "Something went wrong")
    page.context.set_offline(False)
    press(page, "Verify another way")
    assert decision(hosted, page, url, "dee") == "skipped"

    page.goto(link(hosted, "dee"))
    page.get_by_role("heading").wait_for()
    page.route("**/check/*", lambda route: route.fulfill(status=503))
    press(page, "I agree")
    see(page, "Something went wrong")
    press(page, "Verify another way")
    page.wait_for_url(hosted.back)

    with browser.new_context(java_script_enabled=False) as context:
        (page := context.new_page()).goto(url := link(hosted))
        page.locator("button").click()
        assert decision(hosted, page, url) == "skipped"


@contextmanager
def example_site(hosted, folder, command, logins, **registration):
    url = f"http://127.0.0.1:{free_port()}"
    body = {"collection": logins.name, "redirect_uris": [f"{url}/callback"]} | registration
    client = ok(hosted.server.http.post("/v1/oidc/clients", json=body))
    variables = {"CLIENT_ID": client["client_id"], "CLIENT_SECRET": client["client_secret"], "PYTHONUNBUFFERED": "1"}
    variables |= {
        "OWNHAND_ISSUER": hosted.issuer,
        "PORT": url.rpartition(":")[2],
        "NO_PROXY": "*",
        "TMPDIR": str(folder),
    }
    with closing(Server(command, os.environ | variables, folder)) as site:
        wait_for(lambda: url in site.output or site.process.poll() is not None, what="the example site")
        assert site.process.poll() is None, site.log
        yield url


def sign_in(page, site, name):
    page.context.clear_cookies()
    page.goto(site)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill("example")
    press(page, "Sign in")


def test_with_openid_client(hosted, page, browser, mailbox, tmp_path):
    shutil.copy(ROOT / "examples/oidc/node_site.mjs", tmp_path)
    (tmp_path / "node_modules").symlink_to(MODULES)
    person = Person("id-ada")
    with example_site(hosted, tmp_path, ["node", "node_site.mjs"], hosted.logins) as site:
        sign_in(page, site, "ada")
        pass_by_typing(page, person)
        see(page, "Check your e-mail")
        enter_code(page, "0")
        expect(page.get_by_role("status")).to_contain_text("isn't right")
        enter_code(page, mailbox.codes("ada@example.com")[-1])
        for done in range(1, 5):
            expect(page.get_by_role("status")).to_have_text(f"{done} of 5 done")
            type_in(page, person.typing()["typing"])
        page.get_by_role("link", name="Continue").click()
        expect(page.locator("body")).to_have_text("Signed in as id-ada by otp (urn:ownhand:acr:email-code).")

        sign_in(page, site, "ada")
        pass_by_typing(page, person)
        expect(page.locator("body")).to_have_text("Signed in as id-ada by typing (urn:ownhand:acr:behaviour).")

        sign_in(page, site, "ada")
        pass_by_typing(page, THIEF)
        press(page, "Go back to")
        expect(page.locator("body")).to_have_text("Not signed in: access_denied")

        with browser.new_context(java_script_enabled=False) as context:
            sign_in(plain := context.new_page(), site, "ada")
            plain.locator("button").click()
            enter_code(plain, "0")
            expect(plain.locator("main")).to_contain_text("isn't right")
            press(plain, "Send a new code")
            enter_code(plain, mailbox.codes("ada@example.com")[-1])
            expect(plain.locator("body")).to_contain_text("Signed in as id-ada by otp")

        # A thief who has the password sends the owner the link, unopened. The owner passes, and nobody gets in.
        forwarded = page.request.post(site, form={"name": "ada", "password": "example"}, max_redirects=0)
        with browser.new_context() as context:
            (owner := context.new_page()).goto(forwarded.headers["location"])
            pass_by_typing(owner, person)
            expect(owner.locator("body")).to_contain_text("Not signed in")
        page.goto(forwarded.headers["location"])
        see(page, "opened in another browser")


def test_with_mozilla_django_oidc(hosted, page, mailbox, tmp_path):
    logins = hosted.server.collection(EITHER)
    logins.enrol("bob@example.com", (bob := Person("bob")).typings())
    command = [sys.executable, ROOT / "examples/oidc/django_site.py"]
    with example_site(hosted, tmp_path, command, logins, allow_login_hint=True) as site:
        sign_in(page, site, "bob")
        pass_by_typing(page, bob)
        expect(page.locator("body")).to_have_text("Signed in as bob.")

        sign_in(page, site, "ada")
        press(page, "E-mail me a code instead")
        see(page, "Check your e-mail")
        enter_code(page, mailbox.codes("ada@example.com")[-1])
        expect(page.locator("body")).to_have_text("Signed in as ada.")

        # Bob has Ada's password, and changes the hint so that he is the one who is checked.
        page.context.clear_cookies()
        page.goto(site)
        form = {"name": "ada", "password": "example", "csrfmiddlewaretoken": page.input_value("[type=hidden]")}
        request = urlsplit(page.request.post(site, form=form, max_redirects=0).headers["location"])
        query = dict(parse_qsl(request.query)) | {"login_hint": "bob@example.com"}
        page.goto(request._replace(query=urlencode(query)).geturl())
        pass_by_typing(page, bob)
        page.wait_for_url(f"{site}/")
        expect(page.get_by_role("button", name="Sign in")).to_be_visible()
        assert logins.attempts()[0].items() >= {"user": "bob@example.com", "decision": "accept"}.items()


def test_the_demo_shows_the_whole_flow(hosted, page, tmp_path):
    person = Person("visitor")
    with closing(Server([*OWNHAND, "demo", "--port", "0"], os.environ | {"TMPDIR": str(tmp_path)}, tmp_path)) as demo:
        page.goto(wait_for(lambda: re.search(r"http://\S+/tour", demo.output), what="the address")[0])
        see(page, "A whole login")
        with page.expect_popup() as opened:
            page.get_by_role("link", name="inbox").click()
        page.bring_to_front()
        press(page, "Sign in"), press(page, "I agree")
        type_in(page, person.typing(exercises.PHRASE)["typing"])
        enter_code(page, re.search(r"\d{8}", opened.value.locator("pre").text_content())[0])
        for done in range(1, exercises.TYPINGS):
            expect(page.get_by_role("status")).to_have_text(f"{done} of {exercises.TYPINGS} done")
            type_in(page, person.typing(exercises.PHRASE)["typing"])
        page.get_by_role("link", name="Continue").click()
        expect(page.get_by_text("passed with the mailed code")).to_be_visible()

        page.get_by_role("link", name="try again").click()
        press(page, "Sign in")
        type_in(page, person.typing(exercises.PHRASE)["typing"])
        see(page, "You're signed in")
        expect(page.get_by_text("The way you type was recognised")).to_be_visible()
