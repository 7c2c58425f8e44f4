"""A scripted browser that pairs and seals as the extension does, written from the contract."""

import asyncio
import json
import secrets
from base64 import b64decode, b64encode, urlsafe_b64decode

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from pyhpke import AEADId, CipherSuite, KDFId, KEMId

from browserbridge_shared.sealed_messages import PAIRING_PREFIX, Invitation
from tests.support.scripted_browser import ScriptedBrowser, failure
from tests.support.wire_peer import Json, WirePeer

SUITE = CipherSuite.new(KEMId.DHKEM_X25519_HKDF_SHA256, KDFId.HKDF_SHA256, AEADId.AES256_GCM)


def read_invitation(text: str) -> Invitation:
    encoded = text.strip().removeprefix(PAIRING_PREFIX)
    return Invitation.model_validate_json(urlsafe_b64decode(f"{encoded}=="))


class Sealer:
    """The extension's half of the cryptography, without a socket."""

    def __init__(self, pairing_string: str) -> None:
        self.invitation = read_invitation(pairing_string)
        self.id = self.invitation.id
        self.credential = f"bbc_{secrets.token_hex(24)}"
        self._keys = SUITE.kem.derive_key_pair(secrets.token_bytes(32))
        self._psk = secrets.token_bytes(32)

    def auth(self) -> Json:
        credentials = {"token": self.credential, "ticket": self.invitation.ticket}
        return {"type": "auth", "role": "extension", **credentials}

    def hello(self, now_ms: int, label: str = "", **more: Json) -> Json:
        public_key = _text(self._keys.public_key.to_public_bytes())
        hello = {"type": "pairing_hello", "publicKey": public_key, "psk": _text(self._psk)}
        secret = b64decode(self.invitation.secret)
        return self._notice("pairing", secret, {**hello, "label": label, **more}, now_ms)

    def notice(self, message: Json, now_ms: int) -> Json:
        return self._notice("notice", self._psk, message, now_ms)

    def open(self, sealed: Json) -> tuple[Json, bytes]:
        """The request, and the key for its answer."""
        context = SUITE.create_recipient_context(
            b64decode(sealed["enc"]),
            self._keys.private_key,
            info=self._info("request", sealed["id"]),
            psk=self._psk,
            psk_id=self.id.encode(),
        )
        aad = str(sealed["expires"]).encode()
        request = json.loads(context.open(b64decode(sealed["ciphertext"]), aad))
        return request, context.export(b"browserbridge/1 answer", 32)

    @staticmethod
    def answer(key: bytes, answer: Json) -> Json:
        nonce = secrets.token_bytes(12)
        ciphertext = AESGCM(key).encrypt(nonce, json.dumps(answer).encode(), None)
        return {"type": "sealed_answer", "nonce": _text(nonce), "ciphertext": _text(ciphertext)}

    def _notice(self, direction: str, psk: bytes, message: Json, now_ms: int) -> Json:
        notice_id, expires = secrets.token_hex(16), now_ms + 60_000
        enc, context = SUITE.create_sender_context(
            SUITE.kem.deserialize_public_key(b64decode(self.invitation.key)),
            info=self._info(direction, notice_id),
            psk=psk,
            psk_id=self.id.encode(),
        )
        ciphertext = _text(context.seal(json.dumps(message).encode(), str(expires).encode()))
        envelope = {"id": notice_id, "expires": expires, "enc": _text(enc)}
        return {
            "type": "sealed_notice",
            "direction": direction,
            **envelope,
            "ciphertext": ciphertext,
        }

    def _info(self, direction: str, envelope_id: str) -> bytes:
        return f"browserbridge/1|{direction}|{self.id}|{envelope_id}".encode()


class PairedBrowser(ScriptedBrowser):
    """`await join()` connects, and returns once the server has pinned its keys."""

    def __init__(self, pairing_string: str, clock_skew_ms: int = 0) -> None:
        self.sealer = Sealer(pairing_string)
        super().__init__(self.sealer.id, clock_skew_ms)
        self.sealed_requests: list[Json] = []
        self.replies: asyncio.Queue[Json] = asyncio.Queue()
        self._answer_key = b""

    async def join(self, url: str | None = None, **hello: Json) -> None:
        await self.connect(url or self.sealer.invitation.url, self.sealer.credential)
        # As the extension does, since the MCP server's link may not be up yet.
        for _ in range(15):
            await self.peer.send(self.sealer.hello(self.now(), f"Label of {self.id}", **hello))
            try:
                await asyncio.wait_for(self.replies.get(), 2)
            except TimeoutError:
                continue
            return
        raise TimeoutError("No MCP server confirmed the pairing.")

    async def notify(self, message: Json) -> Json:
        """Sends a consent message, and returns the server's reply."""
        notice = self.sealer.notice(message, self.now())
        await self.peer.send(notice)
        async with asyncio.timeout(30):
            while (reply := await self.replies.get())["noticeId"] != notice["id"]:
                pass
        return reply

    async def authenticate(self, peer: WirePeer, token: str) -> None:
        await peer.send(self.sealer.auth())
        assert (await peer.receive())["payload"] == {"type": "auth_success"}

    async def answer(self, frame_id: str, request: Json) -> None:
        if request["type"] != "sealed_request":
            refusal = {"type": "error_response", **failure("auth_failed"), "now": self.now()}
            return await self.peer.send(refusal, frame_id)
        self.sealed_requests.append(request)
        opened, self._answer_key = self.sealer.open(request)
        if opened["type"] == "notice_reply":
            self.replies.put_nowait(opened)
            await self.reply(frame_id, {"type": "notice_ack", "ok": True})
        else:
            await super().answer(frame_id, opened)

    async def reply(self, frame_id: str, payload: Json) -> None:
        await super().reply(frame_id, self.sealer.answer(self._answer_key, payload))


def _text(data: bytes) -> str:
    return b64encode(data).decode()
