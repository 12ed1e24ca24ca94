"""Real touch and pen events in Chromium, at exact times, and real people's taps and signatures to replay."""

import time
from functools import cache

import numpy as np

from ownhand.datafiles.reading import read_dataset

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
TABLET = PHONE | {"viewport": {"width": 1024, "height": 768}}
KEY_PIXELS = 360  # the phone-pad set doesn't give its keys' width, so it is taken as a third of 1,080


@cache
def _people(path):
    return list(read_dataset(path).people.values())


def _values(path, person):
    return [value for entry in _people(path)[person][:20] for value in entry.sample.values()]


def phone_pins(data_dir, person):
    """Give the first six taps of 20 entries by one of 51 real people, as the PIN pad would report them."""

    def tap(event):
        offsets = {axis: int(np.clip(round(100 * event[axis] / KEY_PIXELS), -40, 40)) for axis in "xy"}
        return {"down": event["down"], "up": event["up"], **offsets}

    return [list(map(tap, events[:6])) for events in _values(data_dir / "keystroke" / "phone-pad.csv.gz", person)]


def svc_signatures(data_dir, person):
    """Give 20 signatures by one of 40 real writers."""
    return _values(data_dir / "signature" / "svc2004.csv.gz", person)


class Finger:
    """Sends events with timestamps of their own, so a busy machine changes nothing."""

    def __init__(self, page):
        self.session = page.context.new_cdp_session(page)
        self.start = time.time()

    def draw(self, paper, strokes):
        """Draw a signature, scaled to fill most of the element `paper`."""
        paper.scroll_into_view_if_needed()
        box = paper.bounding_box()
        places = np.array([(point["x"], point["y"]) for stroke in strokes for point in stroke])
        middle, extent = (places.min(0) + places.max(0)) / 2, np.maximum(np.ptp(places, axis=0), 1)
        size = np.array([box["width"], box["height"]])
        scale, centre = 0.8 * (size / extent).min(), [box["x"], box["y"]] + size / 2
        origin = strokes[0][0]["t"]
        for stroke in strokes:
            for phase, point in [("Start", stroke[0]), *(("Move", point) for point in stroke[1:]), ("End", stroke[-1])]:
                x, y = centre + scale * ([point["x"], point["y"]] - middle)
                self.send(phase, point["t"] - origin, x, y, point.get("pressure", 0.5))
        self.start += (strokes[-1][-1]["t"] - origin) / 1000 + 1

    def tap(self, page, keys, events):
        """Tap the PIN pad's keys of these names. Offsets are in hundredths of a key's width. Taps may overlap."""
        boxes = {key: page.get_by_role("button", name=key, exact=True).bounding_box() for key in set(keys)}
        moments = [(event[end], at, end) for at, event in enumerate(events) for end in ("down", "up")]
        for moment, at, end in sorted(moments):
            box, event = boxes[keys[at]], events[at]
            x = box["x"] + box["width"] * (0.5 + event["x"] / 100)
            y = box["y"] + box["height"] / 2 + box["width"] * event["y"] / 100
            self.send("Start" if end == "down" else "End", moment, x, y, finger=at)
        self.start += max(moments)[0] / 1000 + 1

    def send(self, phase, at, x, y, pressure=0.5, finger=0):
        points = [{"x": x, "y": y, "force": pressure, "id": finger}]
        event = {"type": f"touch{phase}", "touchPoints": [] if phase == "Cancel" else points}
        self.session.send("Input.dispatchTouchEvent", event | {"timestamp": self.start + at / 1000})


class Pen(Finger):
    def send(self, phase, at, x, y, pressure=0.5):
        event = {"type": {"Start": "mousePressed", "Move": "mouseMoved", "End": "mouseReleased"}[phase], "x": x, "y": y}
        event |= {"pointerType": "pen", "button": "left", "buttons": int(phase != "End"), "force": pressure}
        self.session.send("Input.dispatchMouseEvent", event | {"timestamp": self.start + at / 1000})
