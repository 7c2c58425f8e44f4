// A code or a number that is split over a row of small inputs, each of which focuses the next.

import { contains, focusedElement, inputsInRowOf } from "../lib/dom.ts";
import { findField } from "./rerendered.ts";

const MAX_CHARACTERS = 6;
const WIDEST = 80;
// Fewer boxes without a `maxlength` are more likely a date or a size than a code.
const FEWEST_UNLIMITED = 4;

/** This input and the boxes after it. Empty unless it is in such a row. */
export function splitInputsFrom(first: Element | undefined): HTMLInputElement[] {
  if (!(first instanceof HTMLInputElement) || !isBox(first)) return [];
  const inputs = inputsInRowOf(first);
  const rest = inputs.slice(inputs.indexOf(first));
  const { top, bottom } = first.getBoundingClientRect();
  const end = rest.findIndex((input) => {
    const rect = input.getBoundingClientRect();
    return !isBox(input) || rect.top >= bottom || rect.bottom <= top;
  });
  const boxes = end < 0 ? rest : rest.slice(0, end);
  return boxes.length > 1 ? boxes : [];
}

/** The same, where each box takes one character. The first may take more, for pasting. */
export function codeInputsFrom(first: Element | undefined): HTMLInputElement[] {
  const boxes = splitInputsFrom(first);
  const isLongRow = boxes.length >= FEWEST_UNLIMITED;
  const takesOne = ({ maxLength }: HTMLInputElement) =>
    maxLength === 1 || (maxLength < 0 && isLongRow);
  return boxes.slice(1).every(takesOne) ? boxes : [];
}

function isBox(input: HTMLInputElement): boolean {
  return input.maxLength > 0 ? input.maxLength <= MAX_CHARACTERS : input.offsetWidth <= WIDEST;
}

/** Where the next key would go, as seen from the field that is typed into. */
export function caretLocation(id: number): "field" | "next box" | "elsewhere" {
  const [field, focused] = [findField(id), focusedElement()];
  if (!field || !focused) return "elsewhere";
  if (contains(field, focused)) return "field";
  return splitInputsFrom(field).some((box) => box === focused) ? "next box" : "elsewhere";
}
