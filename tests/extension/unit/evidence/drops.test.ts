import assert from "node:assert/strict";
import { test } from "node:test";
import {
  countDropped,
  droppedUntil,
} from "../../../../clients/extension/background/evidence/drops.ts";

test("a request that was dropped under way is a lost failure unless it ends well", () => {
  const log = { dropped: 0 };
  const script = (at: number) => ({ at, id: at, method: "GET", url: "/a.js", resource: "script" });
  const [first, second] = [script(1), script(2)];
  for (const request of [first, second]) countDropped(log, "requests", request);
  assert.deepEqual(droppedUntil(log), { "requests:script": 2, "failures:unknown": 2 });
  Object.assign(first, { status: 500, durationMs: 1 });
  Object.assign(second, { status: 200, durationMs: 1 });
  assert.deepEqual(droppedUntil(log), { "requests:script": 2, "failures:500": 1 });
});
