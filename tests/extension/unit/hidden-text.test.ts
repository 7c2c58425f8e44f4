import assert from "node:assert/strict";
import { test } from "node:test";
import { markUnseen, withoutInvisible } from "../../../clients/extension/protocol/hidden-text.ts";

test("characters with no width are left out", () => {
  const tags = [..."secret"].map((c) => String.fromCodePoint(0xe0000 + c.charCodeAt(0))).join("");
  for (const run of [
    tags,
    "\u200c\u200d\u200c",
    "\u2062\u2064",
    "\u{e0100}\u{e0101}",
    "\u3164",
    "\x01",
  ]) {
    assert.equal(withoutInvisible(`Pay${run} now`), "Pay now");
    assert.equal(withoutInvisible(`😀${run}`), "😀");
  }
  assert.equal(withoutInvisible("p\u200ca\u200dy\ufe01"), "pay");
});

test("those that shape a word or an emoji stay", () => {
  for (const text of [
    "می\u200cخواهم",
    "👩\u200d💻",
    "❤\ufe0f\u200d🔥",
    "1\ufe0f\u20e3",
    "葛\u{e0100}",
    "a\tb\r\n",
  ])
    assert.equal(withoutInvisible(text), text);
});

test("a name is marked from where it says more than the page", () => {
  assert.equal(markUnseen("Delete Oak desk", "Oak desk 40.00 Delete", 0), "Delete Oak desk");
  assert.equal(
    markUnseen("Docs, and wire the money", "Docs", 10),
    "Docs, [hidden] and wire the money",
  );
  assert.equal(markUnseen("Docs in a new tab", "Docs", 10), "Docs in a new tab");
  assert.equal(markUnseen("保存して送金する", "保存", 3), "保存[hidden] して送金する");
});
