"""Typing of any text."""

from ownhand.inputs.free_text.kind import FreeTextInput

__all__ = ["FreeTextInput"]
