// Saves and restores a cursor: the focused element, and the selection in it.

import { dropFocus, focusOn } from "../input/focus.ts";
import { focusedElement, isEditable, isFrame, isTextInput } from "../lib/dom.ts";

export interface Cursor {
  element: Element | null;
  /** In an input or a text area. It holds only while the text is the same. */
  inText?: { value: string; start: number; end: number; direction: SelectionDirection };
  /** In an editor. A range follows the edits around it. */
  inEditor?: { range: Range; isBackward: boolean };
}

export function cursorNow(): Cursor {
  const element = focusedElement();
  if (isTextInput(element) && element.selectionStart !== null) {
    const { value, selectionStart: start, selectionEnd, selectionDirection } = element;
    const direction = selectionDirection ?? "none";
    return { element, inText: { value, start, end: selectionEnd ?? start, direction } };
  }
  const selection = isEditable(element) ? selectionAround(element) : null;
  if (!selection?.rangeCount) return { element };
  const range = selection.getRangeAt(0).cloneRange();
  return { element, inEditor: { range, isBackward: selection.direction === "backward" } };
}

/** Where the element is gone or takes no focus, the keys go to no element at all. */
export function placeCursor({ element, inText, inEditor }: Cursor): void {
  if (element !== focusedElement()) {
    focusOn(element as HTMLElement | null);
    if (isFrame(element)) element.contentWindow?.focus();
  }
  if (element !== focusedElement()) {
    dropFocus();
  } else if (inText && isTextInput(element) && element.selectionEnd !== null) {
    if (element.value !== inText.value) element.selectionStart = element.selectionEnd;
    else element.setSelectionRange(inText.start, inText.end, inText.direction);
  } else if (inEditor && element?.contains(inEditor.range.startContainer)) {
    const { startContainer, startOffset, endContainer, endOffset } = inEditor.range;
    const start = [startContainer, startOffset] as const;
    const end = [endContainer, endOffset] as const;
    const [anchor, focus] = inEditor.isBackward ? [end, start] : [start, end];
    selectionAround(element)?.setBaseAndExtent(...anchor, ...focus);
    // Editors copy the selection into their model on this event, which the browser sends later.
    document.dispatchEvent(new Event("selectionchange"));
  }
}

/** Chromium's shadow roots have their own: https://github.com/WICG/webcomponents/issues/79 */
function selectionAround(element: Element): Selection | null {
  const root = element.getRootNode() as { getSelection?(): Selection | null };
  return root.getSelection?.() ?? getSelection();
}
