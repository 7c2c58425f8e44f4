// Writes an editable element whose DOM is all of its code. The browser's own editing would add
// blocks and line breaks, and the page would indent and pair what is typed.

import type { TextRange } from "../../protocol/editor-messages.ts";
import { linesOfEditable } from "../editors/editable-lines.ts";
import { EVENT_INIT } from "../lib/events.ts";

/** Without a selection in the element, it is the end. */
export function selectedRange(element: Element): TextRange {
  const { text, offsetOf } = linesOfEditable(element);
  const selection = getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
  if (!range || !element.contains(range.commonAncestorContainer))
    return { from: text.length, to: text.length };
  return {
    from: offsetOf(range.startContainer, range.startOffset),
    to: offsetOf(range.endContainer, range.endOffset),
  };
}

export function rewriteEditable(element: Element, text: string, caret: number): void {
  // Such editors note their text as a key goes down, and highlight and report it as that comes up.
  const key = (type: string) =>
    element.dispatchEvent(new KeyboardEvent(type, { ...EVENT_INIT, key: "Unidentified" }));
  key("keydown");
  const line = element.firstChild;
  if (line instanceof HTMLDivElement) {
    element.replaceChildren(...text.split("\n").map((each) => lineLike(line, each)));
    const before = text.slice(0, caret).split("\n");
    const start = element.children[before.length - 1]?.firstChild ?? null;
    getSelection()?.collapse(start, before.at(-1)?.length);
  } else {
    element.textContent = text;
    getSelection()?.collapse(element.firstChild ?? element, caret);
  }
  element.dispatchEvent(new InputEvent("input", { ...EVENT_INIT, inputType: "insertFromPaste" }));
  key("keyup");
}

function lineLike(model: HTMLElement, text: string): HTMLElement {
  const line = document.createElement(model.localName);
  if (model.className) line.className = model.className;
  line.append(text || document.createElement("br"));
  return line;
}
