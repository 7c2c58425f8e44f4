// Where an element stands, and what it passes on to those inside it.

import { shadowRootOf } from "../lib/dom.ts";
import type { Surface } from "../visibility/surface.ts";
import { isInlineCard } from "./lists.ts";

interface Layout {
  /** False for `visibility: hidden`, which a child can undo. */
  visible: boolean;
  inline: boolean;
  floats: boolean;
  scrolls: boolean;
  pointer: boolean;
}

/** Adds the shadow root that it enters, if any, to `shadowRoots`. */
export function renderedChildren(element: Element, tag: string, shadowRoots: ShadowRoot[]): Node[] {
  if (tag === "slot" && element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length) return assigned;
  }
  if (tag === "details" && !element.hasAttribute("open")) {
    return [...element.children].filter((child) => child.localName === "summary").slice(0, 1);
  }
  const root = shadowRootOf(element);
  if (root) shadowRoots.push(root);
  const children = [];
  for (let child = (root ?? element).firstChild; child; child = child.nextSibling) {
    children.push(child);
  }
  return children;
}

export function layoutOf({ element, style, display, position, overflow }: Surface): Layout {
  const floats = position === "fixed";
  return {
    visible: style.visibility === "visible",
    inline: !floats && /^(inline|contents|ruby)/.test(display) && !isInlineCard(element, display),
    floats,
    scrolls: overflow !== "visible" && /auto|scroll/.test(overflow) && overflows(element),
    pointer: /^(pointer|grab|move)$/.test(style.cursor),
  };
}

export function runsAcross(style: CSSStyleDeclaration, display: string, isItem: boolean): boolean {
  return display === "flex" ? style.flexDirection.startsWith("row") : isItem && display === "grid";
}

function overflows(element: Element): boolean {
  return (
    element.scrollHeight > element.clientHeight + 4 || element.scrollWidth > element.clientWidth + 4
  );
}
