"""The routing core as a state machine, with no sockets and a clock of our own."""

import itertools
import json

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, rule

from browserbridge_relay.admission import Admitted
from browserbridge_relay.router import ANSWER_SECONDS, SILENCE_SECONDS, Close, Router
from browserbridge_shared import limits

BROWSER_IDS = st.sampled_from(["a", "b"])
KEEPALIVE = json.dumps({"type": "message", "payload": {"type": "extension_keepalive"}})


def frame(payload, **fields):
    return json.dumps({"type": "message", "payload": payload, **fields})


def announce(browser_id):
    return frame({"type": "browser_presence_announce", "browserInstanceId": browser_id})


def browser_and_caller(router):
    space = "one"
    browser, _ = router.join(Admitted("extension", space, None), 0)
    router.receive(browser, announce("a"), 0)
    return browser, router.join(Admitted("mcp", space, None), 0)[0]


def test_unanswered_requests_give_up_their_slots():
    router = Router(["one", "two"])
    browser, caller = browser_and_caller(router)
    for _ in range(limits.REQUESTS_PER_BROWSER):
        router.receive(caller, frame({"type": "read"}), 0)
    router.receive(browser, KEEPALIVE, ANSWER_SECONDS - 1)
    assert router.expire(ANSWER_SECONDS - 1) == []

    errors = [json.loads(send.text)["error"] for send in router.expire(ANSWER_SECONDS)]
    assert len(errors) == limits.REQUESTS_PER_BROWSER
    assert {(error["code"], error["forwarded"]) for error in errors} == {("timeout", True)}
    (send,) = router.receive(caller, frame({"type": "read"}), ANSWER_SECONDS)
    assert send.peer is browser


def test_presence_expires_without_keepalives():
    router = Router(["one", "two"])
    browser, _ = browser_and_caller(router)
    router.receive(browser, KEEPALIVE, 20)
    assert router.expire(SILENCE_SECONDS) == []
    (close,) = router.expire(SILENCE_SECONDS + 20)
    assert isinstance(close, Close)
    assert close.peer is browser
    assert browser.space.browsers == {}


class Routing(RuleBasedStateMachine):
    """Each request ends exactly once, at its caller, and only its own browser can answer it."""

    browsers = Bundle("browsers")
    callers = Bundle("callers")

    def __init__(self):
        super().__init__()
        self.router = Router(["one", "two"])
        self.spaces = ["one", "two"]
        self.now = 0
        self.connected = set()
        self.numbers = itertools.count()
        self.callers_by_id = {}
        self.forwarded = {}

    def join(self, role, space):
        peer, _ = self.router.join(Admitted(role, self.spaces[space], None), self.now)
        self.connected.add(peer)
        return peer

    def check(self, effects, sender=None):
        for effect in effects:
            assert effect.peer in self.connected
            if isinstance(effect, Close):
                self.connected.remove(effect.peer)
                continue
            sent = json.loads(effect.text)
            if effect.peer.role == "extension":
                assert effect.peer.space is sender.space
                assert sent["payload"]["meantFor"] in (None, effect.peer.browser_id)
                self.forwarded[sent["payload"]["callerId"]] = (effect.peer, sent["id"])
                continue
            assert self.callers_by_id.pop(sent["id"]) is effect.peer
            if sent["type"] == "message":
                assert self.forwarded[sent["id"]] == (sender, sent["payload"]["answers"])
            else:
                assert sent["error"].get("forwarded", False) == (sent["id"] in self.forwarded)

    @rule(target=browsers, space=st.integers(0, 1), browser_id=BROWSER_IDS)
    def add_browser(self, space, browser_id):
        peer = self.join("extension", space)
        self.check(self.router.receive(peer, announce(browser_id), self.now))
        return peer

    @rule(target=callers, space=st.integers(0, 1))
    def add_caller(self, space):
        return self.join("mcp", space)

    @rule(caller=callers, browser_id=st.none() | BROWSER_IDS)
    def ask(self, caller, browser_id):
        caller_id = str(next(self.numbers))
        self.callers_by_id[caller_id] = caller
        payload = {"type": "read", "meantFor": browser_id, "callerId": caller_id}
        text = frame(payload, id=caller_id, target={"browserInstanceId": browser_id})
        self.check(self.router.receive(caller, text, self.now), caller)

    @rule(browser=browsers)
    def answer_every_request_ever_made(self, browser):
        for _, relay_id in self.forwarded.values():
            text = frame({"type": "answer", "answers": relay_id}, id=relay_id)
            self.check(self.router.receive(browser, text, self.now), browser)

    @rule(peer=browsers | callers)
    def disconnect(self, peer):
        self.connected.discard(peer)
        self.check(self.router.leave(peer))

    @rule(seconds=st.sampled_from([1, 25]))
    def wait(self, seconds):
        self.now += seconds
        self.check(self.router.expire(self.now))

    def teardown(self):
        self.wait(ANSWER_SECONDS + SILENCE_SECONDS)
        assert not self.connected & set(self.callers_by_id.values())
        assert not any(peer.open_requests for peer in self.connected)


TestRouting = Routing.TestCase
TestRouting.settings = settings(max_examples=100, derandomize=True, deadline=None, database=None)
