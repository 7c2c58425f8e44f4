import assert from "node:assert/strict";
import { test } from "node:test";
import { shapeOf } from "../../../clients/extension/content/react/shapes.ts";

Object.assign(globalThis, { Node: class {} });

test("the first entry of a list does not lend its booleans to the others", () => {
  assert.equal(shapeOf([{ done: true }, { done: false }]), "[2 × {done: boolean}]");
  assert.equal(shapeOf([{ done: true }]), "[1 × {done: true}]");
});
