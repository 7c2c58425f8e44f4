// Code editors of no library that we know: an editable element, or a text area with a drawing of
// its text beside it. Some keep the document in a script, and draw only a window of it.

import { EDITOR_EVENTS } from "../../protocol/editor-messages.ts";
import { ancestry, isEditable, isVisible } from "../lib/dom.ts";
import { sendToShim } from "./model.ts";

const FIXED_WIDTH = /mono|courier|consol|menlo|monaco|\bcode\b/i;
const RICH_EDITORS = ".ProseMirror, .ql-editor, [data-lexical-editor], [data-slate-editor]";
// Code has lines, and spans that a highlighter draws anew. Anything else would be lost in a rewrite.
const RICH_CONTENT = ":scope div div, :is(:not(div, span, br, code), [style], [contenteditable])";
const MAX_WRAPPERS = 2;
// More than an editor's padding and its last empty lines.
const MIN_SPACER_HEIGHT = 400;

/** Those that were seen to keep their text to themselves. */
export const windowed = new WeakSet<Element>();

function isPreformatted(element: Element): boolean {
  const { whiteSpace, fontFamily } = getComputedStyle(element);
  return (
    whiteSpace === "pre" || (/^(pre-wrap|break)/.test(whiteSpace) && FIXED_WIDTH.test(fontFamily))
  );
}

export function isEditableCode(element: Element): element is HTMLElement {
  if (!isEditable(element) || isEditable(element.parentElement)) return false;
  if (element.matches(`${RICH_EDITORS}, [aria-multiline=false]`)) return false;
  return isPreformatted(element) && !element.querySelector(RICH_CONTENT);
}

/** What shows the text of a text area that has no room or no ink of its own. */
export function drawingOf(field: Element): HTMLElement | undefined {
  if (!(field instanceof HTMLTextAreaElement) || !field.value.includes("\n")) return undefined;
  if (Math.min(field.offsetWidth, field.offsetHeight) > 2 && isVisible(field)) return undefined;
  return ancestry(field)
    .slice(0, MAX_WRAPPERS)
    .flatMap((at) => [at.nextElementSibling, at.previousElementSibling])
    .filter((other) => other instanceof HTMLElement)
    .find((other) => isPreformatted(other) && other.innerText.includes(field.value.trim()));
}

/** The highlighted copy of a text area's text, which lies under it. */
export function isUnderlay(element: Element): boolean {
  if (element.localName !== "pre") return false;
  const field = element.parentElement?.querySelector<HTMLTextAreaElement>(":scope > textarea");
  if (!field || field.value.trim() !== element.textContent.trim()) return false;
  const [own, its] = [element.getBoundingClientRect(), field.getBoundingClientRect()];
  return Math.abs(own.x - its.x) + Math.abs(own.y - its.y) < 4 && its.width > own.width / 2;
}

/** Whether the element's text may be only a part of the document. */
export function mayBeWindow(element: Element): boolean {
  if (windowed.has(element)) return true;
  if (element instanceof HTMLTextAreaElement)
    return lineCount(drawingOf(element)?.innerText ?? "") > lineCount(element.value);
  return spacersOf(element).some(Boolean) || handlesInput(element);
}

/** A final newline ends the last line. */
export function lineCount(text: string): number {
  return text.replace(/\n$/, "").split("\n").length;
}

/** Whether there is room to scroll through, above and below the text, where nothing is drawn. */
export function spacersOf(element: Element): [above: boolean, below: boolean] {
  const scroller = ancestry(element)
    .slice(0, MAX_WRAPPERS + 1)
    .find((at) => /auto|scroll/.test(getComputedStyle(at).overflowY));
  if (!scroller || scroller.scrollHeight <= scroller.clientHeight) return [false, false];
  if (scroller.textContent.trim() !== element.textContent.trim()) return [false, false];
  const rects = [...element.childNodes].flatMap((node) => {
    if (!node.textContent && !(node as Element).querySelector?.("br")) return [];
    const range = new Range();
    range.selectNodeContents(node);
    return [...range.getClientRects()];
  });
  const start = scroller.getBoundingClientRect().top - scroller.scrollTop;
  const [first, last] = [rects[0], rects.at(-1)];
  if (!first || !last) return [false, false];
  const below = start + scroller.scrollHeight - last.bottom;
  return [first.top - start > MIN_SPACER_HEIGHT, below > MIN_SPACER_HEIGHT];
}

/** A page that takes each edit before the browser does has the text in a script. */
function handlesInput(element: Element): boolean {
  const question = new Event(EDITOR_EVENTS.handlesInput, { composed: true, cancelable: true });
  return sendToShim(element, question);
}
