import assert from "node:assert/strict";
import { test } from "node:test";
import {
  bestMatches,
  hasRole,
  isQualified,
  Match,
  matcherFor,
  strictMatcherFor,
} from "../../../../clients/extension/background/view/match.ts";

function assertScores(cases: [wanted: string, text: string | undefined, score: number][]): void {
  for (const [wanted, text, score] of cases)
    assert.equal(matcherFor(wanted)(text), score, `${wanted} in ${text}`);
}

test("a closer match scores higher", () => {
  assertScores([
    ["Save", "Save", Match.sameCase],
    ["save", "Save", Match.exact],
    ["save", "Save as draft", Match.words],
    ["save", "Saved items", Match.wordStart],
    ["subscribe", "Unsubscribe", Match.inWord],
    ["subscribe", "Unsubscribe or subscribe", Match.words],
    ["save", "Delete", Match.none],
    ["save", undefined, Match.none],
    ["", "Save", Match.none],
  ]);
});

test("typography and the marks of a required field do not count", () => {
  assertScores([
    ["Name", "Name *", Match.sameCase],
    ["Name", " Name: ", Match.sameCase],
    ["Don't save", "Don’t   save", Match.sameCase],
    ["PDF", "ＰＤＦ", Match.sameCase],
    ["كتاب", "كِتَاب", Match.sameCase],
    ["*", "*", Match.sameCase],
  ]);
});

test("a longer number and a longer address are not what was asked for", () => {
  assertScores([
    ["Row 1", "Row 12", Match.inWord],
    ["a@b.example", "a@b.example.org", Match.inWord],
    ["50", "12.50", Match.inWord],
  ]);
});

test("only a script without spaces has a word boundary anywhere", () => {
  assertScores([
    ["確定", "注文を確定する", Match.words],
    ["менить", "Отменить", Match.inWord],
  ]);
});

test("a step that acts takes a name beside an icon, a count or a shortcut", () => {
  const names = ["💾 Save", "Save ▾", "+ Save", "Save >", "Save!", "Save (3)", "Save [1.2k]"];
  const shortcuts = ["Save Ctrl+S", "Save (Strg+Umschalt+S)", "Save ⇧⌘S", "Save (Ctrl + Enter)"];
  for (const name of [...names, ...shortcuts, "Save (F2)", "Save · 4", "← Save (2) ⌘S"])
    assert.equal(strictMatcherFor("save")(name), Match.words, name);
  assert.equal(strictMatcherFor("保存")("保存（S）"), Match.words);
});

test("a step that acts takes no name beside a word, a number or a sign", () => {
  const names = {
    Save: ["Don't save", "Save as", "Saved", "Save (not now)", "Save+Quit", "Save 2", "Save (S)"],
    保存: ["保存しない", "不保存"],
    저장: ["저장 안 함"],
    حفظ: ["عدم حفظ"],
    C: ["C++", "C#", "°C"],
    A: ["A+", "A -", "A +"],
    5: ["-5", "< 5", "5%", "5.5", "$5"],
  };
  for (const [wanted, others] of Object.entries(names))
    for (const name of others) assert.equal(strictMatcherFor(wanted)(name), Match.none, name);
});

test("a name that a view cut short works as it was printed", () => {
  const name = "Minutes of the meeting on the new warehouse in Leeds";
  assert.equal(strictMatcherFor(`${name.slice(0, 44)}…`)(name), Match.words);
  assert.equal(strictMatcherFor(name.slice(0, 44))(name), Match.none);
  assert.equal(strictMatcherFor("Save…")("Save nothing"), Match.none);
});

test("a phrase that opens a sentence is qualified by one short word before it", () => {
  assert.ok(isQualified("Saved", "⚠ Not saved."));
  assert.ok(isQualified("Сохранено", "Не сохранено"));
  assert.ok(!isQualified("Saved", "Changes saved"));
  assert.ok(!isQualified("saved", "Draft saved"));
});

test("the best matches are all that share the top score, if that is good enough", () => {
  assert.deepEqual(bestMatches(["Saved", "SAVE", "Save all", "Save"], matcherFor("save")), [
    "SAVE",
    "Save",
  ]);
  assert.deepEqual(bestMatches(["Autosave"], matcherFor("save")), []);
});

test("a role stands for its family, and not the other way round", () => {
  assert.ok(hasRole("searchbox", "Textbox"));
  assert.ok(hasRole("checkbox", "field"));
  assert.ok(!hasRole("textbox", "searchbox"));
  assert.ok(!hasRole("button", "constructor"));
});
