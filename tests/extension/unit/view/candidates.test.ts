import assert from "node:assert/strict";
import { test } from "node:test";
import {
  candidatesFor,
  type Preference,
  type TargetText,
} from "../../../../clients/extension/background/view/candidates.ts";
import {
  findAll,
  proseOf,
  type TreeNode,
} from "../../../../clients/extension/background/view/nodes.ts";
import { savedTree } from "./saved-trees.ts";

function find(root: TreeNode, target: TargetText, prefers: Preference = "control"): string[] {
  return candidatesFor(root, target, prefers).map(
    (node) => `${node.role} ${node.name ?? proseOf(node, 40)}`,
  );
}

const form = savedTree("form");

test("a control wins over a heading of the same text, unless content is wanted", () => {
  const target = { text: "Create an account" };
  assert.deepEqual(find(form, target), ["button Create an account"]);
  assert.deepEqual(find(form, target, "content"), [
    "heading Create an account",
    "button Create an account",
  ]);
});

test("a field is found by its label, its placeholder or its role", () => {
  assert.deepEqual(find(form, { label: "name" }, "field"), ["textbox Name *"]);
  assert.deepEqual(find(form, { label: "you@example.com" }, "field"), ["textbox Email"]);
  assert.deepEqual(find(form, { role: "select" }, "field"), ["combobox Plan"]);
  assert.deepEqual(find(form, { text: "Accept the terms" }), ["checkbox Accept the terms"]);
});

test("a role narrows a name", () => {
  assert.deepEqual(find(form, { role: "link", name: "Sign in" }), ["link Sign in"]);
  assert.deepEqual(find(form, { role: "button", name: "Sign in" }), []);
});

test("a part of a name is enough for looking, and not for acting", () => {
  assert.deepEqual(find(form, { text: "as draft" }, "content"), ["button Save as draft"]);
  assert.deepEqual(find(form, { text: "Save" }), []);
  assert.deepEqual(find(form, { text: "Don't save" }), ["button Don’t save"]);
  assert.deepEqual(find(form, { text: "raft" }, "content"), []);
});

test("an exact match hides partial ones, and equal matches all come back", () => {
  assert.deepEqual(find(savedTree("modal"), { text: "Pro" }, "content"), ["block Pro"]);
  assert.deepEqual(find(savedTree("table"), { text: "Edit" }), Array(13).fill("button Edit"));
});

test("an open modal wins over the page behind it", () => {
  const root = savedTree("modal", "opened");
  const saves = findAll(root, ({ role, name }) => role === "button" && name === "Save");
  assert.equal(saves.length, 2);
  const found = candidatesFor(root, { text: "Save" }, "control");
  assert.deepEqual(
    found.map(({ id }) => id),
    [saves[1]?.id],
  );
});

test("targets work in other scripts", () => {
  const root = savedTree("nonLatin");
  assert.deepEqual(find(root, { text: "確定" }, "content"), ["button 注文を確定する"]);
  assert.deepEqual(find(root, { text: "確定" }), []);
  assert.deepEqual(find(root, { label: "お名前" }, "field"), ["textbox お名前"]);
  assert.deepEqual(find(root, { text: "отменить заказ" }), ["button Отменить заказ"]);
});
