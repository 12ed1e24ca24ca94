import re
import time
from contextlib import closing
from typing import get_args
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

from ownhand.service.verification.verdicts import Reason
from tests.support.browsers.prefix import under_prefix
from tests.support.people import SIZE, TYPING, VECTOR, Person, enrol_crowd
from tests.support.records import add_attempt, add_user
from tests.support.server import ADMIN_KEY, Site, ok, refused
from tests.support.signatures import Signer

AWKWARD_IDS = {  # and how each is shown
    "<img src=x onerror=alert(1)>\"'&amp;": None,
    "ada#top": None,
    "ada?profile=x&id=ada": None,
    "%61da": None,
    "%2E%2E": None,
    "..\\users\\ada": None,
    "ada+%": None,
    "W" * 255: None,
    "ada ": "adaU+0020",
    "a\u200bda\u202egnp": "aU+200BdaU+202Egnp",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The console sees only the API, so one kind of database is enough."""
    with closing(Site(tmp_path_factory.mktemp("console"))) as made:
        yield made


@pytest.fixture(scope="module")
def server(site):
    return site.serve()


@pytest.fixture
def login(server):
    return server.collection(TYPING)


class Console:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.requests, self.faults = [], []
        self.alert, self.title = page.get_by_role("alert"), page.get_by_role("heading", level=1)
        self.rows = page.locator("main > table tbody tr")
        page.on("request", lambda request: self.requests.append(request))
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("console", lambda line: "Content Security Policy" in line.text and self.faults.append(line.text))

    def sign_in(self, key=ADMIN_KEY):
        self.page.get_by_label("Admin key").fill(key)
        self.page.keyboard.press("Enter")

    def start(self, key=ADMIN_KEY):
        self.page.goto(f"{self.url}/console")
        self.sign_in(key)
        expect(self.title).to_have_text("Collections")
        return self

    def visit(self, collection, view, **query):
        self.page.goto(f"{self.url}/console#/{collection}/{view}?{urlencode(query)}")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).click()

    def column(self, title):
        return self.rows.locator(f"[data-title='{title}']")

    def shows(self, text):
        expect(self.page.locator("main:not([inert])")).to_contain_text(text, use_inner_text=True)


@pytest.fixture
def visitor(page, server):
    made = Console(page, server.url)
    yield made
    assert not made.faults
    assert all(sent.url.startswith(made.url) and ADMIN_KEY not in sent.url for sent in made.requests)


@pytest.fixture
def console(visitor):
    return visitor.start()


def new_key(server, scope, **limits):
    return ok(server.http.post("/v1/keys", json={"name": "test", "scopes": [scope], **limits}))


def user_ids(collection):
    return {user["user"] for user in ok(collection.get("/users"))["items"]}


def test_the_page_needs_no_key_and_has_a_strict_policy(server):
    reply = server.client(None).get("/console/", follow_redirects=True)
    assert (reply.status_code, reply.url.path) == (200, "/console")
    policy = reply.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


def test_another_origin_can_import_the_recorder(page, server):
    page.goto(server.url.replace("127.0.0.1", "localhost") + "/healthz")
    assert page.evaluate("async (url) => typeof (await import(url)).record", f"{server.url}/recorder.js") == "function"


def test_only_an_admin_key_opens_a_shared_address(visitor, server, login):
    visitor.visit(login.name, "users")
    for key, message in [
        ("wrong", "doesn't accept that key"),
        (new_key(server, "verify")["key"], "needs one with the admin scope"),
        ("ключ", "doesn't accept that key"),
    ]:
        visitor.sign_in(key)
        expect(visitor.alert).to_contain_text(message)
    visitor.sign_in()
    visitor.shows("No users here yet")


def test_every_view_is_shown_in_both_browsers(tab, server, login):
    login.enrol("ada", Person("ada").typings())
    login.verify("ada", Person("eve").typing())
    tab.open(f"{server.url}/console")
    tab.wait(f"window.key && (key.value = {ADMIN_KEY!r})")
    tab.click(".sign-in button")
    tab.wait("document.title.startsWith('Collections')")
    views = {"overview": "Each bar is", "users": "Enrolled", "attempts": "Didn't match", "user?id=ada": "What to do"}
    views["trial"] = "Users it can serve"
    for view, text in views.items():
        tab.open(f"{server.url}/console#/{login.name}/{view}")
        tab.wait(f"document.querySelector('main:not([inert])')?.innerText.includes({text!r})")


def test_the_key_lasts_for_the_tab_until_signing_out(console, page):
    page.reload()
    expect(console.title).to_have_text("Collections")
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    expect(other_tab.get_by_label("Admin key")).to_be_focused()
    console.press("Sign out")
    page.reload()
    expect(console.title).to_have_text("Sign in")


def test_a_limited_key_sees_its_collections_until_revoked(visitor, server, login):
    other, key = server.collection(TYPING), new_key(server, "admin", collections=[login.name])
    visitor.start(key["key"])
    expect(visitor.column("Collection")).to_have_text([login.name])
    visitor.visit(other.name, "users")
    expect(visitor.alert).to_contain_text("limited to other collections")
    ok(server.http.delete(f"/v1/keys/{key['id']}"))
    visitor.visit(login.name, "users")
    expect(visitor.alert).to_contain_text("revoked")
    expect(visitor.title).to_have_text("Sign in")


def test_a_stopped_service_is_named_as_the_cause(page, site, login):
    login.auto("ada", Person("ada").typing())
    doomed = site.serve()
    console = Console(page, doomed.url).start()
    console.visit(login.name, "user", id="ada")
    console.press("Erase…")
    doomed.kill()
    console.press("Erase for good")
    expect(console.alert).to_contain_text("It may still have been done")
    console.press("Dismiss")
    console.follow("Overview")
    console.shows("Try again")
    expect(console.alert).to_contain_text("The service didn't answer")


def test_empty_and_mistaken_addresses_say_so(console, login):
    for collection, view, query, message in [
        (login.name, "overview", {}, "No attempts in this period"),
        (login.name, "attempts", {}, "No attempts yet"),
        (login.name, "attempts", {"since": "soon"}, "since"),
        (login.name, "user", {"id": "nobody"}, "No such user"),
        (login.name, "constructor", {}, "No such page"),
        ("missing", "users", {}, "no such collection"),
        ("..", "users", {}, "can't put that name in a path"),
    ]:
        console.visit(collection, view, **query)
        console.shows(message)


def test_the_overview_counts_and_tries_another_target(console, page, site, login):
    ada, at = add_user(site, login, "ada"), time.time() - 2 * 86_400
    for score in (2.1, 2.2, 2.5, 4, 5):
        add_attempt(site, ada, at, "accept", score=score)
    for score in (0.1, 1.8):
        add_attempt(site, ada, at, "reject", "mismatch", score, confirmed=score > 1)
    add_attempt(site, ada, at, "retry", "no_timing")
    add_attempt(site, ada, at, "enrolling")
    console.visit(login.name, "overview")
    expect(page.locator(".tile b")).to_have_text(["9", "62.5%", "12.5%", "25%"])

    threshold, first_accept = page.locator(".threshold").bounding_box(), page.get_by_title("2.00 to 2.25: 2 attempts")
    assert threshold["x"] == pytest.approx(first_accept.bounding_box()["x"], abs=2)

    slider, turned = page.get_by_role("slider"), page.locator(".turned b")
    slider.press("ArrowLeft")
    expect(turned).to_have_text(["0", "1"])
    console.shows("50% of mismatches, 1 confirmed")
    for _ in range(4):
        slider.press("ArrowRight")
    expect(page).to_have_url(re.compile(r"target_fmr=0\.001$"))
    expect(turned).to_have_text(["3", "0"])
    page.reload()
    expect(turned).to_have_text(["3", "0"])

    page.get_by_role("link", name="Didn't match").click()
    expect(console.column("Why")).to_have_count(2)
    page.go_back()
    console.follow("Day")
    console.shows("No attempts in this period")


def test_another_period_keeps_the_tried_target_and_says_how_long_a_bar_is(console, page, site, login):
    add_attempt(site, add_user(site, login, "ada"), time.time() - 60, "accept", score=2.1)
    console.visit(login.name, "overview")
    console.shows("Each bar is 4 hours")
    page.get_by_role("slider").press("ArrowRight")
    console.follow("Day")
    console.shows("Each bar is 1 hour")
    expect(page.locator(".target b")).to_have_text("1 in 200")
    expect(page.locator(".turned b")).to_have_text(["1", "0"])


def test_rounding_never_misleads(console, page):
    for call, shown in {
        "duration(9000)": "2 hours 30 minutes",
        "duration(86401)": "1 day 1 second",
        "share(79, 200000)": "0.04%",
        "share(199999, 200000)": "99.9995%",
        "[share(0, 7), share(1, 3), share(7, 7)]": ["0%", "33.3%", "100%"],
        "[oddsOf(1.998), oddsOf(3.99999)]": ["1 in 99", "1 in 9,900"],
        "scoreAndThreshold({ score: 2.521, threshold: 2.5229 })": ["2.521", "2.522"],
    }.items():
        names = "{ duration, share, oddsOf, scoreAndThreshold }"
        assert page.evaluate(f"import('./console/format.js').then(({names}) => {call})") == shown


def test_a_bad_filter_leaves_the_form_to_correct_it(console, page, login):
    for view, name in [("attempts", "user"), ("users", "prefix")]:
        console.visit(login.name, view, **{name: "x" * 300})
        expect(console.alert).to_contain_text(name)
        page.locator(f"#{name}").fill("x")
        page.keyboard.press("Enter")
        expect(console.alert).to_have_count(0)


def test_the_current_tab_reloads_and_back_returns_to_the_same_place(console, page, site, login):
    console.visit(login.name, "users")
    console.follow("Users")
    console.shows("No users here yet")
    for number in range(40):
        add_user(site, login, f"user-{number:02}")
    console.follow("Users")
    last = page.get_by_role("link", name="user-39")
    last.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    last.click()
    expect(console.title).to_have_text("user-39")
    assert page.evaluate("scrollY") == 0 < place
    page.go_back()
    expect(console.title).to_have_text("Users")
    assert page.evaluate("scrollY") == place


def test_it_works_under_a_path_prefix(page, server, login):
    login.auto("ada", Person("ada").typing())
    with under_prefix(server.url) as proxy:
        console = Console(page, proxy.url).start()
        page.goto(f"{proxy.url}/console/#/{login.name}/user?id=ada")
        console.press("Erase…")
        console.press("Erase for good")
        console.shows("Erased ada")


def test_users_are_searched_and_paged_and_back_works(console, page, site, login):
    names = [f"user-{number:02}" for number in range(53)]
    for name in [*names, "zoe"]:
        add_user(site, login, name)
    login.enrol("ada", Person("ada").typings(), profile="phone")
    console.visit(login.name, "users")
    expect(console.column("State").first).to_have_text("Enrolled")
    search = page.get_by_label("User id starts with")
    search.fill("user")
    search.press("Enter")
    expect(console.column("User")).to_have_text(names[:50])
    expect(search).to_be_focused()
    console.follow("Next page")
    page.reload()
    expect(console.column("User")).to_have_text(names[50:])
    page.go_back()
    expect(console.column("User")).to_have_text(names[:50])
    page.go_back()
    expect(search).to_have_value("")


def test_attempts_are_filtered_in_local_time_and_lead_to_their_explanation(browser, site, server, login):
    ada, bob, noon = add_user(site, login, "ada"), add_user(site, login, "bob"), time.time() // 86_400 * 86_400 - 43_200
    add_attempt(site, ada, noon - 60, "reject", "mismatch", 1.999, reference="a&b #1")
    add_attempt(site, ada, noon + 60, "retry", "wrong_text", reference="2")
    add_attempt(site, bob, noon + 120, "reject", "replay", reference="3")
    with browser.new_context(timezone_id="Asia/Kolkata") as context:
        page = context.new_page()
        console = Console(page, server.url).start()
        console.visit(login.name, "attempts")
        local_noon = time.strftime("%Y-%m-%dT17:30", time.gmtime(noon))
        for name, value, references in [
            ("user", "ada", ["2", "a&b #1"]),
            ("decision", "reject", ["3", "a&b #1"]),
            ("reason", "replay", ["3"]),
            ("since", local_noon, ["3", "2"]),
            ("until", local_noon, ["a&b #1"]),
            ("reference", "a&b #1", ["a&b #1"]),
        ]:
            expect(console.rows).to_have_count(3)
            control = page.locator(f"[name={name}]")
            (control.select_option if name in ("decision", "reason") else control.fill)(value)
            console.press("Filter")
            expect(console.column("Reference")).to_have_text(references)
            expect(control).to_have_value(value)
            console.follow("Clear")
        console.follow("Narrowly missed")
        console.shows("scored 1.99 and needed 2.00")


def test_every_reason_is_explained_with_what_to_do(console, page, site, login):
    ada = add_user(site, login, "ada")
    for reason in get_args(Reason):
        add_attempt(site, ada, time.time(), "reject", reason, 1 if reason == "mismatch" else None)
    console.visit(login.name, "user", id="ada")
    console.shows("Attempts")
    for label in ("Why", "What to do"):
        texts = page.locator(f".attempt dt:text-is('{label}') + dd").all_text_contents()
        assert len(set(texts)) == len(get_args(Reason))
    expect(page.locator(".attempt").last).to_contain_text("About 1 in 10 strangers would do as well")


@pytest.mark.parametrize(
    ("reason", "advice"),
    [("wrong_text", "replace the old template"), ("replay", "Idempotency-Key"), ("locked", "Nothing.")],
)
def test_a_confirmation_leaves_the_advice_on_the_cause(console, page, site, login, reason, advice):
    add_attempt(site, add_user(site, login, "ada"), time.time(), "reject", reason, confirmed=True)
    console.visit(login.name, "user", id="ada")
    shown = page.locator(".attempt dt:text-is('What to do') + dd")
    expect(shown).to_contain_text(advice)
    assert ("Nothing" in shown.inner_text()) == (reason == "locked")


def test_a_cautious_threshold_is_put_down_to_its_real_cause(console, server, login):
    own = server.collection({"typing": {"kind": "keystroke"}})
    for collection, cause in [(login, "Too few distinct, comparable people"), (own, "types a text of their own")]:
        collection.enrol("ada", Person("ada").typings())
        collection.verify("ada", Person("eve").typing())
        console.visit(collection.name, "user", id="ada")
        console.shows(cause)


@pytest.mark.parametrize("succeeds", [True, False])
def test_an_erasure_is_reported_after_the_operator_has_moved_on(console, page, login, succeeds):
    login.auto("ada", Person("ada").typing())
    held = []
    page.route("**/users/ada", lambda route: held.append(route))
    console.visit(login.name, "user", id="ada")
    console.press("Erase…")
    console.press("Erase for good")
    console.follow("Attempts")
    expect(console.title).to_have_text("Attempts")
    (held[0].continue_ if succeeds else held[0].abort)()
    outcome = "Erased ada" if succeeds else "Couldn't erase ada"
    expect(page.locator("#reports")).to_contain_text(outcome)
    assert console.title.inner_text() == "Attempts"
    console.follow("Users")
    expect(console.title).to_have_text("Users")
    expect(page.locator("#reports")).to_contain_text(outcome)


def test_a_verify_refused_as_not_enrolled_is_found_by_its_reference(console, login):
    ada = Person("ada")
    login.enrol("ada", ada.typings(2))
    refused(login.post("/users/ada/verify", {"sample": ada.typing(), "reference": "r-7"}), 409, "not_enrolled")
    console.visit(login.name, "attempts", reference="r-7")
    console.follow("No template yet")
    console.shows("verify is refused as not_enrolled")


def test_findings_are_named_with_what_to_do(console, page, server):
    faces, tester, rng = server.collection(VECTOR), Person("tester"), np.random.default_rng(0)
    enrol_crowd(faces, 12)
    console.visit(faces.name, "overview")
    console.shows("Settings")
    expect(page.get_by_text("Users to look at")).to_have_count(0)

    testers = [f"<b>{number:02}" for number in range(12)]
    for user in testers:
        faces.enrol(user, tester.vectors())
    faces.enrol("junk", [{"x": row} for row in (1000 * rng.random((5, SIZE))).tolist()])
    page.reload()
    expect(page.locator(".finding li")).to_contain_text([f"{', '.join(testers[:10])}, and 2 more", "junk"])
    for user, words in [
        ("<b>11", ("Looks like another user", "same person as <b>")),
        ("junk", ("Fits nobody", "If the source was wrong")),
    ]:
        console.visit(faces.name, "user", id=user)
        for one in words:
            console.shows(one)

    few = server.collection({"x": {"kind": "vector", "size": 2}})
    few.enrol("ada", [{"x": row} for row in rng.normal([50, 7], [5, 1], (10, 2)).tolist()])
    console.visit(few.name, "users")
    expect(console.column("State").locator(".badge")).to_have_text(["Enrolled", "Target out of reach"])
    console.follow("ada")
    console.shows("can't be expected to pass at 1 in 1,000")


def test_support_finds_why_a_user_is_rejected_and_unlocks_them(console, server):
    login, ada, eve = server.collection(TYPING, lockout={"after": 2, "disable_after": 2}), Person("ada"), Person("eve")
    login.enrol("ada", ada.typings())
    for person in (eve, eve, ada):
        login.verify("ada", person.typing())
    console.visit(login.name, "user", id="ada")
    console.shows("Disabled after 2 rejects in a row")
    console.shows("Waiting doesn't end that")
    console.press("Unlock")
    console.shows("Unlocked ada")
    assert login.state("ada")["lockout"]["state"] == "open"


def test_a_trial_shows_what_would_have_happened_and_whom_typing_cannot_serve(console, page, login):
    ada, eve = Person("ada"), Person("eve")
    login.enrol("ada", ada.typings())
    for person in (ada, ada, ada, eve):
        login.auto("ada", person.typing())
    login.confirm("ada", login.auto("ada", eve.typing()))
    for sample in ({"typing": []}, {"typing": []}, Person("bob").typing()):
        login.auto("bob", sample)
    console.visit(login.name, "trial")
    expect(page.locator(".tile b")).to_have_text(["50%", "37.5%", "60%", "1"])
    outcomes = ["Accepted: no code3", "can't be judged2", "the owner1", "never confirmed1", "Still enrolling1"]
    expect(page.locator(".ranking > *")).to_contain_text(outcomes)
    expect(page.locator(".finding")).to_have_text("Paste, autofill or a phone's keyboard: 1bob")

    console.follow("Overview")
    page.locator("h3:text('While enrolling') + .ranking a").click()
    expect(console.column("Why")).to_have_text(["Not typed by hand"] * 2)


def test_a_new_device_shows_its_score_and_its_lender(console, login):
    ada = Person("ada")
    login.enrol("ada", ada.typings(), profile="desk")
    login.confirm("ada", login.auto("ada", ada.typing(), profile="laptop"))
    login.auto("ada", Person("eve").typing(), profile="unknown")
    console.visit(login.name, "user", id="ada")
    for words in ("New device, like the owner", "counted toward a lockout", "Scored on desk", "Borrows from desk"):
        console.shows(words)


def test_one_input_is_reset_and_the_others_stay(console, page, server):
    login = server.collection(TYPING | {"signature": {"kind": "signature", "optional": True}})
    login.enrol("ada", [a | b for a, b in zip(Person("ada").typings(5), Signer(1).samples(), strict=True)])
    console.visit(login.name, "user", id="ada")
    expect(page.locator(".inputs small")).to_have_text(["5 samples", "5 samples · optional"])
    console.press("Reset signature…")
    console.press("Reset for good")
    expect(page.locator(".inputs small")).to_have_text(["5 samples", "0 samples · needs 5 more · optional"])


def test_a_takeover_is_announced_and_explained(console, page, login):
    login.enrol("ada", Person("ada").typings())
    assert login.watch("ada", "exam-7", Person("eve").typings(60))["state"] == "stranger"
    console.visit(login.name, "overview")
    console.shows("taken over 1 watched session")
    console.follow("See which")
    expect(console.column("Reference")).to_have_text(["exam-7"])
    console.follow("Session taken over")
    console.shows("Confirming clears the flag")
    console.shows("Watch misses")
    console.press("Unlock")
    console.shows("Unlocked ada")
    assert login.state("ada")["lockout"]["watch_misses"] == 0


def test_events_show_lockouts_changed_passwords_and_the_webhook(console, server):
    login, ada = server.collection({"typing": {"kind": "keystroke"}}, lockout={"after": 1}), Person("ada")
    login.enrol("ada", ada.typings(keys=False))
    for typing in ada.typings(5, "a longer password", keys=False):
        login.confirm("ada", login.auto("ada", typing))
    console.follow("Events and webhook")
    console.shows("None is set")
    ok(server.http.put("/v1/webhook", json={"url": f"{server.url}/a-secret-path"}))  # which refuses every event
    try:
        login.auto("ada", Person("eve").typing("a longer password", keys=False))
        console.page.reload()
        console.shows("1 event waiting")
    finally:
        ok(server.http.delete("/v1/webhook"))
    assert console.column("Event").all_inner_texts()[:3] == ["Locked out", "Webhook set", "Changed password learned"]
    assert "a-secret-path" not in console.page.content()


def test_erasing_by_keyboard_asks_first_and_defaults_to_no(console, page, login):
    login.auto("ada", Person("ada").typing())
    console.visit(login.name, "user", id="ada")
    expect(page.get_by_role("heading", name="ada", exact=True)).to_be_focused()
    for key in ("Tab", "Enter", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_contain_text(f"Erase ada from {login.name}?")
    assert [sent for sent in console.requests if sent.method != "GET"] == []
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    console.shows("Erased ada")
    assert user_ids(login) == set()


def test_awkward_ids_stay_text_and_erase_only_themselves(console, page, login):
    for name in ["ada", *AWKWARD_IDS]:
        login.auto(name, Person("ada").typing(), reference=name)
    shown = {name: text or name for name, text in AWKWARD_IDS.items()}
    console.visit(login.name, "attempts")
    expect(console.column("Reference")).to_have_text([*reversed(shown.values()), "ada"])
    console.follow("Users")
    left = user_ids(login)
    for name, text in shown.items():
        expect(console.title).to_have_text("Users")
        page.locator("td a").filter(has_text=text).click()
        expect(console.title).to_have_text(text)
        console.press("Erase…")
        console.press("Erase for good")
        console.shows("Erased")
        left.remove(name)
        assert user_ids(login) == left


@pytest.mark.parametrize("name", [".", ".."])
def test_dots_are_shown_but_acted_on_only_outside_the_browser(console, page, server, site, login, name):
    add_attempt(site, add_user(site, login, name), time.time(), "reject", "replay")
    console.visit(login.name, "user", id=name)
    console.shows("Copy of an earlier sample")
    expect(page.locator("main button")).to_have_count(0)
    ok(server.http.request(*page.locator(".notice code").last.inner_text().split()))
    assert user_ids(login) == set()


def test_a_slow_reply_is_announced_and_does_not_replace_a_later_view(console, page, login):
    page.route("**/users?*", lambda route: None)
    console.visit(login.name, "users")
    expect(page.get_by_text("Still waiting for the service")).to_be_visible()
    expect(page.locator("main")).to_have_attribute("inert", "")
    with page.expect_event("requestfailed"):
        console.follow("Attempts")
    console.shows("No attempts yet")
    expect(page.get_by_text("Still waiting for the service")).to_be_hidden()
    assert console.title.inner_text() == "Attempts"


def test_no_view_is_wider_than_a_phone(console, page, site, server):
    login, name = server.collection(TYPING, "W" * 64), "W" * 255
    add_attempt(site, add_user(site, login, name), time.time(), "reject", "mismatch", 1, reference=name)
    page.set_viewport_size({"width": 340, "height": 700})
    views = {"overview": "Scores", "users": "Search", "trial": "Logins", "attempts": "Filter", "user": "Profiles"}
    for view, text in views.items():
        console.visit(login.name, view, id=name)
        console.shows(text)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, view
