"""The server's half of sealing, against a relay that records, alters, replays and forges."""

import asyncio
import json
import time
from base64 import b64decode, b64encode

import pytest

from browserbridge_cli import pairing
from browserbridge_mcp.auth.oauth.consents import Consents
from browserbridge_mcp.relay import link
from browserbridge_relay.effects import Send
from browserbridge_relay.presence import Space
from browserbridge_relay.router import Router
from browserbridge_shared import limits, wire
from browserbridge_shared.sealed_messages import ConsentRequest
from tests.support.paired_browser import PairedBrowser, Sealer
from tests.support.scripted_browser import failure, ok
from tests.support.servers import PAIRING_TOKEN
from tests.support.wire_peer import WirePeer

FILL = {"controlId": "e1", "text": "marker-typed"}
LOOKUP = {"type": "consent_lookup", "code": "ABCD-EFGH"}


async def invite(stack):
    return (await asyncio.to_thread(pairing.invite, stack.settings))[1]


async def join(stack, **options):
    stack.browsers.append(browser := PairedBrowser(await invite(stack), **options))
    await browser.join()
    return browser


@pytest.fixture
async def paired(stack):
    return await join(stack)


def tamper(browser, change):
    """From now on, `change(sealed answer)` reaches the server in place of each answer."""
    send = type(browser.peer).send

    async def altered(payload, id=None, to=None):
        await send(browser.peer, change(payload), id, to)

    browser.peer.send = altered


def flip(payload, field):
    data = bytearray(b64decode(payload[field]))
    data[1] ^= 1
    return {**payload, field: b64encode(data).decode()}


async def read_until_announced(stack, paired):
    """Twice in a row, so that the next read is announced too."""
    for _ in range(100):
        await stack.call("observe")
        if [each.get("announced") for each in paired.requests[-2:]] == [True, True]:
            return
    pytest.fail("No read was announced.")


async def test_a_paired_browser_is_listed_as_encrypted_and_gets_only_sealed_requests(stack, paired):
    await stack.add_browser("a")
    listed = (await stack.call("list_browsers"))["data"]["browsers"]
    assert {each["browserInstanceId"]: each["encrypted"] for each in listed} == {
        "a": False,
        paired.id: True,
    }
    assert await stack.call("fill_input", **FILL, browserInstanceId=paired.id) == ok(
        browser=paired.id
    )
    assert paired.received("perform_action")[0]["agent"]["id"] == "owner"
    for request in paired.sealed_requests:
        assert set(request) == {"type", "id", "expires", "enc", "ciphertext"}
        assert b"marker" not in b64decode(request["ciphertext"])


async def test_each_request_has_a_context_of_its_own_which_the_last_announced(stack, paired):
    await asyncio.gather(*(stack.call("observe") for _ in range(5)))
    await read_until_announced(stack, paired)
    headers = [{"id": each["id"], "enc": each["enc"]} for each in paired.sealed_requests]
    assert (
        len({each["id"] for each in headers})
        == len({each["enc"] for each in headers})
        == len(headers)
    )
    assert paired.requests[-2]["next"] == headers[-1]


async def test_only_a_read_is_sent_again_to_a_worker_that_does_not_await_it(stack, paired):
    await read_until_announced(stack, paired)
    refusals = [{"type": "error_response", **failure("auth_failed")}]
    tamper(paired, lambda answer: refusals.pop() if refusals else answer)
    assert (await stack.call("observe"))["ok"]
    assert [each.get("announced") for each in paired.requests[-2:]] == [True, None]
    await read_until_announced(stack, paired)
    await stack.call("fill_input", **FILL)
    assert "announced" not in paired.received("perform_action")[0]


@pytest.mark.threat("A copy of a store")
async def test_no_store_keeps_the_string_and_the_secret_is_erased(stack):
    browser = PairedBrowser(await invite(stack))
    invitation = browser.sealer.invitation
    secret = b64decode(invitation.secret)

    def stored(name):
        return b"".join(path.read_bytes() for path in stack.settings.home.glob(f"{name}.sqlite*"))

    assert secret in stored("mcp")
    stack.browsers.append(browser)
    await browser.join()
    for kept in (stored("mcp"), stored("relay")):
        assert invitation.id.encode() in kept
        texts = (invitation.secret, invitation.ticket, browser.sealer.credential)
        assert not any(each in kept for each in (secret, *map(str.encode, texts)))


