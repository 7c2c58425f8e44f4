"""Routers on a bus of our own, with no sockets and a clock of our own."""

import json
from collections import defaultdict, deque

from browserbridge_relay.authentication import Authenticated
from browserbridge_relay.cluster import mesh
from browserbridge_relay.effects import Close, Publish, Reconnect, Report, Send
from browserbridge_relay.pairings import Credential
from browserbridge_relay.router import Router
from tests.relay.peers import message

SPACES = ["one", "two"]
# Small, so that messages span packets.
PACKET_BYTES = 400


class Client:
    def __init__(self, node, peer):
        self.node, self.peer = node, peer
        self.inbox = []
        self.close_code = None

    def send(self, payload, **fields):
        self.node.router.receive(self.peer, message(payload, **fields), self.node.world.now)
        self.node.act()

    def ask(self, browser_id=None, id="1", alone=None, **fields):
        target = {"browserInstanceId": browser_id, "alone": alone}
        self.send({"type": "read", **fields}, id=id, target=target)

    def take(self):
        taken, self.inbox = self.inbox, []
        return taken

    def errors(self):
        return [(each["error"]["code"], "forwarded" in each["error"]) for each in self.take()]

    def listing(self, **fields):
        self.send({"type": "list_browsers", **fields})
        return self.inbox.pop()["payload"]["data"]

    def listed(self):
        return [each["browserInstanceId"] for each in self.listing()["browsers"]]

    def leave(self):
        self.close_code = 1000
        self.node.router.leave(self.peer)
        self.node.act()


class Node:
    def __init__(self, world, node_id, skew):
        self.world, self.id = world, node_id
        self.is_bus_busy = False
        self.router = Router(
            SPACES, node_id, lambda: 1e9 + world.now + skew, lambda: self.is_bus_busy
        )
        self.clients = {}
        self.reasons = []
        # By sender and subject, as NATS keeps the order only within those.
        self.packets = defaultdict(deque)
        self.is_on_bus = False
        self.can_reach_bus = True
        self.is_running = True

    def join(self, role, space="one", paired_id=None, features=None):
        credential = Credential(space, paired_id, "hash", 0) if paired_id else None
        peer = self.router.join(
            Authenticated(role, space, None, features, credential), self.world.now
        )
        client = self.clients[peer] = Client(self, peer)
        self.act()
        client.take()
        return client

    def caller(self, space="one", features=None):
        return self.join("mcp", space, features=features)

    def browser(self, browser_id, space="one", is_paired=False, **identity):
        client = self.join("extension", space, browser_id if is_paired else None)
        client.send(
            {"type": "browser_presence_announce", "browserInstanceId": browser_id, **identity}
        )
        return client

    def lose_bus(self):
        self.is_on_bus = False
        self.packets.clear()
        self.router.cluster.mesh.disconnect()
        self.act()

    def tick(self):
        if self.id and self.can_reach_bus and not self.is_on_bus:
            self.is_on_bus = True
            self.router.cluster.mesh.connect(PACKET_BYTES, self.world.now)
        self.router.tick(self.world.now)
        self.act()

    def read(self, packets):
        self.router.cluster.mesh.receive(packets.popleft(), self.world.now)
        self.act()

    def act(self):
        for effect in self.router.take_effects():
            match effect:
                case Send():
                    client, frame = self.clients[effect.peer], json.loads(effect.text)
                    assert client.close_code is None
                    client.inbox.append(frame)
                    self.world.on_frame(client, frame)
                case Close():
                    self.clients[effect.peer].close_code = effect.code
                case Report():
                    self.reasons.append(effect.reason)
                case Reconnect():
                    self.lose_bus()
                case Publish() if self.is_on_bus:
                    assert len(effect.packet) <= PACKET_BYTES
                    for node in self.world.nodes:
                        if node.is_on_bus and effect.node_id in (None, node.id):
                            node.packets[self.id, effect.node_id].append(effect.packet)


class World:
    def __init__(self):
        self.now = 100.0
        self.nodes = []
        self.is_bus_frozen = False
        self.on_frame = lambda client, frame: None

    def node(self, node_id=None, skew=0):
        self.nodes.append(Node(self, node_id, skew))
        return self.nodes[-1]

    def cluster(self, count):
        nodes = [self.node(f"n{number}") for number in range(count)]
        self.settle()
        return nodes

    def waiting(self):
        nodes = [] if self.is_bus_frozen else [node for node in self.nodes if node.is_running]
        return [(node, packets) for node in nodes for packets in node.packets.values() if packets]

    def deliver(self):
        while waiting := self.waiting():
            node, packets = waiting[0]
            while packets and node.is_on_bus:
                node.read(packets)

    def wait(self, seconds):
        for _ in range(round(seconds / mesh.TICK_SECONDS)):
            self.now += mesh.TICK_SECONDS
            for node in self.nodes:
                if node.is_running:
                    node.tick()
            self.deliver()

    def settle(self):
        self.wait(mesh.SETTLE_SECONDS + 2)
