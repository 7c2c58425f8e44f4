import assert from "node:assert/strict";
import { test } from "node:test";
import {
  type DeltaOptions,
  delta,
  forgetTab,
  isAnotherPage,
  lastSeenLines,
  rememberSeenLines,
  seenLinesOf,
} from "../../../../clients/extension/background/view/delta.ts";
import { linesOf } from "../../../../clients/extension/background/view/lines.ts";
import {
  findAll,
  isField,
  keyOf,
  type TreeNode,
} from "../../../../clients/extension/background/view/nodes.ts";
import { savedTree, textsOf } from "./saved-trees.ts";

const seen = (root: TreeNode) => seenLinesOf(root, linesOf(root));

function changes(page: string, from: string, to: string, options?: DeltaOptions): string[] {
  return textsOf(delta(seen(savedTree(page, from)), linesOf(savedTree(page, to)), options));
}

test("the same page has no delta", () => {
  assert.deepEqual(changes("table", "loaded", "loaded"), []);
});

test("a refused form shows what changed, with the alert first among what was added", () => {
  assert.deepEqual(changes("form", "loaded", "refused"), [
    "changed:",
    "textbox Name * = Ada Lovelace [required]",
    "textbox Email = ada@ [invalid]",
    "textbox Password [secret, filled]",
    "checkbox Accept the terms [checked]",
    "added:",
    "alert",
    "> Enter a valid email address.",
    "link Get help",
    "removed: It takes a minute.",
  ]);
});

test("a field that holds what the agent entered is reported only if it is invalid", () => {
  const asGiven = new Set(findAll(savedTree("form"), isField).map(keyOf));
  assert.deepEqual(changes("form", "loaded", "refused", { asGiven }).slice(0, 3), [
    "changed:",
    "textbox Email = ada@ [invalid]",
    "added:",
  ]);
});

test("rows are changed, added and removed one by one", () => {
  assert.deepEqual(changes("table", "loaded", "edited"), [
    "changed:",
    "> Oak desk | 11",
    "added:",
    "> Ash stool | 5",
    "button Edit (in: Ash stool)",
    "removed: Elm chair | 1",
  ]);
});

test("rows that were only rendered again give their controls, for the new refs", () => {
  const [title, ...lines] = changes("table", "edited", "redrawn");
  assert.deepEqual([title, lines.length], ["drawn again:", 15]);
  assert.ok(lines.includes("button Edit (in: Ash stool)"));
});

test("many removals are counted", () => {
  const [title, table, removed = ""] = changes("table", "redrawn", "emptied");
  assert.deepEqual([title, table], ["changed:", "table [0 rows]"]);
  // Of 14 rows, five are named. Their buttons go without saying.
  assert.match(removed, /^removed: Oak desk \| 11(; [^;]+){4}; and 9 more$/);
});

test("what came into view is reported only after a scroll", () => {
  assert.deepEqual(changes("list", "loaded", "scrolled"), []);
  assert.deepEqual(changes("list", "loaded", "scrolled", { scrolled: true }).slice(0, 3), [
    "now in view:",
    "> Post 21",
    "button Like (in: Post 21)",
  ]);
});

test("another document is a new page, and so is the same one with mostly new content", () => {
  const [before, list] = [seen(savedTree("table")), savedTree("list")];
  const isNew = (root: TreeNode) => isAnotherPage(before, root, linesOf(root));
  assert.ok(!isNew(savedTree("table", "redrawn")));
  assert.ok(isNew({ ...savedTree("table"), document: list.document }));
  assert.ok(isNew({ ...list, document: savedTree("table").document }));
});

test("each agent has its own baseline, which goes with its tab", () => {
  const [root, ada] = [savedTree("form"), { id: "ada" }];
  rememberSeenLines(ada, root, linesOf(root));
  forgetTab(11);
  assert.deepEqual(lastSeenLines(ada, 1), seen(root));
  assert.equal(lastSeenLines({ id: "bob" }, 1), undefined);
  forgetTab(1);
  assert.equal(lastSeenLines(ada, 1), undefined);
});
