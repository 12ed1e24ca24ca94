"""The recorder, in Chromium, under real key events."""

from importlib.resources import files

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pydantic import TypeAdapter

from benchmarks import typing_alterations as alter
from ownhand.inputs.free_text import FreeTextInput
from ownhand.inputs.keystroke import KeystrokeInput
from tests.support.browsers.keys import Keyboard
from tests.support.manual import blocks
from tests.support.typists import CMU_PHRASE, Typist, cmu_typings

OWN = KeystrokeInput()
TEXT = "Hello moon"
SENTENCE = "The ferry leaves at noon, so bring a coat."
CLOCK_MS = 0.45  # Chromium blurs each time by up to 0.1 ms, and both ends round to 0.1.

PAGE = """<meta charset="utf-8"><form><input id="before">{field}<button>Send</button></form>
<script type="module">
  import {{ record }} from "/recorder.js";
  window.recorder = record(field, {options});
  document.forms[0].onsubmit = (event) => {{ event.preventDefault(); window.sent = recorder.sample(); }};
</script>"""


class Form:
    def __init__(self, page, field='<input id="field" type="password">', mode=None):
        script = files("ownhand") / "web/static/recorder.js"
        html = PAGE.format(field=field, options={"mode": mode} if mode else {})
        page.route(
            "**/recorder.js", lambda route: route.fulfill(body=script.read_text(), content_type="text/javascript")
        )
        page.route("**/form", lambda route: route.fulfill(body=html, content_type="text/html"))
        page.goto("http://localhost/form")
        page.focus("#field")
        self.page, self.keyboard = page, Keyboard(page)
        self.play = self.keyboard.play

    @property
    def text(self):
        return self.page.input_value("#field")

    def sample(self):
        return self.page.evaluate("recorder.sample()")

    def judged(self, kind=OWN):
        return kind.extract(TypeAdapter(kind.value_type()).validate_python(self.sample(), strict=True))


@pytest.fixture
def typing():
    return Typist(1).type(TEXT)


def assert_rhythm(found, typing, *, gaps_lost=(), holds_lost=()):
    expected = OWN.extract(typing)
    expected[list(holds_lost), 0] = expected[list(gaps_lost), 1] = np.nan
    assert_allclose(found, expected, atol=CLOCK_MS)


def test_real_peoples_timings_come_through(page, data_dir):
    kind, form = KeystrokeInput(phrase=CMU_PHRASE), Form(page, '<input id="field">', "phrase")
    for person in (0, 17, 50):
        for events in cmu_typings(data_dir, person, slice(300, 302)):
            page.evaluate("field.value = ''")
            form.play(alter.shift(events, np.random.default_rng(0)))
            expected = kind.extract(events)
            assert_allclose(form.judged(kind), expected, atol=CLOCK_MS)
            assert_allclose(kind.extract(page.evaluate("sent"))[:-2], expected[:-2], atol=CLOCK_MS)
            assert page.evaluate("sent.at(-1)").keys() == {"key", "down"}  # The form went before Enter came up.


@pytest.mark.parametrize(("mode", "visible"), [(None, False), ("phrase", True), ("free_text", True)])
def test_a_password_gives_nothing_but_times(page, typing, mode, visible):
    form = Form(page, mode=mode)
    if visible:
        page.evaluate("field.type = 'text'")
    form.play(typing + alter.retimed(Typist(2).type("\n"), lambda time: time + 5000))
    assert {name for event in form.sample() for name in event} == {"down", "up"}
    assert_rhythm(form.judged(), typing)


def test_a_password_that_starts_visible_is_known_by_its_autocomplete(page, typing):
    form = Form(page, '<input id="field" autocomplete="current-password">', "free_text")
    form.play(typing)
    assert {name for event in form.sample() for name in event} == {"down", "up"}


@pytest.mark.parametrize("type_", ["password", "email"])
@pytest.mark.parametrize("alteration", [alter.shift, alter.overlap, alter.retyped, alter.typo, alter.caps_lock])
def test_it_aligns_as_the_service_does(page, alteration, type_):
    events = alteration(Typist(1).type("qUeen@sea.org"), np.random.default_rng(0))
    form = Form(page, f'<input id="field" type="{type_}">')
    form.play(events)
    assert form.text == "qUeen@sea.org"
    assert_allclose(form.judged(), OWN.extract(events), atol=2 * CLOCK_MS)


def test_tab_in_and_out(page, typing):
    form = Form(page)
    page.focus("#before")
    leave = {"key": "Tab", "down": typing[-1]["down"] + 10, "up": typing[-1]["down"] + 200}
    form.play([{"key": "Tab", "down": -300, "up": 30}, *typing, leave])
    assert_rhythm(form.judged(), typing)


