import assert from "node:assert/strict";
import { test } from "node:test";
import { markdownOf } from "../../../../clients/extension/background/view/markdown.ts";
import {
  findAll,
  proseOf,
  subtreeOf,
  type TreeNode,
} from "../../../../clients/extension/background/view/nodes.ts";
import { savedTree } from "./saved-trees.ts";

const article = savedTree("article");
const markdown = (root: TreeNode, url = "https://site.example/trees/article.html") =>
  markdownOf(root, url).join("\n");

function section(title: string): string {
  const [heading] = findAll(
    article,
    (node) => node.role === "heading" && proseOf(node, 40) === title,
  );
  assert.ok(heading);
  return markdown(subtreeOf(heading));
}

test("links on the page's site are relative, and those within the page are plain text", () => {
  assert.deepEqual(markdown(article).split("\n").slice(0, 4), [
    "# Backups",
    "",
    "Run `backup --all` every night.",
    "See the [schedule](/docs/cron%288%29), the [FAQ](https://other.example/faq) and the steps below.",
  ]);
});

test("a table has a header, escapes its bars, and keeps a place for a spanned column", () => {
  assert.deepEqual(section("Limits").split("\n"), [
    "### Limits",
    "",
    "| Plan | Size |",
    "|---|---|",
    "| Free\\|Trial | 5 GB |",
    "| Ask us for more |  |",
  ]);
});

test("a section has its nested lists, its code in a longer fence, and its subsections", () => {
  const list = "3. Pick a disk\n   - Local\n   - Remote\n4. Start it";
  const code = '````\nif full:\n  print("```")\n````';
  assert.equal(section("Set up"), ["## Set up", list, code, section("Limits")].join("\n\n"));
});

test("a quotation is marked", () => {
  assert.match(section("Restore"), /^## Restore\n\n> Test it first\.\n\n/);
});

test("fields show their values, and a password does not", () => {
  assert.deepEqual(markdown(savedTree("form", "refused")).split("\n\n").slice(2, 8), [
    "Name * [Ada Lovelace]",
    "Email [ada@]",
    "Password [secret]",
    "Plan [Team]",
    "[x] Accept the terms",
    "[Create an account] [Save as draft] [Don’t save]",
  ]);
});

test("each row of a table is a block, so that a page can end between rows", () => {
  const blocks = markdownOf(savedTree("table"), "https://site.example/");
  assert.ok(blocks.includes("| Pine shelf | 120 | [Edit] [Delete] |"));
});
