// Where an element stands, and what it passes on to those inside it.

import type { Surface } from "../visibility/surface.ts";
import { isInlineCard } from "./lists.ts";

export interface Layout {
  /** False for `visibility: hidden`, which a child can undo. */
  visible: boolean;
  inline: boolean;
  floats: boolean;
  scrolls: boolean;
  pointer: boolean;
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

export function overlaps(rect: DOMRect, view: DOMRect): boolean {
  return (
    rect.bottom > view.top &&
    rect.top < view.bottom &&
    rect.right > view.left &&
    rect.left < view.right
  );
}

export function intersection(one: DOMRect, other: DOMRect): DOMRect | undefined {
  if (!overlaps(one, other)) return undefined;
  const [left, top] = [Math.max(one.left, other.left), Math.max(one.top, other.top)];
  return new DOMRect(
    left,
    top,
    Math.min(one.right, other.right) - left,
    Math.min(one.bottom, other.bottom) - top,
  );
}
