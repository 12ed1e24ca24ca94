"""Real key events in Chromium, at exact times."""

import time

# What Chromium needs, beside a key's name, to carry out its action.
_KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39}
_MODIFIERS = {"Control": 2, "Shift": 8}


class Keyboard:
    """Sends events with timestamps of their own, so nothing waits, and a busy machine changes nothing."""

    def __init__(self, page):
        self.session = page.context.new_cdp_session(page)
        self.start = time.time()

    def play(self, events):
        """Press and release keys in the focused field, as a sample describes them.

        An event may also give `code`, `text` (empty to type nothing) and `repeat`.
        """
        moments = [(event[end], end, event) for event in events for end in ("down", "up") if end in event]
        modifiers = 0
        for at, end, event in sorted(moments, key=lambda moment: moment[0]):
            bit = _MODIFIERS.get(event["key"], 0)
            modifiers = modifiers | bit if end == "down" else modifiers & ~bit
            self._send(event, end, at, modifiers)
        self.start += max(at for at, _, _ in moments) / 1000 + 1

    def _send(self, event, end, at, modifiers):
        key = event["key"]
        text = event.get("text", key if len(key) == 1 else "\r" * (key == "Enter"))
        is_letter = len(key) == 1 and key.isascii() and key.isalpha()
        self.session.send(
            "Input.dispatchKeyEvent",
            {
                "type": "keyDown" if end == "down" else "keyUp",
                "timestamp": self.start + at / 1000,
                "key": key,
                "code": event.get("code", f"Key{key.upper()}" if is_letter else ""),
                "windowsVirtualKeyCode": ord(key.upper()) if is_letter else _KEY_CODES.get(key, 0),
                "text": text if end == "down" and not modifiers & _MODIFIERS["Control"] else "",
                "modifiers": modifiers,
                "autoRepeat": event.get("repeat", False),
            },
        )