def test_a_letter_put_in_beside_its_twin_takes_the_right_place(page, typing):
    form = Form(page)
    form.play(typing[:2] + typing[3:])
    form.play(alter.inserted(typing[2:3], 0, ["Home", "ArrowRight", "ArrowRight"]))
    assert form.text == TEXT
    assert_rhythm(form.judged(), typing, gaps_lost=[2, 3])


def test_retyping_over_a_mouse_selection_forgets_the_first_try(page, typing):
    form = Form(page)
    form.play(Typist(2).type(TEXT))
    page.click("#field", click_count=3)
    form.play(typing)
    assert_rhythm(form.judged(), typing)


def test_auto_repeat_costs_one_hold_and_one_gap(page, typing):
    form = Form(page)
    leant = typing[4]
    repeat = leant | {"down": leant["down"] + 500, "up": leant["down"] + 520, "repeat": True}
    form.play([*typing[:4], alter.unreleased(leant), repeat])
    form.play(alter.inserted(typing[5:], 0, ["Backspace"]))
    assert form.text == TEXT
    assert_rhythm(form.judged(), typing, holds_lost=[4], gaps_lost=[5])


def test_a_dead_key_and_other_scripts(page):
    typing = Typist(1).type("жé字😀ab")
    form = Form(page)
    form.play(alter.dead_key(typing, None))
    assert form.text == "жé字😀ab"
    assert_rhythm(form.judged(), typing)


def test_a_composition_keeps_the_presses_that_made_it(page):
    typing = Typist(1).type("ab日本cd")
    form = Form(page, '<input id="field">', "phrase")
    start = form.keyboard.start

    def play(events):
        form.keyboard.start = start
        form.play(events)

    play(typing[:2])
    for event, composed in zip(typing[2:4], ["に", "にほ"], strict=True):
        play([event | {"key": "Process", "code": "KeyN"}])
        form.keyboard.session.send(
            "Input.imeSetComposition", {"text": composed, "selectionStart": 2, "selectionEnd": 2}
        )
    page.keyboard.insert_text("日本")
    play(typing[4:])
    assert_rhythm(form.judged(KeystrokeInput(phrase="ab日本cd")), typing)


@pytest.mark.parametrize(
    ("mode", "kind"), [("secret", OWN), ("phrase", KeystrokeInput(phrase=SENTENCE)), ("free_text", FreeTextInput())]
)
@pytest.mark.parametrize("way", ["paste", "autofill", "script", "phone"])
def test_text_that_was_not_typed_has_no_timing(page, mode, kind, way):
    form = Form(page, '<input id="field">', mode)
    if way == "paste":
        page.fill("#before", SENTENCE)
        page.press("#before", "Control+a")
        page.press("#before", "Control+c")
        page.press("#field", "Control+v")
    elif way == "autofill":
        page.evaluate("text => { field.value = text; field.dispatchEvent(new Event('input')) }", SENTENCE)
    elif way == "script":
        page.evaluate("text => { field.value = text }", SENTENCE)
    else:
        form.play([event | {"key": "Unidentified", "text": event["key"]} for event in Typist(1).type(SENTENCE)])
    assert form.text == SENTENCE
    assert form.judged(kind).reason == "no_timing"


def test_free_text_keeps_every_key_in_the_order_typed(page):
    rng = np.random.default_rng(0)
    events = sorted(alter.typo(alter.shift(Typist(1).type(SENTENCE), rng), rng), key=lambda event: event["down"])
    form = Form(page, '<textarea id="field"></textarea>', "free_text")
    form.play(events)
    sample = form.sample()
    assert [event["key"] for event in sample] == [event["key"] for event in events]
    holds = [[event["up"] - event["down"] for event in either] for either in (sample, events)]
    assert_allclose(*holds, atol=CLOCK_MS)


def test_the_manuals_code_records_free_text(page):
    Form(page, '<input id="field"><textarea id="message"></textarea>')
    code = blocks("docs/reference/typing.md", "js")[0]
    page.add_script_tag(content=f"{code} window.first = events; window.sample = recorder.sample;", type="module")
    page.wait_for_function("window.sample")
    page.focus("#message")
    Keyboard(page).play(Typist(1).type(SENTENCE))
    assert page.evaluate("[first, sample().map(event => event.key).join('')]") == [[], SENTENCE]


def test_a_huge_paste_stays_within_the_request_limit(page):
    form = Form(page)
    page.keyboard.insert_text("a" * 5000)
    assert form.judged().reason == "no_timing"


def test_reset_forgets_the_timing_and_stop_ends_it(page, typing):
    form = Form(page)
    form.play(typing)
    page.evaluate("recorder.reset()")
    assert form.judged().reason == "no_timing"
    page.evaluate("field.value = ''; recorder.stop()")
    form.play(typing)
    assert form.judged().reason == "no_timing"
