import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import { setImmediate as settled } from "node:timers/promises";
import { Link, type SealedChannel } from "../../../clients/extension/background/relay/link.ts";
import type { Failure } from "../../../clients/extension/protocol/commands.ts";
import {
  type Answer,
  CLOSE_REPLACED,
  CLOSE_REVOKED,
  FEATURE_KEEPALIVE_ACK,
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

/** As long as real sealing makes an answer. */
const ENCODING: SealedChannel = {
  async exchange(payload, respond) {
    const ciphertext = Buffer.from(`${await respond(payload)}${" ".repeat(16)}`).toString("base64");
    return JSON.stringify({ type: "sealed_answer", nonce: "n".repeat(16), ciphertext });
  },
  onNoticeRefused() {},
};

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

function opening(sealed?: SealedChannel) {
  const failures: Failure["cause"][] = [];
  const pending: ((answer: Answer) => void)[] = [];
  const link = new Link({
    url: "ws://relay.invalid",
    token: "a-token",
    identity: { browserInstanceId: "b1" },
    sealed,
    answer: () => new Promise((resolve) => pending.push(resolve)),
    onConnected() {},
    onFailed: ({ cause }) => failures.push(cause),
  });
  return { link, socket: FakeSocket.latest, failures, pending };
}

function connected(features: string[] = [], sealed?: SealedChannel) {
  const parts = opening(sealed);
  parts.socket.onopen();
  parts.socket.deliver({ type: "auth_success", features });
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
  await settled();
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

test("a half-open link is noticed within 45 s, and one that answers is kept", () => {
  const { socket, failures } = connected([FEATURE_KEEPALIVE_ACK]);
  for (let i = 0; i < 5; i++) {
    pass(KEEPALIVE_MS);
    socket.deliver({ type: "keepalive_ack" });
  }
  assert.deepEqual(failures, []);
  for (let second = 0; second < 45; second++) pass(1000);
  assert.deepEqual(failures, ["lost"]);
});

test("a large answer on a slow line is no dead link, until it stops moving", () => {
  const { socket, failures } = connected([FEATURE_KEEPALIVE_ACK]);
  socket.bufferedAmount = LIMITS.FRAME_BYTES;
  for (let i = 0; i < 5; i++) {
    socket.bufferedAmount -= 10_000;
    pass(KEEPALIVE_MS);
  }
  assert.deepEqual(failures, []);
  pass(KEEPALIVE_MS);
  assert.deepEqual(failures, ["lost"]);
});

test("a relay that is full, restarting or without its store does not mean a wrong token", () => {
  const refusedWith = (code: string, sealed?: SealedChannel) => {
    const { socket, failures } = opening(sealed);
    socket.onopen();
    socket.onmessage({ data: JSON.stringify({ type: "error", error: { code } }) });
    return failures[0];
  };
  const closedWith = (code: number) => {
    const { socket, failures } = connected();
    socket.onclose({ code });
    return failures[0];
  };
  assert.equal(refusedWith("store_unavailable", ENCODING), "busy");
  assert.equal(refusedWith("connection_failed"), "busy");
  assert.equal(refusedWith("auth_failed"), "token_refused");
  assert.equal(refusedWith("auth_failed", ENCODING), "pairing_refused");
  assert.deepEqual([1012, 1013, CLOSE_REVOKED].map(closedWith), ["restarting", "busy", "revoked"]);
});

test("a sealed answer fits a frame, and too_large and browser_busy are sealed too", async () => {
  const { socket, pending } = connected([], ENCODING);
  for (let i = 0; i <= LIMITS.REQUESTS_PER_BROWSER; i++) {
    socket.deliver({ type: "observe" }, `r${i}`);
  }
  const longestScreenshot = Math.ceil((LIMITS.FRAME_BYTES * 0.55 * 4) / 3) + 2000;
  const lengths = [longestScreenshot, 783_000, 786_000];
  for (const [index, length] of lengths.entries()) {
    pending[index]({ type: "observe_response", ok: true, data: { text: "a".repeat(length) } });
  }
  await settled();
  const codes = socket.sent.map((frame) => {
    assert.ok(JSON.stringify(frame).length < LIMITS.FRAME_BYTES - LIMITS.KIB);
    const { ciphertext } = frame.payload as unknown as { ciphertext: string };
    return JSON.parse(atob(ciphertext)).error?.code;
  });
  assert.deepEqual(codes, ["browser_busy", undefined, undefined, "too_large"]);
});

test("a request that is opened after the person disconnected does not run", async () => {
  const slow: SealedChannel = {
    ...ENCODING,
    exchange: (payload, respond) => settled().then(() => respond(payload)),
  };
  const { link, socket, pending } = connected([], slow);
  socket.deliver({ type: "perform_action" }, "r1");
  link.close();
  await settled();
  assert.deepEqual([pending, socket.sent], [[], []]);
});
