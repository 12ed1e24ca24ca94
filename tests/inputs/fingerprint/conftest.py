import pytest

from ownhand.inputs.fingerprint import FingerprintInput


@pytest.fixture(scope="session")
def kind():
    return FingerprintInput()
