import assert from "node:assert/strict";
import { test } from "node:test";
import { parseKey } from "../../../clients/extension/background/engine/input/keys.ts";
import { compareText } from "../../../clients/extension/background/engine/targets/compare-text.ts";
import {
  pickOption,
  showsChoice,
} from "../../../clients/extension/background/steps/fields/options.ts";

const verdicts = {
  reformatted: [
    ["4155550123", "(415) 555-0123"],
    ["4155550123", "+1 415 555 0123"],
    ["415.555.0123", "(415) 555-0123"],
    ["1250.5", "$1,250.50"],
    ["1250.5", "1.250,50 €"],
    ["1,250.50", "1250.5"],
    ["1250", "1 250"],
    ["-3", "−3.00"],
    ["09", "9"],
    ["0123", "01/23"],
    ["12345678901", "123.456.789-01"],
    ["4242424242424242", "4242 4242 4242 4242"],
    ["at611904", "AT61 1904"],
    ["", "+1 (___) ___-____"],
  ],
  lost: [
    ["1250", "12.50"],
    ["1250", "125.0"],
    ["12.50", "1250"],
    ["1.250", "1250"],
    ["0.125", "125"],
    ["1,250.50", "125050"],
    ["5", "-5"],
    ["-5", "5"],
    ["5", ".5"],
    ["01234", "1234"],
    ["12345678901234567", "12345678901234568"],
    ["415", "+1 (415) ___-____"],
    ["+14155550123", "+114155550123"],
    ["ann.lee@example.org", "annlee@example.org"],
    ["Zoë", "Zo"],
    ["", "old"],
    ["text", ""],
  ],
};

for (const [verdict, pairs] of Object.entries(verdicts)) {
  for (const [given, shown] of pairs) {
    test(`"${given}" shown as "${shown}" is ${verdict}`, () => {
      assert.equal(compareText(given, shown), verdict);
    });
  }
}

test("an option is picked by its whole label or by whole words, never by a guess", () => {
  const pick = (value: string) =>
    pickOption(["Guinea", "Papua New Guinea", "Nigeria", "New Zealand"], String, value);
  assert.equal(pick("guinea"), "Guinea");
  assert.equal(pick("Papua"), "Papua New Guinea");
  assert.throws(() => pick("Niger"), { code: "option_not_found", message: /options: Nigeria;/ });
  assert.throws(() => pick("New"), { code: "ambiguous_target" });
});

test("a field may show part of an option, but not another option", () => {
  assert.ok(showsChoice(["Ann Lee"], [], "Ann Lee ann@example.org"));
  assert.ok(!showsChoice(["Papua New Guinea"], ["Papua New Guinea"], "Guinea"));
});

test("keys are read loosely, and text is no key", () => {
  assert.deepEqual(parseKey("ctrl+A"), parseKey("Control+a"));
  assert.equal(parseKey("Control++").key, "+");
  for (const wrong of ["hello", "", "Hyper+a", "constructor"])
    assert.throws(() => parseKey(wrong), { code: "invalid_tool_input" });
});
