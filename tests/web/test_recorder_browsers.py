"""The recorder in Chromium and in Firefox, in plain fields and in React's."""

import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from ownhand.web.pages import STATIC
from tests.support.browsers.prefix import serving
from tests.support.needs import need

REACT = [Path(f"/usr/share/nodejs/{name}/umd/{name}.production.min.js") for name in ("react", "react-dom")]

# `seen` holds the page's own record of each key's times, to compare the recorder's with.
PAGE = """<!doctype html><meta charset="utf-8"><div id="root"></div>
<script src="react.production.min.js"></script><script src="react-dom.production.min.js"></script>
<script type="module">
  import { record } from "./recorder.js";
  window.seen = [];
  addEventListener("keydown", ({ key, code, timeStamp }) => seen.push({ key, code, down: timeStamp }), true);
  addEventListener("keyup", ({ code, timeStamp }) => (seen.findLast((one) => one.code === code).up = timeStamp), true);
  window.start = (mode, format) => {
    function Field() {
      const [value, setValue] = React.useState("");
      const controlled = format && { value, onChange: (event) => setValue(format(event.target.value)) };
      return React.createElement("input", { id: "field", ...controlled });
    }
    ReactDOM.flushSync(() => ReactDOM.createRoot(root).render(React.createElement(Field)));
    window.recorder = record(field, { mode });
    field.focus();
  };
</script>"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    need(all(script.exists() for script in REACT), "Debian's node-react and node-react-dom")
    folder = tmp_path_factory.mktemp("pages")
    (folder / "index.html").write_text(PAGE)
    for script in [*REACT, STATIC / "recorder.js"]:
        shutil.copy(script, folder)
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))) as server:
        yield f"http://127.0.0.1:{server.server_port}/"


@pytest.fixture
def start(tab, url):
    def open_field(mode, format_="null"):
        tab.open(url)
        tab.evaluate(f"start({mode!r}, {format_})")

    return open_field


def assert_times(tab, sample, keys):
    """Check that the events have the times of the latest presses of these keys, which all differ."""
    seen = {event["key"]: event for event in tab.evaluate("seen")}
    origin = seen[keys[0]]["down"] - sample[0]["down"]
    expected = [seen[key][end] - origin for key in keys for end in ("down", "up")]
    assert [event.get(end) for event in sample for end in ("down", "up")] == pytest.approx(expected, abs=0.11)


def edited(sample):
    return [at for at, event in enumerate(sample) if event.get("edited")]


def test_edits_are_followed(tab, start):
    start("secret")
    tab.type([*"xy", "Control+a", "Shift+A", *"bz", "Backspace", *"de", "ArrowLeft", "ArrowLeft", "c", "End", "f"])
    sample = tab.evaluate("recorder.sample()")
    assert_times(tab, sample, "Abcdef")
    assert edited(sample) == [2, 3, 5]
    assert not any("key" in event for event in sample)


def test_an_accented_letter_has_the_times_of_its_last_key(tab, start):
    start("phrase")
    tab.type("ab")
    tab.compose_accent()
    tab.wait("field.value === 'abé'")  # the composition reaches the page after the call has returned
    tab.type("cd")
    assert tab.evaluate("field.value") == "abécd"
    sample = tab.evaluate("recorder.sample()")
    assert "".join(event["key"] for event in sample) == "abécd"
    assert_times(tab, sample, ["a", "b", "Process", "c", "d"])
    assert edited(sample) == []


def test_a_paste_has_no_times(tab, start):
    start("secret")
    tab.type([*"abcd", "Control+a", "Control+x", "Control+v"])
    assert [event.keys() - {"edited"} for event in tab.evaluate("recorder.sample()")] == [{"down"}] * 4


@pytest.mark.parametrize("mode", ["secret", "phrase", "free_text"])
def test_a_react_field_that_upper_cases_keeps_every_timing(tab, start, mode):
    start(mode, "(text) => text.toUpperCase()")
    tab.type("ab1cd")
    sample = tab.evaluate("recorder.sample()")
    assert tab.evaluate("field.value") == "AB1CD"
    assert_times(tab, sample, "ab1cd")
    assert edited(sample) == []


def test_a_react_field_that_adds_and_drops_characters_keeps_the_typed_ones(tab, start):
    start("phrase", r"(text) => text.replace(/\D/g, '').replace(/^(...)(.+)/, '($1) $2')")
    tab.type("1234x56")
    sample = tab.evaluate("recorder.sample()")
    assert "".join(event["key"] for event in sample) == "(123) 456"
    assert_times(tab, [event for event in sample if "up" in event], "123456")


def test_a_field_that_cancels_each_key_and_writes_it_itself_keeps_every_timing(tab, start):
    start("secret")
    tab.evaluate(
        "field.addEventListener('beforeinput', (e) => { e.preventDefault(); field.value += e.data.toUpperCase() })"
    )
    tab.type("abcd")
    sample = tab.evaluate("recorder.sample()")
    assert_times(tab, sample, "abcd")
    assert edited(sample) == []


def test_other_text_written_over_a_typing_takes_none_of_its_timings(tab, start):
    start("secret")
    tab.type("abcd")
    tab.evaluate("field.value = 'wxyz'")
    assert not any("up" in event for event in tab.evaluate("recorder.sample()"))


def test_free_text_gives_each_press_once(tab, start):
    start("free_text")
    for keys in ("abc", "def"):
        tab.type(keys)
        assert_times(tab, tab.evaluate("recorder.sample()"), keys)
    assert tab.evaluate("recorder.sample()") == []


@pytest.mark.parametrize("emptying", [["Backspace"] * 3, ["Control+a", "Backspace"], ["Control+a"]], ids=" ".join)
def test_emptying_the_field_by_hand_starts_a_new_sample(tab, start, emptying):
    start("free_text")
    tab.type([*"xyz", *emptying, *"bcd"])
    assert_times(tab, tab.evaluate("recorder.sample()"), "bcd")
