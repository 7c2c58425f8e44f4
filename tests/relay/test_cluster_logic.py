"""Several nodes, with the real time limits on a simulated clock and bus."""

import pytest

from browserbridge_relay import cluster_node
from browserbridge_relay.cluster import mesh
from browserbridge_relay.effects import ChangePairing
from browserbridge_relay.reasons import Drop
from browserbridge_shared import limits, wire
from browserbridge_shared.ticket_messages import RevokePairing
from tests.relay.peers import PAIRED_ID
from tests.relay.simulation import SPACES, World

CUT_OFF = ("connection_failed", False)
LOST = ("browser_unavailable", True)


@pytest.fixture
def world():
    return World()


def test_a_dead_node_is_gone_within_ten_seconds_and_its_requests_fail(world):
    near, far = world.cluster(2)
    far.browser("far")
    local, caller = near.browser("local"), near.caller()
    world.deliver()
    far.is_running = False
    caller.ask("far")
    world.wait(9)
    assert (caller.errors(), caller.listed()) == ([LOST], ["local"])
    caller.ask()
    assert len(local.take()) == 1


def test_a_node_that_wakes_acts_on_nothing_that_piled_up(world):
    near, far = world.cluster(2)
    browser, caller = far.browser("a"), near.caller()
    world.deliver()
    far.is_running = False
    caller.ask("a")
    world.wait(10)
    far.is_running = True
    woken = far.caller()
    woken.ask()
    assert woken.errors() == [CUT_OFF]
    world.deliver()
    world.settle()
    assert (browser.take(), caller.errors(), caller.listed()) == ([], [LOST], ["a"])


def test_a_silent_bus_is_never_taken_for_an_empty_cluster(world):
    near, far = world.cluster(2)
    local, remote, caller = near.browser("local"), far.browser("remote"), near.caller()
    world.deliver()
    world.is_bus_frozen = True
    caller.ask("remote")
    for _ in range(40):
        world.wait(0.5)
        caller.ask()
    assert set(caller.errors()) == {("ambiguous_browser_target", False), LOST, CUT_OFF}
    assert caller.listing()["partial"] is True
    world.is_bus_frozen = False
    world.settle()
    assert (local.take(), remote.take(), caller.listed()) == ([], [], ["local", "remote"])
    assert "partial" not in caller.listing()


def test_a_node_waits_for_those_that_come_back_later(world):
    first, late = world.node("n0"), world.node("n1")
    late.can_reach_bus = False
    local, _, caller = first.browser("a"), late.browser("b"), first.caller()
    for step in range(20):
        late.can_reach_bus = step * 0.5 >= mesh.ECHO_SECONDS
        caller.ask()
        caller.ask("a", alone=True)
        world.wait(0.5)
    assert local.take() == []
    assert caller.errors()[::39] == [CUT_OFF, ("ambiguous_browser_target", False)]


def test_the_view_is_partial_until_a_new_node_has_listed_everything(world, monkeypatch):
    monkeypatch.setattr(cluster_node, "LISTED_AT_ONCE", 3)
    (old,) = world.cluster(1)
    new, caller = world.node("n1"), old.caller()
    browsers = [new.browser(f"b{number}") for number in range(10)]
    new.tick()
    sizes = set()
    while waiting := world.waiting():
        waiting[0][0].read(waiting[0][1])
        if "partial" not in (listing := caller.listing()):
            sizes.add(len(listing["browsers"]))
        elif listing["browsers"] and not browsers[0].close_code:
            browsers[0].leave()
    assert sizes - {0} == {9}


@pytest.mark.parametrize("skew", [-3600, 0, 3600])
def test_a_browser_that_moves_is_listed_once_whatever_the_clocks(world, skew):
    nodes = [world.node("n0"), world.node("n1", skew), world.node("n2")]
    world.settle()
    callers = [node.caller() for node in nodes]
    earlier = nodes[0].browser("a")
    for node in [nodes[1], nodes[0], nodes[2]]:
        world.deliver()
        later = node.browser("a")
        while waiting := world.waiting():
            waiting[-1][0].read(waiting[-1][1])
            assert all(len(caller.listed()) <= 1 for caller in callers)
        assert (earlier.close_code, later.close_code) == (wire.CLOSE_REPLACED, None)
        assert all(caller.listed() == ["a"] for caller in callers)
        earlier = later


def test_a_browser_that_moved_during_an_outage_keeps_its_later_connection(world):
    one, two = world.cluster(2)
    earlier = two.browser("a")
    one.lose_bus()
    world.now += 1
    later = one.browser("a")
    world.settle()
    assert (earlier.close_code, later.close_code) == (wire.CLOSE_REPLACED, None)


def test_a_lost_packet_fails_the_request_and_nothing_is_sent_again(world):
    near, far = world.cluster(2)
    browser, caller = far.browser("a"), near.caller()
    world.deliver()
    caller.ask("a", ballast="x" * 1000)
    del far.packets[near.id, far.id][1]
    world.wait(1)
    assert (browser.take(), caller.errors(), caller.listed()) == ([], [LOST], ["a"])
    assert Drop.LINK_BROKEN in far.reasons


def test_callers_on_all_nodes_share_a_browsers_slots_and_free_them_by_leaving(world):
    one, two, home = world.cluster(3)
    browser, callers = home.browser("a"), [one.caller(), two.caller()]
    world.deliver()
    for caller in callers * (limits.REQUESTS_PER_BROWSER // 2):
        caller.ask()
    world.deliver()
    (local := home.caller()).ask()
    assert local.errors() == [("browser_busy", False)]
    callers[0].leave()
    world.deliver()
    local.ask()
    assert len(browser.take()) == limits.REQUESTS_PER_BROWSER + 1


def test_a_request_that_crosses_a_goodbye_is_known_to_be_unsent(world):
    near, far = world.cluster(2)
    browser, caller = far.browser("a"), near.caller()
    world.deliver()
    caller.ask("a", id="taken")
    world.deliver()
    caller.ask("a", id="crossing")
    far.router.stop()
    far.act()
    world.deliver()
    assert (len(browser.take()), caller.errors()) == (1, [LOST, CUT_OFF])


def test_a_revocation_reaches_other_nodes_without_their_store(world):
    near, far = world.cluster(2)
    browser, other = (far.browser(PAIRED_ID, space, is_paired=True) for space in SPACES)
    change = RevokePairing(browser_instance_id=PAIRED_ID)
    near.router.pairing_changed(ChangePairing(near.caller().peer, "1", change), None)
    near.act()
    world.deliver()
    assert (browser.close_code, other.close_code) == (wire.CLOSE_REVOKED, None)


def test_a_busy_bus_refuses_only_what_would_cross_it(world):
    near, far = world.cluster(2)
    local, remote, caller = near.browser("local"), far.browser("remote"), near.caller()
    world.deliver()
    near.is_bus_busy = True
    caller.ask("local")
    caller.ask("remote")
    world.deliver()
    assert (len(local.take()), remote.take(), caller.errors()) == (1, [], [CUT_OFF])


def test_a_new_label_and_the_last_keepalive_reach_other_nodes(world):
    near, far = world.cluster(2)
    browser, caller = far.browser("a", label="Old"), near.caller()
    browser.send({"type": "browser_presence_announce", "browserInstanceId": "a", "label": "New"})
    world.wait(20)
    (before,) = caller.listing()["browsers"]
    browser.send({"type": "extension_keepalive"})
    world.wait(1)
    (after,) = caller.listing()["browsers"]
    assert after["label"] == "New"
    assert before["lastSeenAt"] < after["lastSeenAt"]
