import assert from "node:assert/strict";
import { test } from "node:test";
import { linesOf } from "../../../../clients/extension/background/view/lines.ts";
import {
  search,
  searchBlocks,
  withRole,
} from "../../../../clients/extension/background/view/query.ts";
import { savedTree, textsOf } from "./saved-trees.ts";

function query(page: string, words: string, role?: string): string[] {
  const lines = linesOf(savedTree(page));
  const { entries, firstPage } = search(role ? withRole(lines, role) : lines, words, !!role);
  return textsOf(entries.slice(0, firstPage));
}

test("a row comes with its controls", () => {
  assert.deepEqual(query("table", "pine"), [
    "> Pine shelf | 120",
    "button Edit (in: Pine shelf)",
    "button Delete",
  ]);
});

test("a card's text comes with the card's controls", () => {
  assert.deepEqual(query("modal", "Pro Max"), [
    "> Pro Max",
    "button Buy (in: Pro Max)",
    "button Trial",
  ]);
});

test("better matches come first, and a control before text that matches as well", () => {
  assert.deepEqual(query("form", "save"), ["button Save as draft", "button Don’t save"]);
  assert.deepEqual(query("form", "create an account"), [
    "button Create an account",
    "h1 Create an account",
  ]);
});

test("only a few weaker matches are on the first page", () => {
  const rows = query("list", "Post 1").filter((text) => text.startsWith(">"));
  assert.deepEqual(rows, ["> Post 1", "> Post 10", "> Post 11", "> Post 12", "> Post 13"]);
});

test("words may name a control and its row", () => {
  assert.deepEqual(query("table", "edit pine"), ["button Edit (in: Pine shelf | 120)"]);
});

test("a role narrows the search, and controls of one name are told apart", () => {
  assert.deepEqual(query("modal", "change", "button"), [
    "button Change (in: Visa card)",
    "button Change (in: Main Street)",
  ]);
  assert.deepEqual(query("article", "restore", "heading"), ["h2 Restore"]);
});

test("a select is found by an option that is not chosen", () => {
  assert.deepEqual(query("form", "Company"), ["combobox Plan = Team (options: Free, Company)"]);
});

test("a long passage is cut to the part around the match", () => {
  const [passage = ""] = query("article", "thirty days");
  assert.match(passage, /^> ….*kept for thirty days\./);
  assert.ok(passage.length < 250);
});

test("a search says when it has no match, or only a part of one", () => {
  assert.deepEqual(query("form", "zebra"), ["Nothing matches. Try fewer or other words."]);
  assert.deepEqual(query("form", "password zebra"), [
    "No line has all the words. The closest:",
    "textbox Password [secret]",
  ]);
});

test("a search works in other scripts", () => {
  assert.deepEqual(query("nonLatin", "كتاب"), ["link كِتَاب"]);
  assert.deepEqual(query("nonLatin", "注文"), ["button 注文を確定する", "h1 ご注文の確認"]);
});

test("blocks of text rank by the phrase, and then by its words in any order", async () => {
  const blocks = ["A copy that is full", "A full disk", "The full copy"];
  assert.deepEqual((await searchBlocks(blocks, { query: "full copy" })).entries, [
    "The full copy",
    "A copy that is full",
  ]);
});
