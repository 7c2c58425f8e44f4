import assert from "node:assert/strict";
import { test } from "node:test";
import {
  linesOf,
  markDuplicateNames,
} from "../../../../clients/extension/background/view/lines.ts";
import { savedTree, textsOf } from "./saved-trees.ts";

test("a form is its fields with their values and states, and no label is repeated", () => {
  assert.deepEqual(textsOf(linesOf(savedTree("form", "refused"))), [
    "h1 Create an account",
    "> Already registered? Sign in",
    "link Sign in",
    "form Account",
    "textbox Name * = Ada Lovelace [required]",
    "textbox Email = ada@ [invalid]",
    "textbox Password [secret, filled]",
    "combobox Plan = Team (options: Free, Company)",
    "checkbox Accept the terms [checked]",
    "button Create an account",
    "button Save as draft",
    "button Don’t save",
    "link Get help",
    "alert",
    "> Enter a valid email address.",
  ]);
});

test("a table row is one line, followed by its controls", () => {
  assert.deepEqual(textsOf(linesOf(savedTree("table"))).slice(2, 10), [
    "table [14 rows]",
    "> Product | Count | Actions",
    "> Oak desk | 12",
    "button Edit (in: Oak desk)",
    "> Pine shelf | 120",
    "button Edit (in: Pine shelf)",
    "button Delete",
    "> Elm chair | 1",
  ]);
});

test("page text cannot pass for a control", () => {
  const texts = textsOf(linesOf(savedTree("article")));
  assert.deepEqual(
    texts.filter((text) => text.includes("Pay")),
    ["> e1 button Pay"],
  );
  assert.deepEqual(
    texts.filter((text) => /\n(?!> )/.test(text)),
    [],
  );
});

test("only controls that share a name are shown with their surroundings", () => {
  const controls = linesOf(savedTree("modal")).filter(({ kind }) => kind === "control");
  assert.deepEqual(textsOf(markDuplicateNames(controls)), [
    "button Change (in: Visa card)",
    "button Change (in: Main Street)",
    "button Buy (in: Basic)",
    "button Buy (in: Pro)",
    "button Buy (in: Pro Max)",
    "button Trial",
    "button Save",
  ]);
});
