"""What an MCP server and a paired extension say to each other, unreadable to the relay.

HPKE (RFC 9180) in PSK mode: DHKEM(X25519, HKDF-SHA256), HKDF-SHA256 and AES-256-GCM. Each request
and each notice has a context of its own, made to the recipient's public key, with

    psk_id  the browser's id
    info    `SEALING_LABEL|direction|browser id|id`, as UTF-8
    aad     `expires`, in decimal

| direction | from      | psk                         | plaintext, as UTF-8 JSON           |
| `pairing` | extension | the pairing string's secret | `PairingHello`                     |
| `notice`  | extension | `PairingHello.psk`          | any `Notice`                       |
| `request` | server    | `PairingHello.psk`          | any page request, `NoticeReply`    |

Key agreement is most of the cost, so it is done between calls: a request's plaintext may hold
`next: {id, enc}`, the context that the server has ready for its next one. That is only a hint.

One of `PURE_READS` may say `announced: true`. Then only the worker that took that hint opens it,
and only once, so nothing has to go to disk against a replay. If it is refused, the server seals
it anew without that.

An answer is AES-256-GCM under 32 bytes that its request's context exports for `ANSWER_LABEL`,
with a random nonce and no aad. Binary fields are standard base64.

A refusal of the envelope itself (unsealed, altered, replayed, expired) is never sealed. Otherwise
a relay could replay a request that ran, and pass off the sealed refusal as its answer.
"""

from typing import Annotated, Any, Literal

from pydantic import Field

from browserbridge_shared.errors import ErrorBody
from browserbridge_shared.model import WireModel
from browserbridge_shared.wire import Name, PairedId

SEALING_LABEL = "browserbridge/1"
ANSWER_LABEL = "browserbridge/1 answer"
PAIRING_PREFIX = "bbpair1_"
# No extension reads or drives a page whose path starts so, on any host.
CONSENT_PATH = "/browserbridge-consent"
# These have no side effect, so they may be sent again, and may start before their id is saved.
PURE_READS = [
    "get_file_part",
    "get_page_content",
    "get_page_context",
    "get_run",
    "list_tabs",
    "observe",
]

Key = Annotated[str, Field(pattern=r"^[A-Za-z0-9+/]{43}=$", description="32 bytes.")]
EnvelopeId = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
ConsentCode = Annotated[str, Field(min_length=1, max_length=40)]


class Invitation(WireModel):
    """A pairing string is `PAIRING_PREFIX`, then this as JSON in unpadded base64url."""

    url: str = Field(max_length=500)
    id: PairedId = Field(description="Becomes the browser's `browserInstanceId`.")
    ticket: str = Field(pattern=r"^[0-9a-f]{32}$")
    secret: Key
    key: Key = Field(description="The server's public key, made for this pairing.")


class Envelope(WireModel):
    id: EnvelopeId = Field(description="Random. Remembered until it expires.")
    expires: int = Field(
        ge=0,
        lt=2**53,
        description="The sender's clock plus CLOCK_SKEW_SECONDS, in epoch ms. Refused once past, "
        "or if more than twice that far ahead.",
    )
    enc: Key
    ciphertext: str


class SealedRequest(Envelope):
    type: Literal["sealed_request"] = "sealed_request"


class SealedAnswer(WireModel):
    type: Literal["sealed_answer"] = "sealed_answer"
    nonce: str = Field(pattern=r"^[A-Za-z0-9+/]{16}$")
    ciphertext: str


class SealedNotice(Envelope):
    """The person sets it off. Every MCP server of the space gets it, and one replies."""

    type: Literal["sealed_notice"] = "sealed_notice"
    direction: Literal["pairing", "notice"]


class Farewell(WireModel):
    id: PairedId
    notice: SealedNotice = Field(description="A `PairingEnd`, under that pairing's keys.")


class PairingHello(WireModel):
    """Sent again, with the same keys, until any sealed request shows that they are pinned."""

    type: Literal["pairing_hello"] = "pairing_hello"
    public_key: Key
    psk: Key
    label: Name = ""
    replaces: Farewell | None = Field(default=None, description="This browser's earlier pairing.")


class PairingRename(WireModel):
    """Not replied to."""

    type: Literal["pairing_rename"] = "pairing_rename"
    label: Name


class PairingEnd(WireModel):
    """The browser is about to erase its keys. Not replied to."""

    type: Literal["pairing_end"] = "pairing_end"


class ConsentLookup(WireModel):
    """The reply's `data` is a `ConsentRequest`, to show before the person decides."""

    type: Literal["consent_lookup"] = "consent_lookup"
    code: ConsentCode


class ConsentRequest(WireModel):
    client_name: Name = Field(description="The client's own claim.")
    redirect_host: str = Field(max_length=300)
    scope: Literal["read", "act"] = Field(description="The most that the client asked for.")


class ConsentDecision(WireModel):
    type: Literal["consent_decision"] = "consent_decision"
    code: ConsentCode
    decision: Literal["read", "act", "deny"]


Notice = ConsentLookup | ConsentDecision | PairingRename | PairingEnd


class NoticeReply(WireModel):
    """Travels as a sealed request, and is answered `{"type":"notice_ack","ok":true}`."""

    type: Literal["notice_reply"] = "notice_reply"
    notice_id: EnvelopeId
    ok: bool
    data: dict[str, Any] | None = None
    error: ErrorBody | None = None
