// Finds what lies over the page: modals, and banners that cover controls.

import { type PageNode, textOf } from "../../protocol/tree.ts";
import { centreOf, contains, elementAt } from "../lib/dom.ts";
import { fillsViewport } from "../visibility/rects.ts";
import type { BuiltTree, PlacedNode } from "./context.ts";

const MAX_HIT_TESTS = 6;

export function markOverlays({ layers, controlsInView }: BuiltTree): void {
  const covering = layers.filter((layer) => coversControl(layer, controlsInView));
  const hasBackdrop = covering.some(({ rect }) => fillsViewport(rect));
  const middle = layers.length ? elementAt({ x: innerWidth / 2, y: innerHeight / 2 }) : null;

  for (const layer of layers) {
    const { element, node } = layer;
    if (!hasContent(node)) continue;
    const isDialog = node.role.endsWith("dialog");
    const stated = isDialog && element.matches(":modal, [aria-modal=true]");
    const onBackdrop = hasBackdrop && (isDialog || (!!middle && contains(element, middle)));
    if ((stated || onBackdrop) && isOnTop(layer)) node.layer = "modal";
    else if (isDialog || (covering.includes(layer) && !isTopBar(layer))) node.layer = "overlay";
  }
  // A wrapper around a dialog says nothing more than the dialog.
  for (const outer of layers) {
    const inner = layers.find(
      ({ element, node }) =>
        node.layer && element !== outer.element && contains(outer.element, element),
    );
    if (inner && !outer.node.role.endsWith("dialog")) delete outer.node.layer;
  }
}

function coversControl({ element, rect }: PlacedNode, controls: PlacedNode[]): boolean {
  return controls
    .map((control) => ({ control, point: centreOf(control.rect) }))
    .filter(
      ({ point: { x, y } }) => x > rect.left && x < rect.right && y > rect.top && y < rect.bottom,
    )
    .filter(({ control }) => !element.contains(control.element))
    .slice(0, MAX_HIT_TESTS)
    .some(({ control, point }) => {
      const hit = elementAt(point);
      return !!hit && contains(element, hit) && !contains(element, control.element);
    });
}

function isOnTop({ element, rect }: PlacedNode): boolean {
  const { x, y } = centreOf(rect);
  const hit = elementAt({ x, y: Math.min(y, innerHeight - 1) });
  return !hit || contains(element, hit) || !hit.closest("dialog, [role$=dialog]");
}

/** Whatever scrolls under a fixed header can be scrolled out again. */
function isTopBar({ rect }: PlacedNode): boolean {
  return rect.top <= 0 && rect.height < innerHeight / 4;
}

function hasContent(node: PageNode): boolean {
  const isTarget = (at: PageNode): boolean =>
    !!at.control || at.role === "frame" || !!at.children?.some(isTarget);
  return !!node.children && (node.children.some(isTarget) || !!textOf(node.children));
}
