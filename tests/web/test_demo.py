import math
import os
import re
import signal
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from ownhand.web.demo.exercises import EXERCISES, PHRASE, PIN, TYPINGS
from ownhand.web.demo.terminal import SimulatedTypist
from tests.support.browsers.keys import Keyboard
from tests.support.browsers.prefix import under_prefix
from tests.support.browsers.touch import PHONE, Finger, phone_pins
from tests.support.server import OWNHAND, Server, ok, wait_for
from tests.support.signatures import Signer
from tests.support.typists import CMU_PHRASE, Typist, cmu_typings, events_of

OWNER, FRIENDS = 2, range(3, 8)  # of the CMU typists


def real_typings(data_dir, person, count):
    """Lay a real person's first typings end to end over the demo's phrase, which nobody in the data typed."""
    rows = -(-len(PHRASE) // (len(CMU_PHRASE) - 1))
    typings = cmu_typings(data_dir, person, slice(rows * count))
    holds = [event["up"] - event["down"] for typing in typings for event in typing[1:]]
    gaps = [typing[at]["down"] - typing[at - 1]["down"] for typing in typings for at in range(1, len(typing))]
    starts = range(0, len(holds), len(holds) // count)
    return [events_of(PHRASE, holds[at : at + len(PHRASE)], gaps[at + 1 : at + len(PHRASE)]) for at in starts]


@contextmanager
def started(folder, *options, **variables):
    """Run the demo with a temporary folder of its own, `folder / "tmp"`."""
    (folder / "tmp").mkdir()
    server = Server(
        [*OWNHAND, "demo", "--port", "0", *options], os.environ | {"TMPDIR": str(folder / "tmp")} | variables, folder
    )
    try:
        server.url = wait_for(lambda: re.search(r"http://\S+", server.output), what="the address")[0]
        server.http = server.client(key=None)
        ok(server.http.get("/progress"))
        yield server
    finally:
        server.kill()


@pytest.fixture(scope="module")
def running_demo(tmp_path_factory):
    with started(tmp_path_factory.mktemp("demo")) as server:
        yield server


@pytest.fixture
def demo(running_demo):
    for exercise in EXERCISES:
        ok(running_demo.http.delete("/progress", params={"exercise": exercise}))
    return running_demo


class Visitor:
    def __init__(self, page, url):
        page.goto(url)
        expect(page.locator("#count")).not_to_be_empty()
        self.page, self.keyboard = page, Keyboard(page)

    def type(self, events):
        """Give the demo's reply to the typing."""
        with self.page.expect_response(re.compile("/learn|/judge|/watch")) as reply:
            self.keyboard.play(events)
        return reply.value.json()

    def sees(self, part, text):
        expect(self.page.locator(f"#{part}")).to_contain_text(text, use_inner_text=True)

    def click(self, name):
        self.page.get_by_role("button", name=name).click()


def rounded_down(score):
    return f"{math.floor(100 * score) / 100:.2f}"


def enrol(demo, typist):
    for _ in range(TYPINGS):
        ok(demo.http.post("/learn", json={"typing": typist.type()}))


def test_a_real_typist_is_accepted_and_their_friend_is_not(demo, page, data_dir):
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    own = real_typings(data_dir, OWNER, TYPINGS + 3)
    visitor = Visitor(page, demo.url)
    for count, typing in enumerate(own[:TYPINGS]):
        visitor.sees("count", f"{count} of {TYPINGS}")
        visitor.type(typing)
    visitor.sees("count", "Enrolled")

    accepted = 0
    for typing in own[TYPINGS:]:
        verdict = visitor.type(typing)["verdict"]
        accepted += verdict["decision"] == "accept"
        visitor.sees("score", rounded_down(verdict["score"]))
        visitor.sees("threshold", f"{verdict['threshold']:.2f}")
        visitor.sees("decision", f"{verdict['decision'].title()}ed")
    assert accepted >= 2
    strays = page.locator("#chart circle.outside").count()

    visitor.click("Let a friend try")
    verdicts = [visitor.type(real_typings(data_dir, friend, 1)[0])["verdict"] for friend in FRIENDS]
    assert sum(verdict["decision"] == "accept" for verdict in verdicts) <= 1
    visitor.sees("history", f"Friend {rounded_down(verdicts[-1]['score'])}")
    expect(page.locator("#learn")).to_be_hidden()
    assert page.locator("#chart circle.outside").count() > strays
    assert page.locator("#chart circle").count() == page.locator("#chart rect").count() == 2 * len(PHRASE) - 1

    visitor.sees("limits", "not a factor by itself")
    assert all(request.url.startswith(demo.url) and "authorization" not in request.headers for request in requests)
    assert not errors


def test_the_chart_is_given_the_timings_that_were_typed(demo, page):
    page.add_init_script("window.setTimeout = () => 0")  # or a busy machine could outlast the wait for the last release
    typing = SimulatedTypist(1).type()
    reply = Visitor(page, demo.url).type(typing)
    holds = [event["up"] - event["down"] for event in typing]
    assert reply["rhythm"]["holds"] == pytest.approx(holds, abs=1)
    assert reply["rhythm"]["gaps"][:2] == [None, pytest.approx(typing[1]["down"] - typing[0]["down"], abs=1)]
    assert reply["band"]["holds"] == [[hold, hold] for hold in reply["rhythm"]["holds"]]


def test_slips_cost_nothing(demo, page):
    visitor, typist = Visitor(page, demo.url), SimulatedTypist(1)
    page.keyboard.type("nobx")
    visitor.sees("hint", "Backspace fixes it")
    expect(page.locator("#phrase .wrong")).to_have_text("o")
    page.keyboard.press("Backspace")
    expect(page.locator("#hint")).to_be_empty()
    page.keyboard.press("Enter")
    visitor.sees("hint", "Keep going")
    assert visitor.type(typist.type()[3:])["learned"] == 1

    page.keyboard.type("Nob")
    visitor.sees("hint", "Small letters")
    page.keyboard.press("Escape")
    typing = typist.type()
    enter = {"key": "Enter", "down": typing[-1]["up"] - 10, "up": typing[-1]["up"] + 70}
    assert visitor.type([*typing, enter])["learned"] == 2

    typing = typist.type()
    del typing[-1]["up"]
    assert visitor.type(typing)["learned"] == 3

    page.keyboard.insert_text(PHRASE)
    visitor.sees("hint", "paste")
    visitor.sees("count", f"3 of {TYPINGS}")
    expect(page.locator("#chart circle")).to_have_count(0)


def test_replays_and_scripts_are_explained(demo, page):
    typist = SimulatedTypist(1)
    enrol(demo, typist)
    visitor, typing = Visitor(page, demo.url), typist.type()
    visitor.type(typing)
    visitor.sees("decision", "Accepted")
    visitor.type(typing)
    visitor.sees("hint", "replay")
    expect(page.locator("#verdict")).to_be_hidden()
    visitor.type(events_of(PHRASE, [80] * len(PHRASE), [150] * (len(PHRASE) - 1)))
    visitor.sees("hint", "script")
    expect(page.locator("#chart circle")).to_have_count(0)


def test_a_rejected_owner_can_teach_it_more_or_start_over(demo, page):
    enrol(demo, SimulatedTypist(1))
    visitor = Visitor(page, demo.url)
    visitor.type(SimulatedTypist(2).type())
    visitor.click("That was me")
    visitor.sees("enrolment-note", f"trained on {TYPINGS + 1} typings")

    visitor.click("Start over")
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#typing")).to_be_focused()
    assert ok(demo.http.get("/progress"))["learned"] == TYPINGS + 1

    visitor.click("Start over")
    visitor.click("Erase my samples")
    visitor.sees("count", f"0 of {TYPINGS}")
    expect(page.locator("#typing")).to_be_focused()
    expect(page.locator("#history li, #chart rect")).to_have_count(0)
    assert visitor.type(SimulatedTypist(3).type())["needed"] == TYPINGS - 1


def test_the_page_says_when_the_demo_has_stopped_and_takes_the_last_verdict_down(demo, page):
    typist = SimulatedTypist(1)
    enrol(demo, typist)
    visitor = Visitor(page, demo.url)
    visitor.type(typist.type())
    visitor.sees("decision", "Accepted")
    page.context.set_offline(True)
    visitor.keyboard.play(typist.type())
    visitor.sees("hint", "still running?")
    expect(page.locator("#verdict")).to_be_hidden()
    expect(page.locator("#chart circle")).to_have_count(0)


def test_a_phone_opens_on_the_pin_pad_which_tells_its_owner_from_a_friend(demo, browser, data_dir):
    own, friends = phone_pins(data_dir, 0), phone_pins(data_dir, 1)
    for events in own[1:TYPINGS]:
        ok(demo.http.post("/learn?exercise=pin", json={"pin": events}))
    with browser.new_context(**PHONE) as context:
        page = context.new_page()
        visitor, finger = Visitor(page, demo.url), Finger(page)
        finger.tap(page, PIN[::-1], own[0])
        visitor.sees("hint", f"That wasn't {PIN}")
        finger.tap(page, PIN, own[0])
        visitor.sees("count", "Enrolled")
        finger.tap(page, PIN, friends[0])
        visitor.sees("decision", "Rejected")
        expect(page.locator("#decision")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_a_signature_is_taught_and_tried(demo, page):
    for sample in Signer(1).samples():
        ok(demo.http.post("/learn?exercise=signature", json=sample))
    visitor, paper = Visitor(page, f"{demo.url}/?try=signature"), page.locator(".ownhand-signature-pad svg")
    paper.click()
    visitor.click("Done")
    visitor.sees("hint", "a dot")
    Finger(page).draw(paper, Signer(1).sign(7, hertz=50))
    visitor.click("Done")
    visitor.sees("decision", "Accepted")


def test_both_pads_work_by_mouse_in_both_browsers(demo, tab):
    tab.open(f"{demo.url}/?try=pin")
    tab.wait("document.querySelector('.ownhand-pin-pad') !== null")
    tab.click(".ownhand-pin-pad", times=2)  # its centre is on the 5
    tab.wait("document.querySelector('.ownhand-pin-pad').shadowRoot.textContent.includes('2 of 6 digits')")
    tab.open(f"{demo.url}/?try=signature")
    tab.wait("document.querySelector('#signed') !== null")
    tab.click(".ownhand-signature-pad")
    tab.click("#signed")
    tab.wait("document.querySelector('#hint').textContent.includes('a dot')")


def test_watching_notices_a_friend_and_sends_no_letters(demo, page):
    owner, friend, text = Typist(1), Typist(2), "the last ferry had gone so we walked back to town."
    for _ in range(TYPINGS):
        ok(demo.http.post("/learn?exercise=watching", json={"watching": owner.type(text)}))
    requests = []
    page.on("request", lambda request: request.post_data and requests.append(request))
    visitor = Visitor(page, f"{demo.url}/?try=watching")
    assert "stranger" not in [visitor.type(owner.type(text))["state"] for _ in range(2)]
    for _ in range(30):  # straight to the page's session, which is quicker than through its keyboard
        ok(demo.http.post(requests[-1].url, json={"watching": friend.type(text)}))
    visitor.type(friend.type(text))
    visitor.sees("state", "Someone else")
    visitor.click("Start a new session")
    assert visitor.type(owner.type(text))["state"] != "stranger"
    assert {name for sent in requests for event in sent.post_data_json["watching"] for name in event} == {
        "zone",
        "down",
        "up",
    }


def test_it_works_under_a_path_prefix(demo, page):
    with under_prefix(demo.url) as proxy:
        assert Visitor(page, f"{proxy.url}/").type(SimulatedTypist(1).type())["learned"] == 1


def test_no_number_of_rejects_locks_the_owner_out(demo):
    owner, friend = SimulatedTypist(1), SimulatedTypist(2)
    enrol(demo, owner)
    replies = [ok(demo.http.post("/judge", json={"typing": one.type()})) for one in [friend] * 12 + [owner]]
    assert [reply["verdict"]["reason"] for reply in replies] == ["mismatch"] * 12 + [None]


@pytest.mark.parametrize("body", ["", "[]", '{"typing": [{"down": NaN}]}', '{"typing": [{"down": 1, "other": 2}]}'])
def test_a_bad_body_is_refused(demo, body):
    reply = demo.http.post("/learn", content=body, headers={"Content-Type": "application/json"})
    assert (reply.status_code, reply.json()["detail"][:4]) == (400, "body")


def test_it_serves_only_its_own_page(demo):
    typing = {"typing": SimulatedTypist(1).type()}
    assert demo.url.startswith("http://127.0.0.1:")
    assert demo.http.get("/progress", headers={"Host": "example.com"}).status_code == 400
    assert demo.http.post("/learn", json=typing, headers={"Content-Type": "text/plain"}).status_code == 400
    assert demo.http.post("/judge", json=typing).status_code == 400


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
def test_it_keeps_to_a_folder_that_it_removes(tmp_path, stop):
    real = tmp_path / "real"
    real.mkdir()
    variables = {
        "OWNHAND_DATA_DIR": str(real),
        "ownhand_database_url": f"sqlite:///{real}/real.db",
        "OWNHAND_MASTER_KEYS": "not a key",
        "PROMETHEUS_MULTIPROC_DIR": str(real),
    }
    with started(tmp_path, **variables) as demo:
        ok(demo.http.post("/learn", json={"typing": SimulatedTypist(1).type()}))
        assert list(tmp_path.glob("tmp/*/ownhand.db"))
        os.killpg(demo.process.pid, stop)
        assert demo.process.wait(60) == 0
        assert demo.log == ""
    assert [*real.iterdir(), *(tmp_path / "tmp").iterdir()] == []


def test_it_also_listens_on_an_address_that_is_given(tmp_path):
    with started(tmp_path, "--host", "127.0.0.2") as demo:
        outward = wait_for(lambda: re.search(r"http://127.0.0.2:\d+", demo.output))[0]
        assert ok(demo.http.get(f"{outward}/progress?exercise=pin"))["text"] == PIN


def test_the_story_runs_in_a_terminal(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run([*OWNHAND, "demo", "--simulate"], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("Simulated typists.")
    turns = re.findall(r"simulated (\w+) +[\d.]+ +[\d.]+ +(\w+)", done.stdout)
    assert set(turns) == {("owner", "accept"), ("friend", "reject")}
    assert not list(tmp_path.iterdir())
