import assert from "node:assert/strict";
import { test } from "node:test";
import { retryDelayMs } from "../../../clients/extension/background/backoff.ts";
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