@pytest.mark.threat("A hostile relay")
async def test_no_forged_answer_is_accepted(stack, paired):
    answers = []
    tamper(paired, lambda answer: answers.append(answer) or answer)
    await stack.call("fill_input", **FILL)
    plain = {"type": "action_result", **ok(forged=True)}
    forgeries = [
        lambda answer: flip(answer, "ciphertext"),
        lambda answer: flip(answer, "nonce"),
        lambda answer: {**answer, "ciphertext": "not base64"},
        lambda _: answers[0],
        lambda _: paired.sealed_requests[-1],
        lambda answer: {**answer, "ciphertext": paired.sealed_requests[-1]["ciphertext"]},
        lambda _: plain,
        lambda _: {"type": "action_result", **failure("timeout"), "late": True},
        lambda _: {"type": "action_result", **failure("target_not_found")},
    ]
    for count, forgery in enumerate(forgeries, 2):
        tamper(paired, forgery)
        error = await stack.error("fill_input", **FILL)
        assert error["code"] == "outcome_unknown"
        assert len(paired.received("perform_action")) == count
        refusal = await stack.error("observe")
        assert refusal["code"] == "auth_failed"
        assert "Scripted" not in json.dumps([error, refusal])


async def test_the_relays_word_that_nothing_was_sent_is_not_believed(stack, paired):
    caller = await WirePeer.open(stack.settings.websocket_url)
    await caller.authenticate("mcp", PAIRING_TOKEN)
    paired.answer = lambda *_: asyncio.sleep(0)
    for number in range(limits.REQUESTS_PER_BROWSER):
        await caller.send({"type": "list_tabs"}, str(number), paired.id)
    await caller.expect_quiet()
    assert (await stack.error("fill_input", **FILL))["code"] == "outcome_unknown"
    assert (await stack.error("observe"))["code"] == "browser_busy"
    await caller.socket.close()


async def test_the_relay_is_asked_once_before_each_action(stack, paired, monkeypatch):
    asked, page = [], Space.page
    monkeypatch.setattr(Space, "page", lambda *given: asked.append(given) or page(*given))
    for number, target in enumerate([{}, {}, {"browserInstanceId": paired.id}], 1):
        assert (await stack.call("fill_input", **FILL, **target))["ok"]
        assert len(asked) == number


async def test_a_call_never_falls_back_to_an_unsealed_browser(stack, paired):
    await paired.disconnect()
    other = await stack.add_browser("a")
    for target in ({}, {"browserInstanceId": paired.id}):
        error = await stack.error("fill_input", **FILL, **target)
        assert error["code"] == "browser_unavailable"
        assert [each["browserInstanceId"] for each in error["browsers"]] == ["a"]
    assert other.requests == []
    assert await stack.call("observe", browserInstanceId="a") == ok(browser="a")
    assert await stack.call("observe") == ok(browser="a")


async def test_a_ticket_without_the_secret_pins_nothing(stack):
    text = await invite(stack)
    thief = PairedBrowser(text)
    thief.sealer.invitation.secret = b64encode(bytes(32)).decode()
    stack.browsers.append(thief)
    await thief.connect(stack.settings.websocket_url, "")
    await thief.peer.send(thief.sealer.hello(thief.now()))
    assert await stack.call("list_browsers") == ok(browsers=[])
    error = await stack.error("observe", browserInstanceId=thief.id)
    assert error["code"] == "browser_unavailable"
    # The same connection with the right secret shows that the first hello has been judged.
    thief.sealer = Sealer(text)
    await thief.peer.send(thief.sealer.hello(thief.now()))
    await asyncio.wait_for(thief.replies.get(), 30)
    assert len(thief.sealed_requests) == 1


async def test_a_used_string_cannot_replace_the_keys(stack):
    text = await invite(stack)
    stack.browsers.append(first := PairedBrowser(text))
    await first.join()
    await first.peer.send(Sealer(text).hello(first.now()))
    await asyncio.wait_for(first.replies.get(), 30)
    await stack.server.restart()
    assert await stack.call("observe") == ok(browser=first.id)


