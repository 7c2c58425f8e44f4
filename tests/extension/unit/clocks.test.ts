import assert from "node:assert/strict";
import { test } from "node:test";
import { isSecondApart } from "../../../clients/extension/content/watch/clocks.ts";

test("a time that moves by a second is a tick", () => {
  assert.ok(isSecondApart("09:41:07", "09:41:08"));
  assert.ok(isSecondApart("09:41:07", "09:41:09"));
  assert.ok(isSecondApart("09:59:59 AM", "10:00:00 AM"));
  assert.ok(isSecondApart("Expires in 5:00", "Expires in 4:59"));
});

test("any other change is not", () => {
  assert.ok(!isSecondApart("7", "8"));
  assert.ok(!isSecondApart("09:30", "09:45"));
  assert.ok(!isSecondApart("09:30", "10:31"));
  assert.ok(!isSecondApart("Draft 09:41:07", "Sent 09:41:08"));
});
