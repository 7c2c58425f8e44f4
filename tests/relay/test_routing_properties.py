"""The routing logic as a state machine, under any order of events and faults."""

import itertools
import random

import pytest

from browserbridge_relay.open_requests import ANSWER_SECONDS
from browserbridge_relay.peer_table import SILENCE_SECONDS
from tests.relay.simulation import SPACES, World

BROWSER_IDS = ["a", "b", "c"]


class Run:
    """A request reaches its own browser at most once, and ends exactly once, at its caller."""

    def __init__(self, seed, node_count):
        self.random = random.Random(seed)
        self.world = World()
        self.world.on_frame = self.check_frame
        self.numbers = itertools.count()
        self.browsers, self.callers = [], []
        self.waiting, self.delivered, self.refused_unsent, self.answered = {}, {}, set(), set()
        for _ in range(node_count):
            self.add_node(is_clustered=node_count > 1)
        self.world.settle()

    def check_frame(self, client, frame):
        payload = frame.get("payload", {})
        if payload.get("type") == "read":
            number = payload["number"]
            assert number not in self.delivered
            assert number not in self.refused_unsent
            assert payload["space"] == client.peer.space_name
            assert payload["meantFor"] in (None, client.peer.browser_id)
            self.delivered[number] = (client, frame["id"])
        elif "id" in frame:
            number = frame["id"]
            assert self.waiting.pop(number) is client
            if payload:
                browser, relay_id = self.delivered[number]
                assert (payload["from"], payload["answers"]) == (id(browser), relay_id)
                self.answered.add(number)
            elif not frame["error"].get("forwarded"):
                assert number not in self.delivered
                self.refused_unsent.add(number)
            elif not client.node.id:
                assert number in self.delivered

    def pick(self, clients):
        alive = [each for each in clients if each.node.is_running and not each.close_code]
        return self.random.choice(alive) if alive else None

    def any_node(self):
        return self.random.choice([node for node in self.world.nodes if node.is_running])

    def add_node(self, is_clustered=True):
        node_id = f"{self.random.randrange(10)}n{next(self.numbers)}" if is_clustered else None
        self.world.node(node_id, skew=self.random.choice([-30, 0, 30]))

    def add_browser(self):
        browser_id, space = self.random.choice(BROWSER_IDS), self.random.choice(SPACES)
        self.browsers.append(self.any_node().browser(browser_id, space))

    def add_caller(self):
        self.callers.append(self.any_node().caller(self.random.choice(SPACES)))

    def ask(self):
        if caller := self.pick(self.callers):
            number, browser_id = str(next(self.numbers)), self.random.choice([None, *BROWSER_IDS])
            self.waiting[number] = caller
            facts = {"number": number, "meantFor": browser_id, "space": caller.peer.space_name}
            ballast = "x" * self.random.choice([0, 700])
            caller.ask(browser_id, number, self.random.random() < 0.1, ballast=ballast, **facts)

    def answer_anybodys_requests(self):
        if browser := self.pick(self.browsers):
            for _, relay_id in list(self.delivered.values())[-8:]:
                answer = {"type": "answer", "answers": relay_id, "from": id(browser)}
                browser.send(answer, id=relay_id)

    def disconnect(self):
        if client := self.pick(self.browsers + self.callers):
            client.leave()

    def check_listing(self):
        if caller := self.pick(self.callers):
            listed = caller.listed()
            ever = {b.peer.browser_id for b in self.in_space_of(caller)}
            assert len(listed) == len(ever.intersection(listed))

    def in_space_of(self, caller):
        return [b for b in self.browsers if b.peer.space_name == caller.peer.space_name]

    def wait(self):
        self.world.wait(self.random.choice([0.5, 0.5, 2, 7]))

    def deliver_some(self):
        for _ in range(self.random.randrange(12)):
            if waiting := self.world.waiting():
                node, packets = self.random.choice(waiting)
                node.read(packets)

    def lose_or_repeat_a_packet(self):
        if waiting := self.world.waiting():
            _, packets = self.random.choice(waiting)
            self.random.choice([packets.popleft, lambda: packets.append(packets[0])])()

    def cut_off_or_reconnect(self):
        node = self.any_node()
        node.can_reach_bus = self.random.random() < 0.8
        node.lose_bus()

    def freeze_a_node(self):
        node = self.any_node()
        node.is_running = False
        self.wait()
        node.is_running = True

    def freeze_the_bus(self):
        self.world.is_bus_frozen = True
        self.wait()
        self.world.is_bus_frozen = False

    def replace_a_node(self):
        node = self.any_node()
        if self.random.random() < 0.5:
            node.router.start_draining()
            self.deliver_some()
            node.router.stop()
            node.act()
        node.is_running = node.is_on_bus = False
        self.add_node()

    def play(self):
        steps = {
            self.add_browser: 4,
            self.add_caller: 2,
            self.ask: 12,
            self.answer_anybodys_requests: 10,
            self.disconnect: 2,
            self.check_listing: 2,
            self.wait: 2,
        }
        if len(self.world.nodes) > 1:
            steps |= {self.deliver_some: 12, self.lose_or_repeat_a_packet: 1}
            faults = [self.cut_off_or_reconnect, self.freeze_a_node, self.freeze_the_bus]
            steps |= dict.fromkeys([*faults, self.replace_a_node], 0.3)
        for step in self.random.choices(list(steps), list(steps.values()), k=200):
            step()

    def check_that_all_agree(self):
        nodes = [node for node in self.world.nodes if node.is_running]
        for node in nodes:
            node.can_reach_bus = True
        self.world.wait(14)
        for node, space in itertools.product(nodes, SPACES):
            caller = node.caller(space)
            online = [b for b in self.in_space_of(caller) if b.node in nodes and not b.close_code]
            assert caller.listed() == sorted(browser.peer.browser_id for browser in online)
            assert "partial" not in caller.listing()

    def check_that_nothing_is_left(self):
        self.world.wait(max(ANSWER_SECONDS, SILENCE_SECONDS) + 1)
        assert not self.pick(self.waiting.values())
        for node in self.world.nodes:
            if node.is_running:
                assert len(node.router.requests) == 0
                assert not any(space.browsers for space in node.router.peer_table.spaces.values())


@pytest.mark.parametrize(("node_count", "runs"), [(1, 60), (3, 30)])
def test_every_request_ends_once_and_the_nodes_agree(node_count, runs):
    answered = 0
    for seed in range(runs):
        print("seed", seed)
        run = Run(seed, node_count)
        run.play()
        run.check_that_all_agree()
        run.check_that_nothing_is_left()
        answered += len(run.answered)
    assert answered > runs
