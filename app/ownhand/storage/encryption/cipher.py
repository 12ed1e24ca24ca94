"""Master keys, and the cipher that seals one user's values.

A sealed value is a format byte, the id of its master key, a nonce, and the AES-256-GCM ciphertext and tag.
Each user's key is derived from the master key, and the value's label is its associated data.
"""

import base64
import os
from typing import NamedTuple, Self

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.hmac import HMAC

from ownhand.errors import OwnhandError
from ownhand.storage.errors import Damaged, UnknownKey

KEY_BYTES = 32
FORMAT = b"\x01"
KEY_ID_BYTES = 8
HEADER_BYTES = len(FORMAT) + KEY_ID_BYTES
_NONCE_END = HEADER_BYTES + 12


class Owner(NamedTuple):
    """The user that a sealed value is bound to."""

    collection_id: int
    id: int
    name: str


class KeyRing:
    """The master keys. The first encrypts, and any decrypts."""

    def __init__(self, keys: list[bytes]) -> None:
        macs = [HMAC(key, SHA256()) for key in keys]
        self.keys = {_derive(mac, "key id")[:KEY_ID_BYTES]: mac for mac in macs}
        self.writing_id = next(iter(self.keys))

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            keys = [
                base64.b64decode(part.strip().rstrip("=") + "=", altchars="-_", validate=True)
                for part in text.split(",")
            ]
        except ValueError:
            keys = []
        if not keys or any(len(key) != KEY_BYTES for key in keys):
            raise OwnhandError(
                f"Master keys must be {KEY_BYTES} bytes each in URL-safe base64, separated by commas. "
                "`ownhand keys master` makes one."
            )
        return cls(keys)

    def cipher(self, owner: Owner) -> "Cipher":
        return Cipher(self, f"user/{owner.collection_id}/{owner.id}/{owner.name}")

    def service_cipher(self) -> "Cipher":
        """Give the cipher for values that belong to no one user."""
        return Cipher(self, "service")


class Cipher:
    """Seals and opens the values of one context, such as a user."""

    def __init__(self, ring: KeyRing, context: str) -> None:
        self.ring = ring
        self._context = context
        self._keys: dict[bytes, AESGCM] = {}

    def seal(self, label: str, plain: bytes) -> bytes:
        key_id, nonce = self.ring.writing_id, os.urandom(_NONCE_END - HEADER_BYTES)
        return FORMAT + key_id + nonce + self._key(key_id).encrypt(nonce, plain, label.encode())

    def open(self, label: str, sealed: bytes) -> bytes:
        try:
            if sealed.startswith(FORMAT) and len(sealed) > _NONCE_END:
                key = self._key(sealed[len(FORMAT) : HEADER_BYTES])
                return key.decrypt(sealed[HEADER_BYTES:_NONCE_END], memoryview(sealed)[_NONCE_END:], label.encode())
        except (InvalidTag, ValueError):
            pass
        raise Damaged(f"The stored {label.partition('/')[0]} is damaged or misplaced.")

    def _key(self, key_id: bytes) -> AESGCM:
        if key_id not in self._keys:
            if key_id not in self.ring.keys:
                raise UnknownKey("A stored value needs a master key that this process wasn't given.")
            self._keys[key_id] = AESGCM(_derive(self.ring.keys[key_id], self._context))
        return self._keys[key_id]


def _derive(keyed: HMAC, context: str) -> bytes:
    mac = keyed.copy()  # quicker than setting one up anew
    mac.update(context.encode())
    return mac.finalize()


def new_master_key() -> str:
    return base64.urlsafe_b64encode(os.urandom(KEY_BYTES)).decode()
