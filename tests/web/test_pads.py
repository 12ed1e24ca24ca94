"""The PIN pad and the signature pad, in Chromium, under real touch events."""

from contextlib import closing

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import expect

from tests.support.browsers import open_with_modules
from tests.support.browsers.keys import Keyboard
from tests.support.browsers.touch import PHONE, TABLET, Finger, Pen, phone_pins, svc_signatures
from tests.support.manual import blocks
from tests.support.server import Site
from tests.support.signatures import SIGNATURE, Signer
from tests.support.typists import Typist

PIN = "914193"  # as in the phone-pad set
TAPS = [{"down": 300 * at, "up": 300 * at + 70, "x": 9 * at - 20, "y": 10 - 5 * at} for at in range(8)]
DOT = [[{"x": 0, "y": 0, "t": 0}]]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The pads see only the API, so one kind of database is enough."""
    with closing(Site(tmp_path_factory.mktemp("pads"))) as site:
        yield site.serve()


class Screen:
    def __init__(self, context, pad, width=None):
        self.page = page = context.new_page()
        open_with_modules(page, '<form id="box" onsubmit="window.submitted = true"></form>')
        page.evaluate(f"box.style.width = '{width}px'")
        made = f"module.{pad}Pad(box, {{onComplete: (...given) => completed.push(given)}})"
        page.evaluate(f"import('/{pad}-pad.js').then(module => {{ window.completed = []; window.pad = {made} }})")
        self.finger, self.paper = Finger(page), page.locator(".ownhand-signature-pad svg")

    def take(self):
        return self.page.evaluate("() => { const sample = pad.sample(); pad.reset(); return sample }")

    def tap(self, keys, events):
        self.page.bring_to_front()
        self.finger.tap(self.page, keys, events)
        return self.take()

    def draw(self, strokes):
        self.finger.draw(self.paper, strokes)
        return self.take()


@pytest.fixture
def phone(browser):
    with browser.new_context(**PHONE) as context:
        yield context


@pytest.fixture
def tablet(browser):
    with browser.new_context(**TABLET) as context:
        yield context


def table(events):
    return np.array([[event[name] for name in ("down", "up", "x", "y")] for event in events])


def test_a_real_persons_pin_is_enrolled_on_a_phone_and_judged_on_any_screen(server, phone, tablet, data_dir):
    login, own = server.collection({"pin": {"kind": "keystroke"}}, lockout=None), phone_pins(data_dir, 0)
    small, others = Screen(phone, "pin"), [Screen(tablet, "pin"), Screen(phone, "pin", width=251)]
    login.enrol("ada", [{"pin": small.tap(PIN, events)} for events in own[:10]])

    def accepts(events, screen):
        sample = screen.tap(PIN, events)
        assert {name for event in sample for name in event} == {"down", "up", "x", "y"}
        assert_allclose(table(sample), table(events), atol=1.01)
        return login.verify("ada", {"pin": sample})["decision"] == "accept"

    assert sum(map(accepts, own[10:16], others * 3)) >= 3
    assert not any(map(accepts, [phone_pins(data_dir, person)[10] for person in range(1, 5)], others * 2))


def test_the_site_gets_the_pin_once_and_the_sample_is_the_same_for_any_keys(phone):
    screen, thumbs = Screen(phone, "pin", width=277), [tap | {"up": tap["up"] + 300} for tap in TAPS[:6]]
    samples = [screen.tap(pin, thumbs) for pin in ("123456", "098765")]
    assert_allclose(*map(table, samples), atol=1.2)
    assert screen.page.evaluate("completed") == [["123456", samples[0]], ["098765", samples[1]]]
    assert not screen.page.evaluate("window.submitted")


def test_a_deleted_digit_leaves_no_tap_and_marks_the_gap(phone):
    screen = Screen(phone, "pin")
    sample = screen.tap(["1", "2", "9", "Delete", "3", "4", "5", "6"], TAPS)
    assert screen.page.evaluate("completed[0][0]") == "123456"
    assert_allclose(table(sample), table(TAPS[:2] + TAPS[4:]), atol=1.01)
    assert [at for at, event in enumerate(sample) if event.get("edited")] == [2]


def test_the_pin_pad_works_by_keyboard_and_for_a_screen_reader(tablet):
    screen = Screen(tablet, "pin")
    page = screen.page
    page.keyboard.press("Tab")
    expect(page.get_by_role("group", name="PIN pad")).to_be_focused()
    Keyboard(page).play(Typist(1).type("27x41"))
    for key in ("Backspace", "Tab", "Tab", "Enter", "Space"):
        page.keyboard.press(key)
    expect(page.get_by_role("status")).to_have_text("5 of 6 digits")
    page.get_by_role("button", name="0", exact=True).evaluate("button => button.click()")
    ((pin, events),) = page.evaluate("completed")
    assert pin == "274220"
    assert [sorted(event.keys() - {"edited"}) for event in events] == [["down", "up"]] * 3 + [["down"]] * 3


def test_a_real_signature_is_enrolled_on_a_phone_and_judged_on_a_tablet(server, phone, tablet, data_dir):
    signing, own = server.collection(SIGNATURE), svc_signatures(data_dir, 0)
    small, large = Screen(phone, "signature"), Screen(tablet, "signature")
    signing.enrol("ada", [{"signature": small.draw(strokes)} for strokes in own[:5]])
    tries = [own[5], own[6], svc_signatures(data_dir, 1)[0], own[0], DOT]
    reasons = [signing.verify("ada", {"signature": large.draw(strokes)})["reason"] for strokes in tries]
    assert reasons == [None, None, "mismatch", "replay", "too_short"]


def test_only_a_pen_gives_pressure_and_a_resting_hand_draws_nothing(tablet):
    screen, strokes = Screen(tablet, "signature"), Signer(1).sign(0, hertz=10, pressure=True)
    assert {name for stroke in screen.draw(strokes) for point in stroke for name in point} == {"x", "y", "t"}
    screen.finger.draw(screen.paper, DOT)
    Pen(screen.page).draw(screen.paper, strokes)
    screen.finger.draw(screen.paper, DOT)
    drawn, given = ([[p["t"], p["pressure"]] for stroke in one for p in stroke] for one in (screen.take(), strokes))
    assert_allclose(drawn, given, atol=0.21, rtol=0)
    assert_allclose(np.array(drawn)[:, 1], np.array(given)[:, 1], atol=0.002)


def test_clear_and_a_cancelled_touch_leave_nothing(phone):
    screen = Screen(phone, "signature")
    screen.finger.draw(screen.paper, DOT)
    expect(screen.paper.locator("polyline")).to_have_count(1)
    screen.page.get_by_role("button", name="Clear").click()
    screen.finger.send("Start", 0, 100, 100)
    screen.finger.send("Cancel", 50, 100, 100)
    expect(screen.paper.locator("polyline")).to_have_count(0)
    assert screen.take() == []


def test_coalesced_points_are_kept_and_a_long_scribble_stays_within_the_limits(phone):
    """The events are made in the page, since a browser can't be made to coalesce a given number."""
    screen = Screen(phone, "signature")
    scribble = """(paper, strokes) => {
      const event = (type, at, more) => new PointerEvent(type, {pointerId: 1, clientX: at, clientY: 50, ...more});
      for (let stroke = 0; stroke < strokes; stroke++) {
        const coalescedEvents = Array.from({length: 59}, (_, at) => event("pointermove", at + 21));
        paper.dispatchEvent(event("pointerdown", 20));
        paper.dispatchEvent(event("pointermove", 79, {coalescedEvents}));
        paper.dispatchEvent(event("pointerup", 79));
      }
    }"""
    screen.paper.evaluate(scribble, 2)
    assert list(map(len, screen.take())) == [60, 60]
    screen.paper.evaluate(scribble, 130)
    sample = screen.take()
    assert len(sample) == 100 and 2000 < sum(map(len, sample)) <= 4000


def test_the_manuals_code_sends_both_samples(phone):
    page, (pin_code, signature_code) = phone.new_page(), blocks("docs/guides/phones.md", "js")
    open_with_modules(page, '<div id="pin"></div><form id="approve"><div id="signature"></div></form>')
    page.add_script_tag(content=pin_code + signature_code, type="module")
    with page.expect_request("**/unlock") as request:
        Finger(page).tap(page, PIN, TAPS[:6])
    assert (request.value.post_data_json["pin"], len(request.value.post_data_json["taps"])) == (PIN, 6)
    Finger(page).draw(page.locator("#signature svg"), DOT)
    assert page.evaluate("JSON.parse(new FormData(approve).get('signature')).length") == 1
