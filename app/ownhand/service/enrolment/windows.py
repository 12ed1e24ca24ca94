"""A profile's window of observations, and the sealed parts that follow from it."""

from collections.abc import Mapping

from ownhand.inputs.base import Input
from ownhand.matching.replay import pack_traces
from ownhand.matching.window import Window, pack_observations
from ownhand.storage.encryption import labels
from ownhand.storage.encryption.cipher import Cipher
from ownhand.storage.rows.tables import PartName


def open_window(cipher: Cipher, profile: str, sealed: bytes | None) -> Window:
    return Window.from_bytes(cipher.open(labels.of_part("window", profile), sealed or b""))


def window_parts(cipher: Cipher, profile: str, inputs: Mapping[str, Input], window: Window) -> dict[PartName, bytes]:
    plain: dict[PartName, bytes] = {
        "window": window.to_bytes(),
        "traces": pack_traces(inputs, window.observations),
        "excerpt": pack_observations(window.excerpt(inputs)),
    }
    return {part: cipher.seal(labels.of_part(part, profile), value) for part, value in plain.items()}
