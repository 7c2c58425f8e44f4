"""Handles what a paired extension sends unasked: changes to its pairing, and OAuth consent."""

import asyncio
import contextlib
import logging
from base64 import b64decode
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from browserbridge_mcp.auth.oauth.consents import Consents
from browserbridge_mcp.relay.link import Link
from browserbridge_mcp.relay.pairing.pairings import Pairings
from browserbridge_mcp.relay.pairing.sealed_link import SealedLink
from browserbridge_mcp.relay.pairing.sealing import Keys, NotAuthentic, open_notice
from browserbridge_shared import limits
from browserbridge_shared.errors import BridgeError, ErrorCode
from browserbridge_shared.sealed_messages import (
    ConsentDecision,
    ConsentLookup,
    Notice,
    NoticeReply,
    PairingEnd,
    PairingHello,
    PairingRename,
    SealedNotice,
)
from browserbridge_shared.wire import MessageFrame, is_paired_id

# With several workers, a browser that does not take its reply holds up no other.
_WORKERS = 16

_NOTICE: TypeAdapter[Notice] = TypeAdapter(Annotated[Notice, Field(discriminator="type")])

_log = logging.getLogger(__name__)


class NoticeHandler:
    def __init__(self, link: Link, pairings: Pairings, consents: Consents) -> None:
        self._link = link
        self._sealed_link = SealedLink(link, pairings)
        self._pairings = pairings
        self._consents = consents

    async def serve_forever(self) -> None:
        await asyncio.gather(*(self._work() for _ in range(_WORKERS)))

    async def _work(self) -> None:
        while True:
            frame = await self._link.notices.get()
            try:
                await self._serve(frame)
            except (NotAuthentic, ValidationError, BridgeError):
                # Without a reply, the extension tries again or tells the person.
                continue
            except Exception:
                _log.exception("A notice from a browser could not be handled.")

    async def _serve(self, frame: MessageFrame) -> None:
        notice, source = SealedNotice.model_validate(frame.payload), frame.source or ""
        keys = await self._pairings.keys_of(source) if is_paired_id(source) else None
        if keys is None:
            return  # Paired with another server of this space.
        serve = self._pin if notice.direction == "pairing" else self._handle
        if reply := await serve(keys, notice):
            await self._sealed_link.request(reply.to_wire(), source, limits.AUTH_SECONDS)

    async def _pin(self, keys: Keys, notice: SealedNotice) -> NoticeReply | None:
        # A repeat cannot be opened, with the secret erased. Only the pinned key reads its reply.
        if keys.browser_key is None:
            hello = PairingHello.model_validate(open_notice(keys, notice))
            browser_key, psk = b64decode(hello.public_key), b64decode(hello.psk)
            if not await self._pairings.pin(keys.browser_id, browser_key, psk, hello.label):
                return None
            _log.info("Paired a browser.", extra={"fields": {"browser": keys.browser_id}})
            if hello.replaces and (earlier := await self._pairings.keys_of(hello.replaces.id)):
                with contextlib.suppress(NotAuthentic):
                    await self._handle(earlier, hello.replaces.notice)
        return NoticeReply(notice_id=notice.id, ok=True)

    async def _handle(self, keys: Keys, notice: SealedNotice) -> NoticeReply | None:
        opened = open_notice(keys, notice)
        if not await self._pairings.claim_notice(keys.browser_id, notice.id):
            return None
        reply = NoticeReply(notice_id=notice.id, ok=True)
        try:
            match _read(opened):
                case ConsentLookup(code=code):
                    reply.data = (await self._consents.look_up(code, keys.browser_id)).to_wire()
                case ConsentDecision(code=code, decision=decision):
                    await self._consents.decide(code, keys.browser_id, decision)
                case PairingRename(label=label):
                    await self._pairings.rename(keys.browser_id, label)
                    return None
                case PairingEnd():
                    await self._pairings.revoke(keys.browser_id)
                    return None
        except BridgeError as error:
            reply.ok, reply.error = False, error.body
        return reply


def _read(opened: dict[str, Any]) -> Notice:
    try:
        return _NOTICE.validate_python(opened)
    except ValidationError:
        problem = "The MCP server does not understand this. It may need an update."
        raise BridgeError(ErrorCode.INVALID_MESSAGE, problem) from None
