"""Each test runs on one node, and with the caller and the browser on different nodes."""

import pytest

from browserbridge_shared import limits, wire
from tests.relay.peers import READ, AcrossNodes, Peers, list_browsers, message, padded
from tests.support.servers import OTHER_PAIRING_TOKEN


@pytest.fixture
def across_nodes(nodes):
    return AcrossNodes(*nodes)


@pytest.fixture
async def one_node(relay):
    with Peers(relay) as peers:
        yield peers


@pytest.fixture(params=["one_node", "across_nodes"])
def peers(request):
    return request.getfixturevalue(request.param)


async def test_any_payload_goes_to_the_only_browser_and_back_unchanged(peers):
    browser, caller = await peers.browser("a"), await peers.caller()
    request = {"type": "from_the_future", "nested": {"text": "中文 😀", "none": None}}
    request["numbers"] = [2**70, -0.1, 1e300, 5e-324, "\t\n\0\u2028"]
    await caller.send(request, id="mine")
    frame = await browser.receive()
    assert frame["payload"] == request
    assert frame["id"] != "mine"
    await browser.send({"type": "its_answer"}, id=frame["id"])
    assert await caller.receive() == {
        "type": "message",
        "id": "mine",
        "payload": {"type": "its_answer"},
    }


async def test_with_two_browsers_only_a_targeted_request_is_sent(peers):
    first, second = await peers.browser("a", label="Work"), await peers.browser("b")
    caller = await peers.caller()
    await caller.send(READ, id="1")
    error = (await caller.receive())["error"]
    assert error["code"] == "ambiguous_browser_target"
    assert error["browsers"][0] == {"browserInstanceId": "a", "label": "Work"}
    await caller.send(READ, id="2", to="b")
    assert (await second.receive())["payload"] == READ
    await first.expect_quiet()
    await second.expect_quiet()


async def test_an_offline_browser_is_never_replaced_by_another(peers):
    caller = await peers.caller()
    await caller.send(READ, id="1")
    assert await caller.refusal() == "browser_unavailable"
    browser = await peers.browser("a")
    await caller.send(READ, id="2", to="gone")
    error = (await caller.receive())["error"]
    assert error["code"] == "browser_unavailable"
    assert "forwarded" not in error
    await browser.expect_quiet()


async def test_callers_with_equal_request_ids_get_their_own_answers(peers):
    browser = await peers.browser("a")
    callers = {"one": await peers.caller(), "two": await peers.caller()}
    for name, caller in callers.items():
        await caller.send({**READ, "from": name}, id="1")
    for frame in reversed([await browser.receive() for _ in callers]):
        await browser.send({"type": "answer", "for": frame["payload"]["from"]}, id=frame["id"])
    for name, caller in callers.items():
        assert (await caller.receive())["payload"]["for"] == name
        await caller.expect_quiet()


async def test_only_the_asked_browser_can_answer_and_only_once(peers):
    asked, other, caller = await peers.browser("a"), await peers.browser("b"), await peers.caller()
    await caller.send(READ, id="1", to="a")
    request_id = (await asked.receive())["id"]
    await other.send({"type": "forged"}, id=request_id)
    await other.send({"type": "list_browsers"}, id="x")
    await other.send(READ, id="y", to="a")
    await other.expect_quiet()
    await asked.send({"type": "first"}, id=request_id)
    await asked.send({"type": "second"}, id=request_id)
    await asked.expect_quiet()
    assert (await caller.receive())["payload"] == {"type": "first"}
    await caller.expect_quiet()


async def test_spaces_are_blind_to_each_other(peers):
    ours = await peers.browser("same-id", label="ours")
    await peers.browser("same-id", OTHER_PAIRING_TOKEN, label="theirs")
    await peers.browser("only-theirs", OTHER_PAIRING_TOKEN)
    caller = await peers.caller()
    assert [entry["label"] for entry in (await list_browsers(caller))["browsers"]] == ["ours"]
    await caller.send(READ, id="1", to="only-theirs")
    assert await caller.refusal() == "browser_unavailable"
    await ours.expect_quiet()


async def test_a_disconnect_fails_open_requests_as_forwarded(peers):
    browser, caller = await peers.browser("a"), await peers.caller()
    await caller.send(READ, id="1")
    await browser.receive()
    browser.socket.transport.abort()
    frame = await caller.receive()
    assert frame["id"] == "1"
    assert (frame["error"]["code"], frame["error"]["forwarded"]) == ("browser_unavailable", True)
    assert await list_browsers(caller) == {"browsers": []}


