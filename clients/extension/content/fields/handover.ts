// A field that is out of sight may hand the focus to an input beside it, and keep only the value.

import { dropFocus, focusOn } from "../input/focus.ts";
import { ancestry, focusedElement, isTextInput, isVisible } from "../lib/dom.ts";
import { elementOf, idOf } from "../lib/element-ids.ts";

const MAX_WRAPPERS = 2;

const inputOfField = new WeakMap<Element, Element>();
const fieldOfInput = new WeakMap<Element, HTMLInputElement>();

export function isOutOfSight(field: Element): boolean {
  const { width, height, right, bottom } = field.getBoundingClientRect();
  const isOffPage = right + scrollX <= 0 || bottom + scrollY <= 0;
  return isOffPage || Math.min(width, height) <= 2 || !isVisible(field);
}

/** Focuses the field, and gives the input that has the focus in its place. */
export function focusHandedOn(id: number): number | undefined {
  const field = elementOf(id) as HTMLInputElement;
  // In a tab that gets no focus events, jQuery hands it on only the first time.
  const known = inputOfField.get(field);
  if (known?.isConnected) return idOf(known);
  let wasFocused = false;
  const note = (event: Event) => (wasFocused ||= event.composedPath().includes(field));
  addEventListener("focus", note, true);
  focusOn(field);
  removeEventListener("focus", note, true);
  const input = focusedElement();
  if (!wasFocused || input === field || !isTextInput(input) || !isVisible(input)) return undefined;
  const wrappers = ancestry(field).slice(1, MAX_WRAPPERS + 1);
  if (!wrappers.some((at) => at.contains(input))) return undefined;
  inputOfField.set(field, input);
  fieldOfInput.set(input, field);
  return idOf(input);
}

/** What the field holds that handed the focus to this input. */
export function valueBehind(input: Element): string | undefined {
  return fieldOfInput.get(input)?.value;
}

/** Such an input makes an entry of its text on `change`. Firefox fires none if the page focused it. */
export function leaveFocused(): void {
  const input = focusedElement() as HTMLInputElement | null;
  let hasChanged = false;
  const note = () => (hasChanged = true);
  input?.addEventListener("change", note);
  dropFocus();
  input?.removeEventListener("change", note);
  if (input && fieldOfInput.has(input) && input.value && !hasChanged)
    input.dispatchEvent(new Event("change", { bubbles: true }));
}
