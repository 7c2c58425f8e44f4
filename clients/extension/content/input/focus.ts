// Moves the focus. A document without the system's focus gets no focus events, so it would neither
// open a field's list nor validate its value. This fires the missing events. See
// test_a_mask_that_reformats_is_a_success_that_shows_the_value.

import { ListenerGroup } from "../lib/connection.ts";
import { focusedElement } from "../lib/dom.ts";
import { blurFiresChange } from "../lib/platform.ts";

const edited = new WeakSet<Element>();

/** The field must get a `change` event when it loses the focus. */
export function noteEdited(field: Element): void {
  if (blurFiresChange) return;
  edited.add(field);
  field.addEventListener("change", () => edited.delete(field), { once: true });
}

export function focusOn(element: HTMLElement | null | undefined, preventScroll = true): void {
  withFocusEvents(() => element?.focus({ preventScroll }));
}

export function dropFocus(): void {
  withFocusEvents(() => (focusedElement() as HTMLElement | null)?.blur());
}

const muting = new ListenerGroup();

/** While the worker finds out where the focus really is, the page is not to close its lists. */
export function muteFocusEvents(isWanted: boolean): void {
  muting.stop();
  if (!isWanted) return;
  // Should the worker be held up, the page gets its events back.
  const signal = AbortSignal.any([muting.restart(), AbortSignal.timeout(1000)]);
  for (const type of ["blur", "focusout", "focus", "focusin"])
    addEventListener(type, (event) => event.stopImmediatePropagation(), { capture: true, signal });
}

function withFocusEvents(move: () => void): void {
  const from = focusedElement();
  const hadFocus = document.hasFocus();
  move();
  const to = focusedElement();
  if (from === to) return;
  if (from && edited.delete(from)) from.dispatchEvent(new Event("change", { bubbles: true }));
  if (hadFocus || document.hasFocus()) return;
  fire(from, "blur", "focusout", to);
  fire(to, "focus", "focusin", from);
}

function fire(at: Element | null, plain: string, bubbling: string, other: Element | null): void {
  const init = { relatedTarget: other, composed: true };
  at?.dispatchEvent(new FocusEvent(plain, init));
  at?.dispatchEvent(new FocusEvent(bubbling, { ...init, bubbles: true }));
}
