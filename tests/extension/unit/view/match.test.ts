import assert from "node:assert/strict";
import { test } from "node:test";
import {
  bestMatches,
  hasRole,
  Match,
  matcherFor,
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
    ["Name", " Name (required): ", Match.sameCase],
    ["Don't save", "Don’t   save", Match.sameCase],
    ["PDF", "ＰＤＦ", Match.sameCase],
    ["كتاب", "كِتَاب", Match.sameCase],
    ["*", "*", Match.sameCase],
  ]);
});

test("a negation, a longer number and a longer address are not what was asked for", () => {
  assertScores([
    ["save", "Do not save", Match.inWord],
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
