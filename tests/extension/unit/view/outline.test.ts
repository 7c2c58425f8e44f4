import assert from "node:assert/strict";
import { test } from "node:test";
import o200k from "gpt-tokenizer/bpeRanks/o200k_base";
import { formatEntry, linesOf } from "../../../../clients/extension/background/view/lines.ts";
import { outline } from "../../../../clients/extension/background/view/outline/index.ts";
import { refs } from "../../../../clients/extension/background/view/refs.ts";
import { tokenCost, useVocabulary } from "../../../../clients/extension/background/view/tokens.ts";
import { savedTree, textsOf } from "./saved-trees.ts";

useVocabulary(o200k);

function firstPageOf(page: string, state?: string, budget = 800): string[] {
  const { entries, firstPage } = outline(linesOf(savedTree(page, state)), budget);
  return textsOf(entries.slice(0, firstPage));
}

test("a small page is shown whole, with its alert first", () => {
  const lines = textsOf(linesOf(savedTree("form", "refused")));
  assert.deepEqual(firstPageOf("form", "refused"), [
    "alert",
    "> Enter a valid email address.",
    ...lines.slice(0, -2),
  ]);
});

test("a modal comes first, and only the title is left of the page behind it", () => {
  assert.deepEqual(firstPageOf("modal", "opened"), [
    "dialog Leave? [modal]",
    "> You have unsaved changes.",
    "button Save [focused]",
    "button Discard",
    "h1 Settings",
    "Behind the modal or not shown: 2 headings, 5 passages, 7 buttons. Use query, ref or cursor.",
  ]);
});

test("repeated buttons collapse, and their rows do not", () => {
  const shown = firstPageOf("table");
  assert.deepEqual(
    shown.filter((text) => text.startsWith("button")),
    ["button Edit ×13 (pick one by within or query)", "button Delete", "button Archive"],
  );
  assert.equal(shown.filter((text) => text.startsWith("> Crate")).length, 11);
  assert.equal(shown.at(-1), "Not shown: 12 buttons. Use query, ref or cursor.");
});

test("navigation is one line, and an alert far below the view still comes first", () => {
  const topics = Array.from({ length: 12 }, (_, index) => `Topic ${index + 1}`).join(", ");
  assert.deepEqual(firstPageOf("list").slice(0, 7), [
    "alert",
    "> You are offline.",
    `navigation Topics (12 links: ${topics})`,
    "main",
    "h1 Latest posts",
    "searchbox Search posts",
    "> Post 1",
  ]);
});

test("of a long list, the rows in view are shown", () => {
  const shown = firstPageOf("list", "scrolled");
  assert.ok(shown.includes("> Post 21"));
  assert.ok(!shown.includes("> Post 1") && !shown.includes("> Post 45"));
});

test("a long passage is cut, and its rest follows on a later page", () => {
  const lines = linesOf(savedTree("article"));
  const whole = lines.at(-1);
  const { entries } = outline(lines, 220);
  const parts = entries.filter((entry) => typeof entry !== "string" && entry.key === whole?.key);
  assert.equal(parts.length, 2);
  assert.equal(textsOf(parts).join("").replace("…> …", " "), `> ${whole?.body}`);
});

test("the first page keeps to its budget, and the later ones hold all other lines once", () => {
  for (const page of ["form", "table", "list", "nonLatin"]) {
    for (const budget of [80, 150, 400]) {
      const lines = linesOf(savedTree(page));
      const { entries, firstPage } = outline(lines, budget);
      const shown = entries.slice(0, firstPage).map((entry) => formatEntry(entry, refs.sample));
      assert.ok(tokenCost(shown.join("\n")) <= budget, `${page} in ${budget}`);
      const keys = entries.flatMap((entry) =>
        typeof entry === "string" || entry.body.startsWith("…") ? [] : entry.key,
      );
      assert.deepEqual(keys.sort(), lines.map(({ key }) => key).sort());
    }
  }
});
