"""Where the service is, and how long to wait for it."""

import os

import httpx
import tenacity

from .errors import BadSetting

DEFAULT_URL = "http://127.0.0.1:8000"
TIMEOUT = 10.0  # seconds; a login waits this long for each try
SLOW_TIMEOUT = 150.0  # the service itself gives up on a training after 120
RETRIES = 2
LAST_TRY_SECONDS = 240  # after the first; the service remembers an Idempotency-Key for 300


class Settings:
    """No error here quotes a value, since a key may have been put in the wrong place."""

    def __init__(self, url: str | None, key: str | None, timeout: float, slow_timeout: float, retries: int) -> None:
        self.url = _checked_url(_or_environment(url, "OWNHAND_URL", DEFAULT_URL))
        # The repr of `Headers` hides this one.
        self.headers = httpx.Headers({"Authorization": f"Bearer {_checked_key(_or_environment(key, 'OWNHAND_KEY'))}"})
        if not (timeout > 0 and slow_timeout > 0 and retries >= 0):
            raise BadSetting("Timeouts must be positive, and retries can't be negative.")
        self.timeout = httpx.Timeout(timeout)
        self.slow_timeout = httpx.Timeout(timeout, read=slow_timeout, write=slow_timeout, pool=slow_timeout)
        self.last_try = tenacity.stop_after_attempt(retries + 1) | tenacity.stop_before_delay(LAST_TRY_SECONDS)

    @property
    def is_remote(self) -> bool:
        """A proxy named in the environment can't reach this machine's own service, and needn't see its key."""
        return httpx.URL(self.url).host not in ("localhost", "127.0.0.1", "::1")


def _or_environment(given: str | None, variable: str, default: str = "") -> str:
    """An empty argument is a mistake, and must not fall back to what may be another service or a stronger key."""
    return (os.environ.get(variable) or default if given is None else given).strip()


def _checked_url(text: str) -> str:
    try:
        url = httpx.URL(text)
        sound = url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16
    except (httpx.InvalidURL, ValueError):
        sound = False
    if not sound or url.userinfo or "?" in text or "#" in text:
        raise BadSetting(f"The service's URL must look like {DEFAULT_URL}, with no password or query.")
    return str(url).rstrip("/")


def _checked_key(key: str) -> str:
    if not key:
        raise BadSetting("There is no API key. Pass one, or set OWNHAND_KEY.")
    if not (key.isascii() and key.isprintable()):
        raise BadSetting("The API key holds a character that no key has. Copy it again.")
    return key
