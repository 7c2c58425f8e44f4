// The secrets that a page may send although no field holds them: the value of a field that it has
// emptied or removed, and a code that it joins from a row of boxes.

import { inputsInRowOf, isTextInput } from "../lib/dom.ts";
import { knownSecretFields } from "./secret-fields.ts";

// A lone digit would mask every flag and count that equals it, for as long as the page lives.
const MIN_LENGTH = 3;
const MAX_BOX_LENGTH = 4;

/** The newest first. */
export function enteredSecrets(): string[] {
  const values = knownSecretFields();
  const secrets = [...values.values()];
  const joined = new Set<Element>();
  for (const [field, value] of values) {
    if (!isTextInput(field) || !value || value.length > MAX_BOX_LENGTH || joined.has(field))
      continue;
    const boxes = boxesLike(field as HTMLInputElement, values);
    for (const box of boxes) joined.add(box);
    secrets.push(boxes.map((box) => values.get(box) ?? box.value).join(""));
  }
  return [...new Set(secrets)].filter(({ length }) => length >= MIN_LENGTH).reverse();
}

/** It goes by the markup alone, since a row that was removed has no layout. */
function boxesLike(field: HTMLInputElement, values: Map<Element, string>): HTMLInputElement[] {
  const length = values.get(field)?.length;
  return inputsInRowOf(field).filter((box) =>
    values.has(box)
      ? values.get(box)?.length === length
      : box.maxLength === length && box.value.length === length,
  );
}
