import os

import pytest


def need(found, what):
    """Skip a test that lacks something on this machine. In CI nothing may skip."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Needs {what}.")
