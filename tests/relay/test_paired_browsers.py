from browserbridge_shared import wire
from browserbridge_shared.credentials import secret_hash

PAIRED_ID, TICKET, TOKEN = "p0123456789ab", "7" * 32, "bbc_" + "5e" * 24


async def test_a_ticket_admits_a_browser_until_it_is_revoked(peers):
    caller = await peers.stranger()
    await caller.authenticate("mcp", "pairing-5f1c0a77d2e94b36", features=["notices"])
    await caller.send(
        {
            "type": "add_pairing_ticket",
            "browserInstanceId": PAIRED_ID,
            "ticketHash": secret_hash(TICKET),
        }
    )
    assert (await caller.receive())["payload"]["ok"]
    for _ in range(2):
        browser = await peers.stranger()
        await browser.authenticate("extension", TOKEN, ticket=TICKET)
        await browser.announce(PAIRED_ID)
    await browser.send({"type": "sealed_notice"}, id="n")
    assert (await caller.receive())["source"] == PAIRED_ID
    await caller.send({"type": "revoke_pairing", "browserInstanceId": PAIRED_ID})
    assert await browser.close_code() == wire.CLOSE_REVOKED
