"""Seals and opens with HPKE, as `sealed_messages` specifies. The primitives are a library's."""

import secrets
import time
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pyhpke import AEADId, CipherSuite, KDFId, KEMId, PyHPKEError

from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.json_text import dump_json, parse_json
from browserbridge_shared.sealed_messages import (
    ANSWER_LABEL,
    SEALING_LABEL,
    SealedAnswer,
    SealedNotice,
)

KEY_BYTES = 32

_SUITE = CipherSuite.new(KEMId.DHKEM_X25519_HKDF_SHA256, KDFId.HKDF_SHA256, AEADId.AES256_GCM)
_SKEW_MS = limits.CLOCK_SKEW_SECONDS * 1000


class NotAuthentic(Exception):
    """Unsealed, altered, out of date, or sealed for something else."""


@dataclass(frozen=True)
class Keys:
    browser_id: str
    private_key: bytes = field(repr=False)
    psk: bytes = field(repr=False)
    # None until the browser's first message, while `psk` is the pairing string's secret.
    browser_key: bytes | None


def new_key_pair() -> tuple[bytes, bytes]:
    """The private key, and the public one."""
    key = X25519PrivateKey.generate()
    return key.private_bytes_raw(), key.public_key().public_bytes_raw()


class RequestContext:
    """The keys for one request and its answer. They can be made before the request is known."""

    def __init__(self, keys: Keys) -> None:
        self.id = secrets.token_hex(16)
        enc, self._context = _SUITE.create_sender_context(
            _SUITE.kem.deserialize_public_key(keys.browser_key or b""),
            info=_info("request", keys.browser_id, self.id),
            psk=keys.psk,
            psk_id=keys.browser_id.encode(),
        )
        self.enc = as_text(enc)
        # The browser has answered the request that announced it.
        self.is_announced = False
        self.answer_key = self._context.export(ANSWER_LABEL.encode(), KEY_BYTES)

    def seal(self, payload: dict[str, Any]) -> dict[str, Any]:
        """Gives a `SealedRequest`. Call it once: a browser opens only a context's first message."""
        expires = int(time.time() * 1000) + _SKEW_MS
        ciphertext = self._context.seal(dump_json(payload).encode(), aad=str(expires).encode())
        envelope = {"id": self.id, "expires": expires, "enc": self.enc}
        return {"type": "sealed_request", **envelope, "ciphertext": as_text(ciphertext)}

    def open_answer(self, payload: dict[str, Any]) -> dict[str, Any]:
        try:
            answer = SealedAnswer.model_validate(payload)
            nonce, ciphertext = b64decode(answer.nonce), b64decode(answer.ciphertext, validate=True)
            return _read(AESGCM(self.answer_key).decrypt(nonce, ciphertext, None))
        except (ValueError, InvalidTag, BridgeError):
            raise NotAuthentic from None


def open_notice(keys: Keys, notice: SealedNotice) -> dict[str, Any]:
    """The caller must still refuse an id that it has seen."""
    expected = "pairing" if keys.browser_key is None else "notice"
    left_ms = notice.expires - int(time.time() * 1000)
    if notice.direction != expected or not 0 <= left_ms <= 2 * _SKEW_MS:
        raise NotAuthentic
    try:
        context = _SUITE.create_recipient_context(
            b64decode(notice.enc),
            _SUITE.kem.deserialize_private_key(keys.private_key),
            info=_info(expected, keys.browser_id, notice.id),
            psk=keys.psk,
            psk_id=keys.browser_id.encode(),
        )
        ciphertext = b64decode(notice.ciphertext, validate=True)
        return _read(context.open(ciphertext, aad=str(notice.expires).encode()))
    except (ValueError, PyHPKEError, BridgeError):
        raise NotAuthentic from None


def as_text(data: bytes) -> str:
    return b64encode(data).decode()


def _info(direction: str, browser_id: str, envelope_id: str) -> bytes:
    return f"{SEALING_LABEL}|{direction}|{browser_id}|{envelope_id}".encode()


def _read(plaintext: bytes) -> dict[str, Any]:
    value = parse_json(plaintext.decode())
    if not isinstance(value, dict):
        raise NotAuthentic
    return value
