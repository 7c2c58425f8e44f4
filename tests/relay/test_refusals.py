import json
import logging

import httpx2
import pytest
from websockets.exceptions import InvalidStatus

from browserbridge_shared import limits
from tests.relay.peers import message, padded
from tests.support.servers import OWNER_TOKEN, PAIRING_TOKEN


def auth(**fields):
    return message({"type": "auth", "role": "mcp", **fields})


@pytest.fixture
async def bystanders(peers):
    """A request is open throughout the test, and must end as if nothing had happened."""
    browser, caller = await peers.browser("bystander"), await peers.caller()
    await caller.send({"type": "read"}, id="open")
    request = await browser.receive()
    yield
    await browser.expect_quiet()
    await browser.send({"type": "answer"}, id=request["id"])
    assert (await caller.receive())["payload"] == {"type": "answer"}


FIRST_FRAMES = {
    "wrong token": (auth(token="wrong"), "auth_failed"),
    "no token": (auth(), "auth_failed"),
    "the owner's token": (auth(token=OWNER_TOKEN), "auth_failed"),
    "half an emoji as token": (auth(token="\ud83d"), "auth_failed"),
    "unknown role": (auth(token=PAIRING_TOKEN, role="admin"), "invalid_message"),
    "newer protocol": (auth(token=PAIRING_TOKEN, protocol=2), "invalid_message"),
    "a request": (message({"type": "list_browsers"}), "auth_required"),
    "broken JSON": ("{", "invalid_json"),
    "binary": (b"{}", "invalid_message"),
    "deep": ("[" * 2000, "too_large"),
    "just too large": (padded(limits.AUTH_FRAME_BYTES + 1), "too_large"),
    "far too large": (padded(5 * limits.MIB), "too_large"),
}


@pytest.mark.parametrize("case", FIRST_FRAMES)
async def test_a_bad_first_frame_is_refused_and_closed(peers, bystanders, case):
    frame, code = FIRST_FRAMES[case]
    stranger = await peers.stranger()
    await stranger.socket.send(frame)
    assert await stranger.refusal() == code
    assert await stranger.close_code() in (1008, 1009)


LATER_FRAMES = {
    "broken JSON": ('{"type":', "invalid_json"),
    "NaN": ('{"type":"message","payload":{"type":"read","n":NaN}}', "invalid_json"),
    "not an object": ("[]", "invalid_message"),
    "no payload": ('{"type":"message"}', "invalid_message"),
    "no payload type": (message({}), "invalid_message"),
    "numeric id": (message({"type": "read"}, id=1), "invalid_message"),
    "empty target": (message({"type": "r"}, target={"browserInstanceId": ""}), "invalid_message"),
    "second auth": (auth(token=PAIRING_TOKEN), "invalid_message"),
    "binary": (b"{}", "invalid_message"),
    "deep": (message({"type": "read", "a": json.loads("[" * 63 + "]" * 63)}), "too_large"),
    "very deep": ("[" * 200_000, "too_large"),
    "too large": (padded(limits.FRAME_BYTES + 1), "too_large"),
    "grows": (message({"type": "r", "n": [0]}).replace("0", "1e15," * 99_999 + "0"), "too_large"),
}


@pytest.mark.parametrize("case", LATER_FRAMES)
async def test_a_bad_frame_is_refused_and_its_sender_stays(peers, bystanders, case):
    frame, code = LATER_FRAMES[case]
    caller = await peers.caller()
    await caller.socket.send(frame)
    assert await caller.refusal() == code
    await caller.expect_quiet()


async def test_a_frame_too_large_to_read_is_refused_before_the_close(peers, bystanders):
    caller = await peers.caller()
    await caller.socket.send(padded(20 * limits.MIB))
    assert await caller.refusal() == "too_large"
    assert await caller.close_code() == 1009


async def test_the_first_frame_may_be_as_large_as_its_limit(peers):
    stranger = await peers.stranger()
    await stranger.socket.send(auth(token=PAIRING_TOKEN).ljust(limits.AUTH_FRAME_BYTES))
    assert (await stranger.receive())["payload"]["type"] == "auth_success"


async def test_a_silent_stranger_is_closed(peers, monkeypatch):
    monkeypatch.setattr(limits, "AUTH_SECONDS", 0.05)
    stranger = await peers.stranger()
    assert await stranger.refusal() == "auth_required"
    assert await stranger.close_code() == 1008


async def test_guessing_is_rate_limited_but_the_right_token_still_works(peers):
    codes = []
    for _ in range(limits.FAILED_AUTHS_PER_MINUTE + 1):
        stranger = await peers.stranger()
        await stranger.socket.send(auth(token="guess"))
        codes.append(await stranger.refusal())
    assert codes == ["auth_failed"] * limits.FAILED_AUTHS_PER_MINUTE + ["rate_limited"]
    await peers.caller()


async def handshake_refusal(peers, **options):
    with pytest.raises(InvalidStatus) as refused:
        await peers.stranger(**options)
    assert refused.value.response.status_code == 403
    return json.loads(refused.value.response.body)["error"]["code"]


async def test_web_pages_cannot_connect_but_extensions_can(peers, bystanders):
    for origin in ("https://page.example", "http://127.0.0.1:8080", "null", "file://"):
        assert await handshake_refusal(peers, origin=origin) == "forbidden_origin"
    extension = await peers.stranger(origin="chrome-extension://abcdefgh")
    await extension.authenticate("extension", PAIRING_TOKEN)
    assert extension.socket.protocol.extensions == []


async def test_tailscale_only_refuses_funnel_and_outside_peers(relay, peers):
    await relay.restart(tailscale_only=True)
    for headers in ({"Tailscale-Funnel-Request": "?1"}, {"X-Forwarded-For": "192.168.1.9"}):
        assert await handshake_refusal(peers, additional_headers=headers) == "forbidden_peer"
    insider = await peers.stranger(additional_headers={"X-Forwarded-For": "100.100.1.1"})
    await insider.authenticate("mcp", PAIRING_TOKEN)


async def test_health_says_only_ok(relay):
    async with httpx2.AsyncClient(trust_env=False) as http:
        response = await http.get(f"http://127.0.0.1:{relay.settings.websocket_port}/health")
    assert response.text == '{"ok":true}'


async def test_no_token_reaches_the_log(peers, caplog):
    caplog.set_level(logging.DEBUG)
    peers.url += f"/?token={PAIRING_TOKEN}"
    await (await peers.caller()).expect_quiet()
    ours = [record for record in caplog.records if record.name != "websockets.client"]
    assert not any(PAIRING_TOKEN[-8:] in record.getMessage() for record in ours)
