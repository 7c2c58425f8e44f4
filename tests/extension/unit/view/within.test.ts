import assert from "node:assert/strict";
import { test } from "node:test";
import { candidatesFor } from "../../../../clients/extension/background/view/candidates.ts";
import { contextOf } from "../../../../clients/extension/background/view/describe.ts";
import { savedTree } from "./saved-trees.ts";

/** The row, card or paragraph of each button that the target means. */
function find(page: string, text: string, within: string): string[] {
  return candidatesFor(savedTree(page), { text }, "control", within).map((node) => contextOf(node));
}

test("the text of a cell picks its row, though the page has it elsewhere too", () => {
  assert.deepEqual(find("table", "Edit", "Oak"), ["Oak desk | 12"]);
  assert.deepEqual(find("table", "Edit", "Pine shelf"), ["Pine shelf | 120"]);
});

test("a number does not pick the rows of longer numbers", () => {
  assert.deepEqual(find("table", "Edit", "12"), ["Oak desk | 12"]);
  assert.deepEqual(find("table", "Edit", "Crate 1"), ["Crate 1 | 40"]);
  assert.deepEqual(find("list", "Like", "Post 4"), ["Post 4"]);
});

test("the text may run across cells", () => {
  assert.deepEqual(find("table", "Edit", "Pine shelf 120"), ["Pine shelf | 120"]);
});

test("a row without the target never lends its text to another row, or to the page", () => {
  assert.deepEqual(find("table", "Delete", "Oak desk"), []);
  assert.deepEqual(find("table", "Edit", "Elm chair"), []);
  assert.deepEqual(find("table", "Archive", "Elm chair"), []);
});

test("a card is picked by its exact title, and has only its own buttons", () => {
  assert.deepEqual(find("modal", "Buy", "Pro"), ["Pro"]);
  assert.deepEqual(find("modal", "Trial", "Basic"), []);
});

test("a heading stands for what follows it, up to the next of its rank", () => {
  assert.deepEqual(find("modal", "Change", "Billing"), ["Visa card"]);
  assert.deepEqual(find("modal", "Change", "Shipping"), ["Main Street"]);
});
