"""One node's clocks and bounds."""

import pytest

from browserbridge_relay import open_requests, peer_table, router
from browserbridge_relay.open_requests import ANSWER_SECONDS
from browserbridge_relay.peer_table import SILENCE_SECONDS
from browserbridge_relay.reasons import Refusal, RefusalError
from browserbridge_shared import limits, wire
from tests.relay.peers import PAIRED_ID
from tests.relay.simulation import World

KEEPALIVE = {"type": "extension_keepalive"}
NOTICE = {"type": "sealed_notice"}


@pytest.fixture
def world():
    return World()


@pytest.fixture
def node(world):
    return world.node()


def test_unanswered_requests_give_up_their_slots(world, node):
    browser, caller = node.browser("a"), node.caller()
    for _ in range(limits.REQUESTS_PER_BROWSER):
        caller.ask()
    world.wait(ANSWER_SECONDS - 1)
    browser.send(KEEPALIVE)
    assert caller.take() == []
    world.wait(1)
    assert caller.errors() == [("timeout", True)] * limits.REQUESTS_PER_BROWSER
    browser.take()
    caller.ask()
    assert len(browser.take()) == 1


def test_presence_expires_without_keepalives(world, node):
    browser, caller = node.browser("a"), node.caller()
    world.wait(20)
    browser.send(KEEPALIVE)
    world.wait(SILENCE_SECONDS - 1)
    assert caller.listed() == ["a"]
    world.wait(1)
    assert (browser.close_code, caller.listed()) == (peer_table.CLOSE_SILENT, [])


def test_notices_are_limited_per_browser_and_minute(world, node):
    listener = node.caller(features=[wire.FEATURE_NOTICES])
    for _ in range(limits.NOTICES_PER_MINUTE + 1):
        browser = node.browser(PAIRED_ID, is_paired=True)
        browser.send(NOTICE)
    assert browser.errors() == [("rate_limited", False)]
    assert len(listener.take()) == limits.NOTICES_PER_MINUTE
    world.wait(60)
    node.browser(PAIRED_ID, is_paired=True).send(NOTICE)
    assert len(listener.take()) == 1


def test_one_credential_holds_no_more_than_two_places(node):
    node.browser(PAIRED_ID, is_paired=True)
    *earlier, last = [node.join("extension", paired_id=PAIRED_ID) for _ in range(5)]
    assert {each.close_code for each in earlier} == {wire.CLOSE_REPLACED}
    node.router.peer_table.revoke(("one", PAIRED_ID))
    node.act()
    assert (last.close_code, node.router.peer_table.peers) == (wire.CLOSE_REVOKED, set())


def refusal_of(join):
    with pytest.raises(RefusalError) as refused:
        join()
    return refused.value.reason


def test_a_full_space_leaves_room_for_others(node, monkeypatch):
    monkeypatch.setitem(peer_table.PEERS_PER_SPACE, "extension", 2)
    first, _ = node.browser("a"), node.join("extension")
    assert refusal_of(lambda: node.browser("c")) == Refusal.SPACE_FULL
    node.browser("c", "two")
    first.leave()
    node.browser("c")
    assert node.caller().listed() == ["c"]


def test_a_node_full_of_browsers_still_admits_a_caller(node):
    node.router.peer_table.capacity = 50
    for number in range(49):
        node.browser(str(number))
    assert refusal_of(lambda: node.browser("more")) == Refusal.NODE_FULL
    node.caller()
    assert refusal_of(node.caller) == Refusal.NODE_FULL


def test_a_caller_has_a_bound_on_requests_and_on_pairing_changes(node, monkeypatch):
    monkeypatch.setattr(open_requests, "REQUESTS_PER_CALLER", 3)
    browser, caller = node.browser("a"), node.caller()
    for _ in range(4):
        caller.ask()
    assert (caller.errors(), len(browser.take())) == ([("rate_limited", False)], 3)
    for _ in range(router.PAIRING_CHANGES_PER_CALLER + 1):
        caller.send({"type": "revoke_pairing", "browserInstanceId": PAIRED_ID})
    assert caller.errors() == [("rate_limited", False)]


def test_a_return_within_the_same_second_shows_in_the_list(world, node):
    caller = node.caller()
    times = []
    for _ in range(2):
        browser = node.browser("a")
        times += [each["connectedAt"] for each in caller.listing()["browsers"]]
        browser.leave()
        world.now += 0.25
    assert times == ["2001-09-09T01:48:20.000Z", "2001-09-09T01:48:20.250Z"]