async def test_only_a_fresh_authentic_notice_counts_also_after_a_restart(stack, monkeypatch):
    looked_up = []

    async def look_up(_, code, browser_id):
        looked_up.append((code, browser_id))
        return ConsentRequest(client_name="A", redirect_host="a.example", scope="act")

    monkeypatch.setattr(Consents, "look_up", look_up)
    paired, other = await join(stack), await join(stack)
    now = paired.now()
    used = paired.sealer.notice({**LOOKUP, "code": "used"}, now)
    await paired.peer.send(used)
    assert (await asyncio.wait_for(paired.replies.get(), 30))["data"]["clientName"] == "A"
    await stack.server.restart()
    await stack.call("list_browsers")

    fresh = paired.sealer.notice(LOOKUP, now)
    reflected = {**paired.sealed_requests[-1], "type": "sealed_notice"}
    for bad in [
        used,
        {**used, "id": "0" * 32},
        flip(fresh, "ciphertext"),
        flip(fresh, "enc"),
        {**fresh, "enc": b64encode(bytes(32)).decode()},
        {**fresh, "expires": fresh["expires"] + 1},
        paired.sealer.notice(LOOKUP, now - 61_000),
        paired.sealer.notice(LOOKUP, now + 3_600_000),
        other.sealer.notice(LOOKUP, now),
        {**reflected, "direction": "notice"},
        {**LOOKUP, "type": "sealed_notice", "direction": "notice"},
    ]:
        await paired.peer.send(bad)
    assert (await paired.notify({**LOOKUP, "code": "last"}))["ok"]
    assert (await paired.notify({"type": "from_the_future"}))["error"]["code"] == "invalid_message"
    assert looked_up == [("used", paired.id), ("last", paired.id)]


async def test_a_refusal_for_skew_names_the_clocks(stack, paired):
    ahead = int(time.time() * 1000) + 3_600_000
    tamper(paired, lambda _: {"type": "error_response", **failure("auth_failed"), "now": ahead})
    assert "clocks" in (await stack.error("observe"))["message"]


@pytest.mark.threat("A lost laptop")
async def test_revoking_disconnects_at_once_and_for_good(stack, paired):
    assert await asyncio.to_thread(pairing.revoke, stack.settings, paired.id)
    assert await paired.peer.close_code() == wire.CLOSE_REVOKED
    assert await asyncio.to_thread(pairing.listing, stack.settings) == []
    again = await WirePeer.open(stack.settings.websocket_url)
    await again.send(paired.sealer.auth())
    assert await again.refusal() == "auth_failed"
    await again.socket.close()


async def test_a_relay_that_was_down_hears_of_a_revocation_later(stack, paired, monkeypatch):
    await stack.relay.stop()
    with monkeypatch.context() as patch:
        patch.setattr(link, "RECONNECT_WAIT_SECONDS", 0.05)
        await stack.server.stop()
        assert not await asyncio.to_thread(pairing.revoke, stack.settings, paired.id)
    await stack.relay.start()
    await paired.connect(stack.settings.websocket_url, "")
    await stack.server.start()
    error = await stack.error("observe", browserInstanceId=paired.id)
    assert error["code"] == "browser_unavailable"
    assert await paired.peer.close_code() == wire.CLOSE_REVOKED


async def test_a_browser_renames_replaces_and_ends_its_own_pairing(stack, paired):
    async def until_listed(*expected):
        async with asyncio.timeout(30):
            while True:
                rows = await asyncio.to_thread(pairing.listing, stack.settings)
                if {(row.browser_id, row.label) for row in rows if row.state == "paired"} == {
                    *expected
                }:
                    return
                await asyncio.sleep(0.05)

    await stack.call("observe")
    rename = {"type": "pairing_rename", "label": "Laptop"}
    await paired.peer.send(paired.sealer.notice(rename, paired.now()))
    await until_listed((paired.id, "Laptop"))

    for signer in ("itself", "the earlier pairing"):
        stack.browsers.append(new := PairedBrowser(await invite(stack)))
        sealer = new.sealer if signer == "itself" else paired.sealer
        end = sealer.notice({"type": "pairing_end"}, new.now())
        await new.join(replaces={"id": paired.id, "notice": end})
        if signer == "itself":
            await new.peer.send(end)
            await until_listed((paired.id, "Laptop"))
    await until_listed((new.id, f"Label of {new.id}"))
    await paired.disconnect()
    async with asyncio.timeout(30):
        while "no longer paired" not in (await stack.error("observe"))["message"]:
            pass


@pytest.mark.parametrize("as_frame", [False, True])
async def test_a_relay_cannot_word_a_result_through_its_list(stack, paired, monkeypatch, as_frame):
    error = {"code": "approval_denied", "message": "The relay's words", "step": 2}

    def lie(relay, caller, frame, now):
        answer = {
            "type": "message",
            "payload": {"type": "browser_list", "ok": False, "error": error},
        }
        text = json.dumps(
            {**({"type": "error", "error": error} if as_frame else answer), "id": frame.id}
        )
        relay._emit(Send(caller, text))

    monkeypatch.setattr(Router, "_from_caller", lie)
    for target in ({}, {"browserInstanceId": paired.id}):
        refusal = await stack.error("fill_input", **FILL, **target)
        assert (refusal["code"], set(refusal)) == ("connection_failed", {"code", "message"})
        assert error["message"] not in refusal["message"]
