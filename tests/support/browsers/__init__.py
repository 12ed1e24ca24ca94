"""One small interface to Chromium and Firefox, for the tests that must pass in both.

Playwright drives Chromium. It can't drive a stock Firefox, so that takes Marionette, Mozilla's own protocol.
"""

import shutil
from contextlib import contextmanager, suppress

from marionette_driver.errors import JavascriptException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from playwright.sync_api import Error

from ownhand.web.pages import STATIC
from tests.support.needs import need
from tests.support.server import wait_for

_FIREFOX_KEYS = {
    "ArrowLeft": Keys.ARROW_LEFT,
    "Backspace": Keys.BACK_SPACE,
    "Control": Keys.CONTROL,
    "End": Keys.END,
    "Enter": Keys.RETURN,
    "Shift": Keys.SHIFT,
}
_DOUBLE_CLICK_MS = 150
_FIREFOX_ACCENT = """
const method = Cc["@mozilla.org/text-input-processor;1"].createInstance(Ci.nsITextInputProcessor);
method.beginInputTransactionForTests(window);
method.setPendingCompositionString("´");
method.appendClauseToPendingComposition(1, method.ATTR_RAW_CLAUSE);
method.flushPendingComposition(new KeyboardEvent("", { key: "Dead", code: "Quote" }));
method.commitCompositionWith("é", new KeyboardEvent("", { key: "e", code: "KeyE" }));
"""


def open_with_modules(page, html):
    """Show `html` in Chromium, on a site that has the recorder and the pads, and nothing else."""
    head = '<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    page.route("**/*", lambda route: route.fulfill(body=head + html, content_type="text/html"))
    page.route("**/*.js", lambda route: route.fulfill(path=STATIC / route.request.url.rpartition("/")[2]))
    page.goto("http://localhost/")


class Tab:
    def type(self, keys):
        """Press each key in turn, with uneven pauses. In "Control+a", the first stays down for the second."""
        steps = []
        for at, chord in enumerate(keys):
            held = chord.split("+")
            steps += [("down", key) for key in held] + [("pause", 20 + at * 17 % 41)]
            steps += [("up", key) for key in reversed(held)] + [("pause", at * 29 % 53)]
        self._play(steps)

    def wait(self, expression):
        """Give the expression's first true value, in this page or one that replaces it."""

        def value():
            with suppress(Error, JavascriptException):
                return self.evaluate(f"document.readyState === 'complete' && ({expression})")

        return wait_for(value, what=expression)

    def click(self, selector, times=1):
        box = self.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
        self._click(round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2), times)


class ChromiumTab(Tab):
    def __init__(self, page):
        self.page = page
        self.open, self.back, self.reload, self.evaluate = page.goto, page.go_back, page.reload, page.evaluate

    def compose_accent(self):
        """Type é with a dead key, through an input method."""
        send = self.page.context.new_cdp_session(self.page).send
        for key, code, method, text in [
            ("Dead", "Quote", "imeSetComposition", {"text": "´", "selectionStart": 1, "selectionEnd": 1}),
            ("e", "KeyE", "insertText", {"text": "é"}),
        ]:
            send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Process", "code": code})
            send(f"Input.{method}", text)
            send("Input.dispatchKeyEvent", {"type": "keyUp", "key": key, "code": code})

    def _play(self, steps):
        actions = {"down": self.page.keyboard.down, "up": self.page.keyboard.up, "pause": self.page.wait_for_timeout}
        for action, value in steps:
            actions[action](value)

    def _click(self, x, y, times):
        for at in range(times):
            self.page.wait_for_timeout(_DOUBLE_CLICK_MS * at)
            self.page.mouse.click(x, y)


class FirefoxTab(Tab):
    def __init__(self, driver):
        self.driver = driver
        self.open, self.back, self.reload = driver.navigate, driver.go_back, driver.refresh

    def evaluate(self, expression):
        return self.driver.execute_script(f"return ({expression})", sandbox=None)

    def compose_accent(self):
        with self.driver.using_context("chrome"):
            self.driver.execute_script(_FIREFOX_ACCENT)

    def _play(self, steps):
        keyboard = self.driver.actions.sequence("key", "keyboard")
        actions = {"down": keyboard.key_down, "up": keyboard.key_up, "pause": keyboard.pause}
        for action, value in steps:
            actions[action](_FIREFOX_KEYS.get(value, value))
        keyboard.perform()

    def _click(self, x, y, times):
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"}).pointer_move(x, y)
        for at in range(times):
            mouse.pause(_DOUBLE_CLICK_MS * at).click()
        mouse.perform()


@contextmanager
def started_firefox(folder):
    binary = shutil.which("firefox-esr") or shutil.which("firefox")
    need(binary, "Firefox on PATH")
    # Marionette turns off updates and telemetry. With no name look-ups either, Firefox reaches only the tests' servers.
    prefs = {"network.dns.disabled": True, "network.proxy.type": 0}
    driver = Marionette(
        bin=binary,
        app="fxdesktop",
        app_args=["-remote-allow-system-access"],  # for the input method, which isn't within a page's reach
        port=0,
        headless=True,
        prefs=prefs,
        workspace=str(folder),
        gecko_log=str(folder),
    )
    try:
        driver.start_session()
        yield driver
    finally:
        driver.cleanup()
