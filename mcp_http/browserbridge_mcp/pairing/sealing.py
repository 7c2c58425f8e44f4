"""Seals and opens, as `sealed_messages` specifies. Every primitive is a library's."""

import secrets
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
    SealedRequest,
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


@dataclass(frozen=True)
class Exchange:
    """One sealed request, and the key that opens its answer and no other."""

    request: SealedRequest
    answer_key: bytes = field(repr=False)

    def open_answer(self, payload: dict[str, Any]) -> dict[str, Any]:
        try:
            answer = SealedAnswer.model_validate(payload)
            nonce, ciphertext = b64decode(answer.nonce), b64decode(answer.ciphertext, validate=True)
            return _read(AESGCM(self.answer_key).decrypt(nonce, ciphertext, None))
        except (ValueError, InvalidTag):
            raise NotAuthentic from None


def new_key_pair() -> tuple[bytes, bytes]:
    """The private key, and the public one."""
    key = X25519PrivateKey.generate()
    return key.private_bytes_raw(), key.public_key().public_bytes_raw()


def seal_request(keys: Keys, payload: dict[str, Any], now_ms: int) -> Exchange:
    request_id, expires = secrets.token_hex(16), now_ms + _SKEW_MS
    enc, context = _SUITE.create_sender_context(
        _SUITE.kem.deserialize_public_key(keys.browser_key or b""),
        info=_info("request", keys.browser_id, request_id, expires),
        psk=keys.psk,
        psk_id=keys.browser_id.encode(),
    )
    ciphertext = context.seal(dump_json(payload).encode())
    request = SealedRequest(
        id=request_id, expires=expires, enc=as_text(enc), ciphertext=as_text(ciphertext)
    )
    return Exchange(request, context.export(ANSWER_LABEL.encode(), KEY_BYTES))


def open_notice(keys: Keys, notice: SealedNotice, now_ms: int) -> dict[str, Any]:
    """The caller must still refuse an id that it has seen."""
    expected = "pairing" if keys.browser_key is None else "notice"
    if notice.direction != expected or not 0 <= notice.expires - now_ms <= 2 * _SKEW_MS:
        raise NotAuthentic
    try:
        context = _SUITE.create_recipient_context(
            b64decode(notice.enc),
            _SUITE.kem.deserialize_private_key(keys.private_key),
            info=_info(expected, keys.browser_id, notice.id, notice.expires),
            psk=keys.psk,
            psk_id=keys.browser_id.encode(),
        )
        return _read(context.open(b64decode(notice.ciphertext, validate=True)))
    except (ValueError, PyHPKEError):
        raise NotAuthentic from None


def as_text(data: bytes) -> str:
    return b64encode(data).decode()


def _info(direction: str, browser_id: str, envelope_id: str, expires: int) -> bytes:
    return f"{SEALING_LABEL}|{direction}|{browser_id}|{envelope_id}|{expires}".encode()


def _read(plaintext: bytes) -> dict[str, Any]:
    try:
        value = parse_json(plaintext.decode())
    except BridgeError:
        raise NotAuthentic from None
    if not isinstance(value, dict):
        raise NotAuthentic
    return value
