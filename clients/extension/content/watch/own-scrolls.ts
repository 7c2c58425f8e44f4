// Scrolling to a target is our own doing, and no effect of the step.

import { ancestry } from "../lib/dom.ts";

const ownScrolls = new WeakMap<Node, string>();

/** Call after scrolling to the element. The events for that come a frame later, within the step. */
export function noteOwnScroll(element: Element): void {
  for (const scroller of [document, ...ancestry(element)])
    ownScrolls.set(scroller, scrollOf(scroller));
}

export function isOwnScroll(scroller: Node): boolean {
  if (ownScrolls.get(scroller) === scrollOf(scroller)) return true;
  ownScrolls.delete(scroller);
  return false;
}

function scrollOf(scroller: Node): string {
  const isElement = scroller instanceof Element;
  return String(isElement ? [scroller.scrollLeft, scroller.scrollTop] : [scrollX, scrollY]);
}
