import sqlite3
from contextlib import closing

import pytest

from browserbridge_shared import limits, wire
from tests.relay.peers import (
    PAIRED_ID,
    PAIRED_TOKEN,
    READ,
    TICKET,
    add_ticket,
    change_pairing,
    list_browsers,
)
from tests.support.servers import OTHER_PAIRING_TOKEN, OWNER_TOKEN, PAIRING_TOKEN

NOTICE = {"type": "sealed_notice", "ciphertext": "unread"}


@pytest.fixture
async def caller(peers):
    await add_ticket(caller := await peers.caller())
    return caller


async def test_a_ticket_admits_one_browser_until_it_is_revoked(peers, caller):
    await peers.paired_browser()
    browser = await peers.paired_browser()
    other = PAIRED_TOKEN + "0"
    assert await peers.auth_refusal("extension", other, ticket=TICKET) == "auth_failed"
    (found,) = (await list_browsers(caller, query=PAIRED_ID))["browsers"]
    assert found["browserInstanceId"] == PAIRED_ID

    await change_pairing(await peers.caller(OTHER_PAIRING_TOKEN), "revoke_pairing")
    await browser.expect_quiet()
    await change_pairing(caller, "revoke_pairing")
    assert await list_browsers(caller) == {"browsers": []}
    assert await browser.close_code() == wire.CLOSE_REVOKED
    assert await peers.auth_refusal("extension", PAIRED_TOKEN, ticket=TICKET) == "auth_failed"


async def test_a_weak_token_or_the_wrong_role_does_not_use_the_ticket_up(peers, caller):
    for role, token in [("extension", "bbc_short"), ("extension", "x" * 64), ("mcp", PAIRED_TOKEN)]:
        assert await peers.auth_refusal(role, token, ticket=TICKET) == "auth_failed"
    await peers.paired_browser()
    assert await peers.auth_refusal("mcp", PAIRED_TOKEN) == "auth_failed"


@pytest.mark.parametrize(
    ("token", "claimed"),
    [(PAIRING_TOKEN, PAIRED_ID), (PAIRED_TOKEN, "pffffffffffff"), (PAIRED_TOKEN, "plain")],
)
async def test_nobody_can_announce_anothers_id(peers, caller, token, claimed):
    rightful = [await peers.paired_browser(), await peers.browser("plain")]
    impostor = await peers.stranger()
    await impostor.authenticate("extension", token)
    await impostor.receive()
    await impostor.send({"type": "browser_presence_announce", "browserInstanceId": claimed})
    assert await impostor.refusal() == "permission_denied"
    assert len((await list_browsers(caller))["browsers"]) == 2
    for browser in rightful:
        await browser.expect_quiet()


async def test_a_browser_cannot_change_pairings(peers, caller):
    paired, plain = await peers.paired_browser(), await peers.browser("plain")
    await plain.send({"type": "revoke_pairing", "browserInstanceId": PAIRED_ID}, id="1")
    await plain.expect_quiet()
    await change_pairing(caller, "revoke_pairing", "pffffffffffff")
    await paired.expect_quiet()


async def test_a_pairing_outlives_a_restart_but_not_its_spaces_token(relay, peers, caller):
    await peers.paired_browser()
    await relay.restart()
    await (await peers.stranger()).authenticate("extension", PAIRED_TOKEN)
    stored = (relay.settings.home / "relay.sqlite").read_bytes()
    assert not any(each.encode() in stored for each in (PAIRING_TOKEN, PAIRED_TOKEN, TICKET))
    await relay.restart(pairing_token=OWNER_TOKEN[::-1])
    assert await peers.auth_refusal("extension", PAIRED_TOKEN) == "auth_failed"


async def test_a_broken_store_is_named_and_stops_nobody_else(relay, peers, caller):
    connected = await peers.paired_browser()

    def rename(old, new):
        with closing(sqlite3.connect(relay.settings.home / "relay.sqlite", timeout=30)) as file:
            file.execute(f"ALTER TABLE {old} RENAME TO {new}")

    rename("revocations", "lost")
    assert await peers.auth_refusal("extension", PAIRED_TOKEN) == "store_unavailable"
    await caller.send({"type": "revoke_pairing", "browserInstanceId": PAIRED_ID}, id="1")
    assert await caller.refusal() == "store_unavailable"
    await peers.browser("plain")
    await (await peers.caller()).send(READ, id="1", to=PAIRED_ID)
    assert (await connected.receive())["payload"] == READ
    rename("lost", "revocations")
    await peers.paired_browser()


async def test_only_the_features_that_were_asked_for_are_echoed_and_used(peers):
    asking, plain = await peers.stranger(), await peers.browser("plain")
    features = [wire.FEATURE_NOTICES, "from_the_future", wire.FEATURE_KEEPALIVE_ACK]
    await asking.send(
        {"type": "auth", "role": "extension", "token": PAIRING_TOKEN, "features": features}
    )
    assert (await asking.receive())["payload"]["features"] == [wire.FEATURE_KEEPALIVE_ACK]
    await asking.announce("asking")
    for browser in (asking, plain):
        await browser.send({"type": "extension_keepalive"})
    assert (await asking.receive())["payload"] == {"type": "keepalive_ack"}
    await plain.expect_quiet()


async def test_a_paired_browsers_notice_reaches_those_of_its_space_that_asked(peers, caller):
    paired, plain = await peers.paired_browser(), await peers.browser("plain")
    outsider = await peers.caller(OTHER_PAIRING_TOKEN, features=[wire.FEATURE_NOTICES])
    await paired.send(NOTICE, id="early")
    refusal = await paired.receive()
    assert (refusal["id"], refusal["error"]["code"]) == ("early", "connection_failed")

    listeners = [await peers.caller(features=[wire.FEATURE_NOTICES]) for _ in range(2)]
    await plain.send(NOTICE)
    await plain.expect_quiet()
    await paired.send({**NOTICE, "ciphertext": "x" * limits.NOTICE_BYTES})
    assert await paired.refusal() == "too_large"
    await paired.send(NOTICE, id="1")
    for each in listeners:
        assert await each.receive() == {"type": "message", "source": PAIRED_ID, "payload": NOTICE}
    for each in (paired, caller, outsider, *listeners):
        await each.expect_quiet()
