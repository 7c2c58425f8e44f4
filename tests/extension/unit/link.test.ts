import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import { setImmediate as settled } from "node:timers/promises";
import { Link } from "../../../clients/extension/background/link.ts";
import type { Failure } from "../../../clients/extension/protocol/commands.ts";
import {
  type Answer,
  CLOSE_REPLACED,
  LIMITS,
} from "../../../clients/extension/protocol/generated.ts";

const KEEPALIVE_MS = LIMITS.KEEPALIVE_SECONDS * 1000;

class FakeSocket {
  static latest: FakeSocket;
  sent: { id?: string; payload: Answer }[] = [];
  closed = false;
  bufferedAmount = 0;
  onopen = () => {};
  onmessage = (_event: { data: string }) => {};
  onclose = (_event: { code: number }) => {};

  constructor() {
    FakeSocket.latest = this;
  }

  send(frame: string) {
    this.sent.push(JSON.parse(frame));
  }

  close() {
    this.closed = true;
  }

  deliver(payload: unknown, id?: string) {
    this.onmessage({ data: JSON.stringify({ type: "message", id, payload }) });
  }
}

let now = 0;

beforeEach(() => {
  Object.assign(globalThis, { WebSocket: FakeSocket });
  mock.timers.enable({ apis: ["setTimeout"] });
  mock.method(Date, "now", () => now);
});
afterEach(() => mock.reset());

function pass(ms: number) {
  now += ms;
  mock.timers.tick(ms);
}

function opening() {
  const failures: Failure["cause"][] = [];
  const pending: ((answer: Answer) => void)[] = [];
  const link = new Link({
    url: "ws://relay.invalid",
    token: "a-token",
    identity: { browserInstanceId: "b1" },
    answer: () => new Promise((resolve) => pending.push(resolve)),
    onConnected() {},
    onFailed: ({ cause }) => failures.push(cause),
  });
  return { link, socket: FakeSocket.latest, failures, pending };
}

function connected() {
  const parts = opening();
  parts.socket.onopen();
  parts.socket.deliver({ type: "auth_success" });
  parts.socket.sent.length = 0;
  return parts;
}

async function answerTo(text: string) {
  const { socket, pending } = connected();
  socket.deliver({ type: "observe" }, "r1");
  pending[0]({ type: "observe_response", ok: true, data: { text } });
  await settled();
  assert.equal(socket.sent[0].id, "r1");
  return socket.sent[0].payload;
}

test("a relay that never answers the token is given up", () => {
  const { socket, failures } = opening();
  socket.onopen();
  pass(LIMITS.AUTH_SECONDS * 1000);
  socket.onclose({ code: 1006 });
  assert.deepEqual(failures, ["no_answer"]);
  assert.ok(socket.closed);
});

test("nothing is served or announced before authentication", () => {
  const { socket, pending } = opening();
  socket.onopen();
  socket.deliver({ type: "browser_presence_request" });
  socket.deliver({ type: "list_tabs" }, "r1");
  assert.deepEqual(
    socket.sent.map(({ payload }) => payload.type),
    ["auth"],
  );
  assert.equal(pending.length, 0);
});

test("an idle link sends keepalives and nothing else, whatever noise arrives", () => {
  const { socket, failures } = connected();
  for (const data of ["{", "null", "[]", '{"type":"error","id":"r1"}']) socket.onmessage({ data });
  for (let i = 0; i < 3; i++) pass(KEEPALIVE_MS);
  const keepalive = { type: "message", payload: { type: "extension_keepalive" } };
  assert.deepEqual(socket.sent, [keepalive, keepalive, keepalive]);
  assert.deepEqual(failures, []);
});

test("after sleep the link counts as lost, by the alarm or by the next keepalive", () => {
  for (const notice of [(link: Link) => link.failIfSlept(), () => pass(KEEPALIVE_MS)]) {
    const { link, socket, failures } = connected();
    link.failIfSlept();
    assert.deepEqual(failures, []);
    now += 3_600_000;
    notice(link);
    assert.deepEqual(failures, ["lost"]);
    assert.deepEqual(socket.sent, []);
  }
});

test("being replaced is told from losing the link, and our own close is neither", () => {
  const [replaced, lost, stopped] = [connected(), connected(), connected()];
  replaced.socket.onclose({ code: CLOSE_REPLACED });
  lost.socket.onclose({ code: 1006 });
  stopped.link.close();
  stopped.socket.onclose({ code: CLOSE_REPLACED });
  assert.deepEqual(
    [replaced.failures, lost.failures, stopped.failures],
    [["replaced"], ["lost"], []],
  );
});

test("a closed link takes no request, and its late answer goes nowhere", async () => {
  const first = connected();
  first.socket.deliver({ type: "list_tabs" }, "r1");
  first.link.close();
  first.socket.deliver({ type: "list_tabs" }, "r2");
  const second = connected();
  first.pending[0]({ type: "tab_list", ok: true });
  await settled();
  assert.equal(first.pending.length, 1);
  assert.deepEqual([first.socket.sent, second.socket.sent], [[], []]);
});

test("the frame limit counts bytes, not characters", async () => {
  const characters = LIMITS.FRAME_BYTES / 2;
  assert.equal((await answerTo("a".repeat(characters))).ok, true);
  const refused = await answerTo("語".repeat(characters));
  assert.equal(refused.type, "observe_response");
  assert.equal(refused.error?.code, "too_large");
});

test("half a surrogate pair does not spoil the frame", async () => {
  assert.deepEqual((await answerTo("😀\ud83d")).data, { text: "😀\ufffd" });
});

test("requests in flight are bounded", async () => {
  const { socket, pending } = connected();
  for (let i = 0; i <= LIMITS.REQUESTS_PER_BROWSER; i++)
    socket.deliver({ type: "observe" }, `r${i}`);
  assert.deepEqual(
    socket.sent.map(({ payload }) => payload.error?.code),
    ["browser_busy"],
  );
  pending[0]({ type: "observe_response", ok: true });
  await settled();
  socket.deliver({ type: "observe" }, "again");
  assert.equal(pending.length, LIMITS.REQUESTS_PER_BROWSER + 1);
});

test("a relay that does not read is dropped", () => {
  const { socket, failures } = connected();
  socket.bufferedAmount = LIMITS.UNSENT_BYTES + 1;
  pass(KEEPALIVE_MS);
  assert.deepEqual(failures, ["lost"]);
});
