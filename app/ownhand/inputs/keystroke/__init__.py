"""Typing of a fixed text."""

from ownhand.inputs.keystroke.kind import KeystrokeInput

__all__ = ["KeystrokeInput"]
