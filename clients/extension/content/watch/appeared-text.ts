// Short text that appears after a step, whatever its markup. It is reported at once, since it may be
// gone before the next tree is read. The worker decides whether it is a message.

import { normalizeSpace } from "../../protocol/tree.ts";
import { notify, onDisconnect } from "../lib/connection.ts";
import { ancestry, isVisible } from "../lib/dom.ts";
import { visibleText } from "../tree/index.ts";

// What stands in these, or holds one of them, is a part of the page and no answer to a step.
const CONTENT =
  "input, select, textarea, tr, pre, [contenteditable], [role=row], [role=listbox], [role=option], [role^=menu], [role=tooltip], [role=combobox]";
const DIALOG = "dialog, [role$=dialog], [aria-modal=true]";
const CONTROLS = "a, button, summary, [role=button], [role=tab]";
const MAX_ELEMENTS = 20;
const MAX_TEXT_LENGTH = 500;
const MAX_LABEL_LENGTH = 120;
// More than this at once is a list or a new view.
const MAX_AT_ONCE = 6;
const FADE_IN_MS = 1500;
const FLOATING_DEPTH = 4;

/** When each changed. One that is fading in stays here until it can be seen. */
const candidates = new Map<Element, number>();
const reported = new WeakMap<Element, string>();
onDisconnect(() => candidates.clear());

/** `written` got new text or was added. `restyled` had an attribute changed, which may show it. */
export function noteChangedElements(written: Element[], restyled: Element[]): void {
  const fresh = written.filter(mayBeMessage);
  if (fresh.length > MAX_AT_ONCE) return;
  for (const element of fresh) reported.delete(element);
  for (const element of [...fresh, ...restyled.filter(mayBeMessage).slice(0, MAX_AT_ONCE)])
    if (candidates.size < MAX_AT_ONCE * 3) candidates.set(element, Date.now());
}

/** Returns whether some text may still become visible. */
export function reportAppearedText(): boolean {
  for (const [element, at] of candidates) {
    const isShown = isVisible(element);
    const text = isShown ? visibleText(element) : "";
    const mayFadeIn = !text && element.checkVisibility() && Date.now() - at < FADE_IN_MS;
    if (!mayFadeIn) candidates.delete(element);
    if (text && text !== reported.get(element) && getComputedStyle(element).cursor !== "pointer") {
      const appeared = { text, label: textBefore(element), floats: floats(element), at };
      notify({ notice: "activity", appeared });
    }
    reported.set(element, text);
  }
  return candidates.size > 0;
}

function mayBeMessage(element: Element): boolean {
  if (!element.isConnected || element.getElementsByTagName("*").length > MAX_ELEMENTS) return false;
  if (element.closest(`${CONTENT}, ${CONTROLS}`) || element.querySelector(CONTENT)) return false;
  if (element.matches(DIALOG) || element.querySelector(DIALOG)) return false;
  const text = normalizeSpace(element.textContent);
  const inControls = [...element.querySelectorAll(CONTROLS)].map((at) => at.textContent.trim());
  const hasOwnWords = /\p{L}/u.test(
    inControls.reduce((rest, part) => rest.replace(part, ""), text),
  );
  return hasOwnWords && text.length <= MAX_TEXT_LENGTH && inControls.length <= 2;
}

function floats(element: Element): boolean {
  const isSmall = (at: Element) => at.getBoundingClientRect().height < innerHeight / 2;
  return ancestry(element)
    .slice(0, FLOATING_DEPTH)
    .some(
      (at) =>
        getComputedStyle(at).position === "fixed" &&
        isSmall(at) &&
        !at.querySelector(CONTENT) &&
        at.querySelectorAll(CONTROLS).length <= 2 * MAX_AT_ONCE,
    );
}

/** The texts just before the element, each on a line. */
function textBefore(element: Element): string {
  const walker = document.createTreeWalker(element.getRootNode(), NodeFilter.SHOW_TEXT);
  walker.currentNode = element;
  let text = "";
  for (let read = 0; read < 50 && text.length < MAX_LABEL_LENGTH && walker.previousNode(); read++) {
    const part = (walker.currentNode as Text).data.trim();
    const isOnButton = walker.currentNode.parentElement?.closest("button, script, style");
    if (part && !isOnButton) text = `${part}\n${text}`;
  }
  return text.slice(-MAX_LABEL_LENGTH);
}
