import assert from "node:assert/strict";
import { test } from "node:test";
import { retryDelayMs } from "../../../clients/extension/background/relay/backoff.ts";
import { LIMITS } from "../../../clients/extension/protocol/generated.ts";

test("the delay grows, varies, and stays short after any outage", () => {
  const late = Array.from({ length: 50 }, () => retryDelayMs({ cause: "unreachable" }, 100_000));
  assert.ok(Math.min(...late) > retryDelayMs({ cause: "unreachable" }, 0));
  assert.ok(Math.max(...late) <= 3000);
  assert.ok(new Set(late).size > 1);
});

test("a wrong token is not tried often enough to hit the relay's limit", () => {
  assert.ok(retryDelayMs({ cause: "token_refused" }, 0) > 60_000 / LIMITS.FAILED_AUTHS_PER_MINUTE);
});

test("after a restart of the relay, browsers return over several seconds", () => {
  const delays = Array.from({ length: 2000 }, () => retryDelayMs({ cause: "restarting" }, 0));
  const seconds = new Set(delays.map((delay) => Math.floor(delay / 1000)));
  assert.deepEqual([...seconds].sort(), [0, 1, 2, 3, 4, 5]);
});

test("a busy relay is tried again soon", () => {
  assert.ok(retryDelayMs({ cause: "busy" }, 0) < 1000);
  assert.ok(retryDelayMs({ cause: "busy" }, 100) <= 10_000);
});
