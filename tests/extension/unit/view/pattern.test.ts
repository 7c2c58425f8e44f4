import assert from "node:assert/strict";
import { test } from "node:test";
import { maskToolText } from "../../../../clients/extension/background/privacy/mask-tool-text.ts";
import { Pattern } from "../../../../clients/extension/background/view/pattern.ts";

test("a long text is searched across its pieces, whose ends are no ends of lines", async () => {
  const text = `${"x".repeat(3995)}needle-1234${"x".repeat(9000)}`;
  assert.equal(await new Pattern("needle-\\d{4}", 60_000).indexIn(text), 3995);
  assert.equal(await new Pattern("^x+$", 60_000).indexIn(text), -1);
  assert.equal(await new Pattern("[^ -~]", 60_000).indexIn(text), -1);
});

test("a search that outlasts its budget fails, and does not pass for one without a match", async () => {
  const search = new Pattern("(.{1,50}){1,20}z$", 0).indexIn("az ".repeat(100_000));
  await assert.rejects(search, { code: "too_large" });
});

test("a tool's text that only looks like JSON is kept", () => {
  for (const text of ['"\\"'.repeat(3), `"${'\\"'.repeat(90_000)}`, '"a\\x" "b\\n\tc"'])
    assert.equal(maskToolText(text), text);
});
