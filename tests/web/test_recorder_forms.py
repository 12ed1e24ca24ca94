"""The recorder on a whole form, and handing over text as it is typed."""

import json
import string

import pytest
from numpy.testing import assert_allclose

from ownhand.inputs.free_text import FreeTextInput, keyboard
from ownhand.inputs.keystroke import KeystrokeInput
from tests.support.browsers import open_with_modules
from tests.support.browsers.keys import Keyboard
from tests.support.manual import blocks
from tests.support.typists import Typist

OWN = KeystrokeInput()
TEXT = "We met by the old mill, then swam across the wide river; nobody saw us. It was cold and dark."
LOGIN = """<form id="login"><input name="username"><input name="password" type="password">
<input name="token" type="hidden"><input name="stay" type="checkbox"><input id="unnamed"></form>"""
EXAM = """<div id="exam"><textarea id="answer"></textarea><p id="editor" contenteditable></p>
<input id="secret" type="password"><input id="code" autocomplete="one-time-code">
<input id="card" autocomplete="billing cc-number"></div><input id="outside">"""


def start(page, html, call):
    open_with_modules(page, html)
    page.evaluate(f"import('/recorder.js').then(module => {{ window.got = []; window.made = module.{call} }})")


def type_into(page, selector, text):
    typing = Typist(1).type(text)
    page.focus(selector)
    Keyboard(page).play(typing)
    return typing


def sent(page):
    return json.loads(page.evaluate("new FormData(login).get('typing')"))


def test_a_form_gives_the_times_of_each_typed_field_and_nothing_for_a_filled_one(page):
    start(page, LOGIN, "recordForm(login)")
    typed = {name: type_into(page, f"[name={name}]", f"my {name}") for name in ("username", "password")}
    sample = sent(page)
    assert sample.keys() == typed.keys()
    for name, events in sample.items():
        assert {field for event in events for field in event} == {"down", "up"}
        assert_allclose(OWN.extract(events), OWN.extract(typed[name]), atol=0.5)
    page.fill("[name=username]", "somebody@example.org")
    assert sent(page) == sample | {"username": []}
    page.evaluate("made.stop()")
    assert page.evaluate("new FormData(login).has('typing')") is False


def test_a_field_that_joins_the_form_later_is_recorded(page):
    start(page, '<form id="login"><input name="username"></form>', "recordForm(login)")
    page.evaluate("login.append(Object.assign(document.createElement('input'), {name: 'pin', type: 'password'}))")
    type_into(page, "[name=pin]", "284917")
    assert {name: len(events) for name, events in sent(page).items()} == {"username": 0, "pin": 6}


@pytest.mark.parametrize("letters", [False, True])
def test_watching_hands_over_each_press_once_and_letters_only_if_asked(page, letters):
    start(page, EXAM, f"watch(exam, events => got.push(events), {{keys: 40, letters: {json.dumps(letters)}}})")
    typing = type_into(page, "#answer", TEXT)
    assert page.evaluate("got.map(events => events.length)") == [40, 40]
    page.evaluate("made.flush(); made.flush()")
    first, second, rest = page.evaluate("got")
    assert {name for event in first for name in event} == {"key" if letters else "zone", "down", "up"}
    assert len(rest) == len(TEXT) - 80
    assert_allclose(FreeTextInput().extract(second), FreeTextInput().extract(typing[40:80]), rtol=0.05, atol=1)


def test_watching_leaves_out_passwords_repeats_and_the_rest_of_the_page(page):
    start(page, EXAM, "watch(exam, events => got.push(events), {keys: 12})")
    page.evaluate("secret.type = 'text'")
    for selector in ("#secret", "#code", "#card", "#outside"):
        type_into(page, selector, "correct horse battery")
    page.focus("#editor")
    Keyboard(page).play([{"key": "p", "down": 30 * at, "repeat": True} for at in range(20)])
    type_into(page, "#editor", "qazqazqazqaz")
    assert page.evaluate("got.map(events => events.map(event => event.zone))") == [["left1"] * 12]


def test_watching_gives_away_no_number_and_nothing_of_the_pin_pad(page):
    start(page, EXAM, "watch(document, events => got.push(events), {keys: 12})")
    page.evaluate("async () => void (await import('/pin-pad.js')).pinPad(exam, {length: 6})")
    page.get_by_role("button", name="5").focus()
    page.keyboard.type("739105")
    type_into(page, "#answer", "1234567890qa")
    assert page.evaluate("got.map(events => events.map(event => event.zone))") == [["other"] * 10 + ["left1"] * 2]


def test_the_manuals_code_watches(page):
    open_with_modules(page, EXAM)
    page.add_script_tag(content=f"{blocks('docs/reference/typing.md', 'js')[1]} window.ready = true;", type="module")
    page.wait_for_function("window.ready")
    with page.expect_request("**/typing") as request:
        type_into(page, "#answer", TEXT[:55])
    assert len(request.value.post_data_json) == 50


def test_zones_are_the_services(page):
    named = ["", "Shift", "Backspace", "Process", "Enter", "F5", "Fn", "Dead", "Unidentified", "constructor", "Tab"]
    ligatures = ["لا", "ch", "Ch", "CH", "e\u0301", "क्ष", "😀", "👩‍👩‍👧", "😀😀😀", "ǅ"]
    keys = [*named, *ligatures, *string.printable, *map(chr, [*range(0xA0, 0x700), *range(0x3040, 0x3100), 0xAC00])]
    open_with_modules(page, "")
    zones = page.evaluate("async keys => keys.map((await import('/recorder.js')).zoneOf)", keys)
    assert dict(zip(keys, zones, strict=True)) == {key: keyboard.ZONE_NAMES[keyboard.zone_of(key)] for key in keys}
