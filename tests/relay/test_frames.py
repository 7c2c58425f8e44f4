"""Whatever a peer or the bus sends, the relay answers with typed frames and carries on."""

import asyncio
import json

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from browserbridge_relay.authentication import Authenticator, Refused
from browserbridge_relay.reasons import reason_of
from browserbridge_shared.errors import ErrorCode
from tests.relay.peers import PAIRED_ID, message
from tests.relay.simulation import World

quickly = settings(
    max_examples=100,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

WORDS = st.sampled_from(["", "a", "r1", PAIRED_ID, "mcp", "extension", "\ud83d", "\t\n", "x" * 201])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=4,
)
TYPES = [
    *("auth", "read", "list_browsers", "add_pairing_ticket", "revoke_pairing"),
    *("browser_presence_announce", "extension_keepalive", "sealed_notice"),
]
FIELDS = [
    *("role", "token", "ticket", "features", "protocol", "browserInstanceId", "ticketHash"),
    *("label", "capabilities", "query", "cursor", "ids", "alone", "type"),
]
OBJECTS = st.dictionaries(st.sampled_from(FIELDS), WORDS | VALUES, max_size=3)
FRAMES = st.builds(
    lambda kind, fields, outer: message({"type": kind, **fields}, **outer),
    st.sampled_from(TYPES),
    OBJECTS,
    st.dictionaries(st.sampled_from(["id", "target", "source"]), WORDS | OBJECTS, max_size=2),
)
DAMAGED = st.builds(
    lambda text, at, noise: text[:at] + noise + text[at + 1 :],
    FRAMES,
    st.integers(0, 90),
    st.text(max_size=2),
)
TEXTS = st.one_of(FRAMES, FRAMES, DAMAGED, VALUES.map(json.dumps))


def check_frame(_, frame):
    json.dumps(frame, ensure_ascii=False, allow_nan=False).encode()
    if frame["type"] == "error":
        assert ErrorCode(frame["error"]["code"])
    else:
        assert frame["payload"]["type"] != "auth"


def two_nodes():
    world = World()
    world.on_frame = check_frame
    near, far = world.cluster(2)
    browser, caller = far.browser("a"), near.caller(features=["notices"])
    world.deliver()
    return world, browser, caller


def check_still_routes(world, browser, caller):
    world.wait(2)
    browser.take()
    caller.ask("a", id="last")
    world.deliver()
    browser.send({"type": "answer"}, id=browser.take()[-1]["id"])
    world.deliver()
    assert caller.take()[-1] == {"type": "message", "id": "last", "payload": {"type": "answer"}}


@quickly
@given(st.lists(TEXTS, min_size=1, max_size=2))
def test_any_text_of_a_peer(texts):
    world, browser, caller = two_nodes()
    caller.ask("a")
    world.deliver()
    senders = [caller, browser, browser.node.join("extension", paired_id=PAIRED_ID)]
    for text in texts:
        for sender in senders:
            sender.node.router.receive(sender.peer, text, world.now)
            sender.node.act()
            world.deliver()
    check_still_routes(world, browser, caller)


@quickly
@given(TEXTS)
def test_any_first_frame(text):
    verdict = asyncio.run(Authenticator(["one"], pairings=None).authenticate(text, "127.0.0.1"))
    assert isinstance(verdict, Refused)
    assert reason_of(verdict.error)


@quickly
@given(st.integers(0, 40), st.binary(max_size=3), st.integers(0, 3))
def test_any_damage_to_a_packets_head(at, noise, length):
    world, browser, caller = two_nodes()
    caller.ask("a")
    packets = browser.node.packets[caller.node.id, browser.node.id]
    packets[0] = packets[0][:at] + noise + packets[0][at + length :]
    world.deliver()
    check_still_routes(world, browser, caller)
