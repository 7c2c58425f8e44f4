"""How an `mcp` peer lets a paired browser into its space on the relay, and shuts it out again."""

from typing import Literal

from pydantic import Field

from browserbridge_shared import limits
from browserbridge_shared.model import WireModel
from browserbridge_shared.wire import PairedId

# Both are answered `{"type":ANSWER_TYPE,"ok":true}` once stored, or with an error frame.
ANSWER_TYPE = "pairing_response"
LONGEST_TICKET_SECONDS = 7 * 24 * 3600


class AddTicket(WireModel):
    """Good once. Never replaces a pairing."""

    type: Literal["add_pairing_ticket"] = "add_pairing_ticket"
    browser_instance_id: PairedId
    ticket_hash: str = Field(pattern=r"^[0-9a-f]{64}$", description="See `secret_hash`.")
    seconds: int = Field(default=limits.PAIRING_SECONDS, ge=1, le=LONGEST_TICKET_SECONDS)


class RevokePairing(WireModel):
    """Also answered `ok` if the relay does not know the pairing, so that it can be repeated."""

    type: Literal["revoke_pairing"] = "revoke_pairing"
    browser_instance_id: PairedId
