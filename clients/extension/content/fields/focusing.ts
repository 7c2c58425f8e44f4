// Gives a field the focus, and takes it away.

import { BridgeError } from "../../protocol/errors.ts";
import { codeEditorAround, codeEditorAt } from "../editors/libraries.ts";
import { focusOn } from "../input/focus.ts";
import { contains, focusedElement, isFrame } from "../lib/dom.ts";
import { elementOf, idOf } from "../lib/element-ids.ts";
import { focusOwnFrame } from "../lib/platform.ts";
import { leaveFocused } from "./handover.ts";
import { FIELDS, findField } from "./rerendered.ts";

/** Returns whether the element had the focus already. */
export function focus(id: number): boolean {
  const element = elementOf(id) as HTMLElement;
  const hasFocus = () => {
    const focused = focusedElement();
    return !!focused && contains(element, focused);
  };
  const had = hasFocus();
  focusOwnFrame();
  // An editable body counts as focused from the start, so focusing it would not enter its frame.
  if (element === document.body) window.focus();
  focusOn(codeEditorAt(element)?.input ?? element);
  if (!hasFocus())
    focusOn(element.querySelector<HTMLElement>(`${FIELDS}, [tabindex], button, a[href]`));
  if (!hasFocus()) {
    throw new BridgeError(
      "target_obscured",
      "The target does not take the focus. Click it first, or close what holds the focus.",
    );
  }
  return had;
}

export function blur(id: number): void {
  if (findField(id) === focusedElement()) leaveFocused();
}

export function focused(): { id: number; isFrame: boolean } | undefined {
  const element = focusedElement();
  if (!element) return undefined;
  return { id: idOf(codeEditorAround(element)?.element ?? element), isFrame: isFrame(element) };
}