async def test_a_second_connection_replaces_the_first_and_outlives_its_close(peers):
    first, second = await peers.browser("a"), await peers.browser("a")
    assert await first.close_code() == wire.CLOSE_REPLACED
    caller = await peers.caller()
    await caller.send(READ, id="1")
    assert (await second.receive())["payload"] == READ


async def test_a_full_browser_is_busy_until_it_answers(peers):
    browser, caller = await peers.browser("a"), await peers.caller()
    for number in range(limits.REQUESTS_PER_BROWSER + 1):
        await caller.send(READ, id=str(number))
    assert await caller.refusal() == "browser_busy"
    await browser.send({"type": "answer"}, id=(await browser.receive())["id"])
    await caller.receive()
    await caller.send({"type": "again"}, id="again")
    for _ in range(limits.REQUESTS_PER_BROWSER):
        last = await browser.receive()
    assert last["payload"] == {"type": "again"}


async def test_browsers_are_listed_in_pages_and_by_query(peers):
    ids = [f"b{number:03}" for number in range(101)]
    for browser_id in reversed(ids):
        await peers.browser(browser_id, label=f"Desk {browser_id}", capabilities=["observe"])
    caller = await peers.caller()
    first = await list_browsers(caller)
    rest = await list_browsers(caller, cursor=first["cursor"])
    assert [entry["browserInstanceId"] for entry in first["browsers"] + rest["browsers"]] == ids
    assert len(first["browsers"]) == 100
    assert "cursor" not in rest

    (found,) = (await list_browsers(caller, query="DESK B007"))["browsers"]
    assert found["capabilities"] == ["observe"]
    assert found["connectedAt"] <= found["lastSeenAt"]
    chosen = (await list_browsers(caller, ids=["b100", "gone", "b002"]))["browsers"]
    assert [entry["browserInstanceId"] for entry in chosen] == ["b002", "b100"]
    await caller.send({"type": "list_browsers", "cursor": "made up"})
    assert await caller.refusal() == "invalid_cursor"


async def test_a_frozen_browser_is_dropped_and_delays_nobody(peers):
    frozen, awake, caller = await peers.browser("a"), await peers.browser("b"), await peers.caller()
    frozen.socket.transport.pause_reading()
    for number in range(40):
        await caller.send({**READ, "ballast": "x" * 700_000}, id=str(number), to="a")
    await caller.send(READ, id="awake", to="b")
    assert (await awake.receive())["payload"] == READ
    assert await caller.refusal() == "browser_unavailable"


async def test_a_frame_at_the_limit_passes_and_an_answer_past_it_fails_its_request(peers):
    browser, caller = await peers.browser("a"), await peers.caller()
    await caller.socket.send(padded(limits.FRAME_BYTES, id="1"))
    request_id = (await browser.receive())["id"]
    await browser.socket.send(padded(limits.FRAME_BYTES + 1, id=request_id))
    assert await browser.refusal() == "too_large"
    frame = await caller.receive()
    assert (frame["id"], frame["error"]["code"]) == ("1", "too_large")
    assert frame["error"]["forwarded"] is True


async def test_a_frame_at_the_limit_comes_back_whole(peers):
    browser, caller = await peers.browser("a"), await peers.caller()
    await caller.send(READ, id="1")
    request_id = (await browser.receive())["id"]
    empty = message({"type": "answer", "text": "*"}, id=request_id)
    text = "中" * ((limits.FRAME_BYTES - len(empty)) // 3)
    await browser.socket.send(empty.replace("*", text))
    assert (await caller.receive())["payload"] == {"type": "answer", "text": text}


async def test_alone_is_refused_once_another_browser_is_online(peers):
    browser, caller = await peers.browser("a"), await peers.caller()
    request = message(READ, id="1", target={"browserInstanceId": "a", "alone": True})
    await caller.socket.send(request)
    assert (await browser.receive())["payload"] == READ
    await caller.socket.send(request.replace('"a"', '"gone"'))
    assert await caller.refusal() == "browser_unavailable"
    await peers.browser("b")
    await caller.socket.send(request)
    assert await caller.refusal() == "ambiguous_browser_target"
    await browser.expect_quiet()
