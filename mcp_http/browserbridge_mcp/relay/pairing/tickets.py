"""Starts and ends pairings: in this server's store, and on the relay."""

import secrets
from base64 import urlsafe_b64encode

from browserbridge_mcp.relay.answers import raise_failure, read_answer
from browserbridge_mcp.relay.link import Link
from browserbridge_mcp.relay.pairing.pairings import Pairings
from browserbridge_mcp.relay.pairing.sealing import KEY_BYTES, Keys, as_text, new_key_pair
from browserbridge_shared import limits, ticket_messages
from browserbridge_shared.credentials import secret_hash
from browserbridge_shared.errors import BridgeError
from browserbridge_shared.json_text import dump_json
from browserbridge_shared.sealed_messages import PAIRING_PREFIX, Invitation
from browserbridge_shared.ticket_messages import AddTicket, RevokePairing

_ANSWER_SECONDS = 15


class Tickets:
    def __init__(self, link: Link, pairings: Pairings) -> None:
        self._link = link
        self._pairings = pairings

    async def invite(
        self, relay_url: str, seconds: int = limits.PAIRING_SECONDS
    ) -> tuple[str, str]:
        """The new browser's id, and its pairing string. The relay gets only the ticket's hash."""
        await self._link.wait_until_connected()
        browser_id, ticket = f"p{secrets.token_hex(6)}", secrets.token_hex(16)
        secret, (private_key, public_key) = secrets.token_bytes(KEY_BYTES), new_key_pair()
        invitation = Invitation(
            url=relay_url,
            id=browser_id,
            ticket=ticket,
            secret=as_text(secret),
            key=as_text(public_key),
        )
        await self._pairings.invite(
            Keys(browser_id, private_key, secret, browser_key=None), seconds
        )
        try:
            hashed = secret_hash(ticket)
            await self._send(
                AddTicket(browser_instance_id=browser_id, ticket_hash=hashed, seconds=seconds)
            )
        except BridgeError:
            await self._pairings.revoke(browser_id)
            raise
        encoded = urlsafe_b64encode(dump_json(invitation.to_wire()).encode()).decode()
        return browser_id, PAIRING_PREFIX + encoded.rstrip("=")

    async def send_revocation(self, browser_id: str) -> None:
        await self._send(RevokePairing(browser_instance_id=browser_id))
        await self._pairings.forget_revoked(browser_id)

    async def send_revocations(self) -> None:
        """Sends those that the relay missed while it was down, and those of expired invitations."""
        for browser_id in await self._pairings.unsent_revocations():
            await self.send_revocation(browser_id)

    async def _send(self, message: AddTicket | RevokePairing) -> None:
        payload = await self._link.request(message.to_wire(), None, _ANSWER_SECONDS)
        raise_failure(read_answer(payload, ticket_messages.ANSWER_TYPE))
