// A field for recipients or tags may turn its text into a chip that shows other words, such as a
// contact's name for an address.

import { ancestry, contains, plainText } from "../lib/dom.ts";

export interface Chips {
  /** What the elements around the field say in their attributes, or hold as hidden values. */
  values: string[];
  /** How many items before the field have a text, and a button of their own. */
  removable: number;
}

const MAX_WRAPPERS = 3;
const MAX_PARTS = 200;
const MAX_VALUE_LENGTH = 2000;
const BUTTON = "button, [role=button]";
const NO_CHIP =
  "label, legend, [role=alert], [role=status], [role=menu], [role=option]:not([aria-selected=true])";

export function chipsAround(field: Element): Chips {
  const parts = partsAround(field).filter(
    (part) => !part.closest(NO_CHIP)?.matches(":not(:has(input))"),
  );
  const values = parts.flatMap((part) => {
    if (part instanceof HTMLInputElement) return part.type === "password" ? [] : part.value;
    if (part instanceof HTMLOptionElement) return part.selected ? part.value : [];
    const stated = [...part.attributes].filter(({ name }) =>
      /^(data-|title$|aria-label$|email$)/.test(name),
    );
    return part.checkVisibility() ? stated.map(({ value }) => value) : [];
  });
  const removable = parts.filter(
    (part) =>
      part.matches(BUTTON) &&
      part.checkVisibility() &&
      part.compareDocumentPosition(field) & Node.DOCUMENT_POSITION_FOLLOWING &&
      plainText(part.parentElement ?? part),
  );
  return {
    values: values.map((value) => value.slice(0, MAX_VALUE_LENGTH)),
    removable: removable.length,
  };
}

/** The other elements in the largest wrapper that shows no other field. */
function partsAround(field: Element): Element[] {
  let parts: Element[] = [];
  for (const box of ancestry(field).slice(1, MAX_WRAPPERS + 1)) {
    const inside = box.querySelectorAll("*");
    if (inside.length > MAX_PARTS || box.matches("form, body, main, dialog, tr")) break;
    const others = [...inside].filter((part) => !contains(part, field));
    if (others.some((part) => part.matches("input, textarea, select") && part.checkVisibility()))
      break;
    parts = others;
  }
  return parts;
}
