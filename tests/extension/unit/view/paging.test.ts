import assert from "node:assert/strict";
import { test } from "node:test";
import o200k from "gpt-tokenizer/bpeRanks/o200k_base";
import { formatEntry, linesOf } from "../../../../clients/extension/background/view/lines.ts";
import { markdownOf } from "../../../../clients/extension/background/view/markdown.ts";
import {
  fitPage,
  type Position,
  pageOf,
  START,
  type View,
} from "../../../../clients/extension/background/view/paging.ts";
import {
  resultCost,
  resultJson,
  tokenCost,
  useVocabulary,
} from "../../../../clients/extension/background/view/tokens.ts";
import { savedTree } from "./saved-trees.ts";

useVocabulary(o200k);

function allPages(view: View, budget: number): string[] {
  const pages: string[] = [];
  for (let from: Position | undefined = START; from; ) {
    const { text, next } = pageOf(view, from, { tokens: budget });
    assert.ok(pages.push(text) < 1000, "paging does not end");
    from = next;
  }
  return pages;
}

test("pages keep to the budget, and hold each line once and in order", () => {
  const entries = linesOf(savedTree("list"));
  const pages = allPages({ entries }, 60);
  assert.ok(pages.length > 5);
  for (const page of pages) assert.ok(tokenCost(page) <= 60, page);
  assert.deepEqual(
    pages.join("\n").split("\n"),
    entries.map((entry) => formatEntry(entry)),
  );
});

test("the first page ends where the view says, and the next goes on from there", () => {
  assert.deepEqual(allPages({ entries: ["a", "b", "c", "d"], firstPage: 1 }, 100), [
    "a",
    "b\nc\nd",
  ]);
});

test("each part of a split passage is marked as page text", () => {
  const entries = linesOf(savedTree("article")).slice(-1);
  const [first = "", ...later] = allPages({ entries }, 30);
  assert.ok(later.length > 1 && later.every((page) => page.startsWith("> …")));
  assert.equal(first + later.map((page) => page.slice(3)).join(""), `> ${entries[0]?.body}`);
});

test("any budget moves on, loses nothing, and never splits a character", () => {
  const [, passage = ""] = markdownOf(savedTree("nonLatin"), "https://site.example/");
  assert.match(passage, /😀.*𠮷/);
  for (let budget = 0; budget < 20; budget++) {
    const pages = allPages({ entries: [passage] }, budget);
    assert.equal(pages.join(""), passage);
    assert.ok(pages.every((page) => page.isWellFormed()));
  }
});

test("a whole result fits its budget and uses most of it, in any script", () => {
  for (const page of ["list", "nonLatin"]) {
    const view = { entries: linesOf(savedTree(page)) };
    for (const maxTokens of [60, 80, 100]) {
      const cost = resultCost(
        fitPage(view, START, { tokens: maxTokens }, (result) => result, resultJson),
      );
      assert.ok(cost <= maxTokens, `${page}: ${cost} of ${maxTokens}`);
      if (page === "list") assert.ok(cost > maxTokens - 20, `${cost} of ${maxTokens}`);
    }
  }
});
