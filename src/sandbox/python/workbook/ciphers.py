"""The part of `cryptography` that the SDK uses. That package has no wheel here, so the runtime does the AES."""

import hmac
import sys
from types import ModuleType

from . import host


class InvalidTag(Exception):
    pass


class SHA256:
    pass


def _hex(*parts: bytes | None) -> list[str]:
    return [(part or b"").hex() for part in parts]


class HKDF:
    def __init__(self, algorithm: SHA256, length: int, salt: bytes | None, info: bytes | None) -> None:
        self._length, self._salt, self._info = length, salt, info

    def derive(self, secret: bytes) -> bytes:
        """RFC 5869."""
        key = hmac.digest(self._salt or b"", secret, "sha256")
        blocks = [b""]
        while sum(map(len, blocks)) < self._length:
            blocks.append(hmac.digest(key, blocks[-1] + (self._info or b"") + bytes([len(blocks)]), "sha256"))
        return b"".join(blocks)[: self._length]


class AESGCM:
    def __init__(self, key: bytes) -> None:
        if len(key) not in (16, 24, 32):
            raise ValueError("AESGCM key must be 128, 192, or 256 bits.")
        self._key = key

    def encrypt(self, nonce: bytes, data: bytes, associated_data: bytes | None) -> bytes:
        return self._apply("encrypt", nonce, data, associated_data)

    def decrypt(self, nonce: bytes, data: bytes, associated_data: bytes | None) -> bytes:
        return self._apply("decrypt", nonce, data, associated_data)

    def _apply(self, direction: str, *parts: bytes | None) -> bytes:
        result = host.ask(direction, _hex(self._key, *parts))
        if result is None:
            raise InvalidTag
        return bytes.fromhex(result)


def install() -> None:
    # PyJWT takes any `cryptography` for the whole of it, so it has to look first.
    import jwt  # noqa: F401

    for path, member in [
        ("exceptions", InvalidTag),
        ("hazmat.primitives.hashes", SHA256),
        ("hazmat.primitives.kdf.hkdf", HKDF),
        ("hazmat.primitives.ciphers.aead", AESGCM),
    ]:
        module = ModuleType(f"cryptography.{path}")
        setattr(module, member.__name__, member)
        sys.modules[module.__name__] = module
