// Finds the input to which a field that is out of sight hands the focus.

import { focusOn } from "../input/focus.ts";
import { ancestry, focusedElement, isTextInput, isVisible } from "../lib/dom.ts";
import { elementOf, idOf } from "../lib/element-ids.ts";
import { type Field, inspect } from "./index.ts";

const MAX_WRAPPERS = 2;

/** Focuses the field. Only an input beside it counts, and none that merely had the focus before. */
export function focusHandedOn(id: number): Field | undefined {
  const field = elementOf(id) as HTMLElement;
  let wasFocused = false;
  const note = (event: Event) => (wasFocused ||= event.composedPath().includes(field));
  addEventListener("focus", note, true);
  focusOn(field);
  removeEventListener("focus", note, true);
  const input = focusedElement();
  if (!wasFocused || input === field || !isTextInput(input) || !isVisible(input)) return undefined;
  const wrappers = ancestry(field).slice(1, MAX_WRAPPERS + 1);
  return wrappers.some((at) => at.contains(input)) ? inspect(idOf(input)) : undefined;
}
