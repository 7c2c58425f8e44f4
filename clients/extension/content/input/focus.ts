// A document that lacks the focus is not told when the focus moves within it, so it would neither
// open a field's list nor check and save its value. Here it is told.

import { connectionSignal } from "../lib/connection.ts";
import { focusedElement } from "../lib/dom.ts";
import { blurFiresChange } from "../lib/platform.ts";

const edited = new WeakSet<Element>();

/** The field owes a `change` event when it loses the focus. */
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

export function hasFocus(): boolean {
  return document.hasFocus();
}

let muting = new AbortController();

/** While the worker finds out where the focus really is, the page is not to close its lists. */
export function muteFocusEvents(isWanted: boolean): void {
  muting.abort();
  if (!isWanted) return;
  muting = new AbortController();
  // Should the worker be held up, the page gets its events back.
  const signal = AbortSignal.any([muting.signal, connectionSignal(), AbortSignal.timeout(1000)]);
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
