// Which of two things is painted later, by https://drafts.csswg.org/css2/#elaborate-stacking-contexts.
// A hit test would tell only within the viewport, and only of what takes the pointer.

import type { Surface } from "./surface.ts";

/** Compared number by number, like words in a dictionary. */
export type PaintOrder = number[];

const TOP_LAYER = 2 ** 32;
// After the layers with a negative `z-index`, and before all others.
const IN_FLOW = -0.5;
const STACKS_UNLESS_NONE = [
  ..."transform translate rotate scale perspective filter backdrop-filter".split(" "),
  ..."clip-path mask-image view-transition-name".split(" "),
];

const layers = new WeakMap<Surface, { layer: PaintOrder; stack: PaintOrder; isOwn: boolean }>();

function layerOf(surface: Surface): { layer: PaintOrder; stack: PaintOrder; isOwn: boolean } {
  const known = layers.get(surface);
  if (known) return known;
  const { parent, style, position, order, element } = surface;
  if (!parent) return { layer: [], stack: [], isOwn: true };
  const outer = layerOf(parent);
  const isPlaced = position !== "static" || /flex|grid/.test(parent.display);
  const level = isPlaced ? Number.parseInt(style.zIndex, 10) : Number.NaN;
  const stacks = !Number.isNaN(level) || isStackingContext(surface);
  const isOnTop = position !== "static" && element.matches(":modal, :popover-open");
  const layer = isOnTop ? [TOP_LAYER, order] : [...outer.stack, level || 0, order];
  const found =
    stacks || isOnTop || position !== "static"
      ? { layer, stack: stacks || isOnTop ? layer : outer.stack, isOwn: true }
      : { ...outer, isOwn: false };
  layers.set(surface, found);
  return found;
}

function isStackingContext(surface: Surface): boolean {
  const { style, position, blend, contentVisibility, element } = surface;
  if (element instanceof SVGElement && element.ownerSVGElement) return false;
  return (
    position === "fixed" ||
    position === "sticky" ||
    blend?.element === element ||
    contentVisibility === "auto" ||
    style.opacity !== "1" ||
    style.isolation === "isolate" ||
    /layout|paint|strict|content|transform|opacity|filter/.test(style.contain + style.willChange) ||
    STACKS_UNLESS_NONE.some((name) => !/^(none)?$/.test(style.getPropertyValue(name)))
  );
}

export function orderOfContent(surface: Surface): PaintOrder {
  return [...layerOf(surface).layer, IN_FLOW, 1, surface.order, 1];
}

export function orderOfBackground(surface: Surface): PaintOrder {
  const { layer, isOwn } = layerOf(surface);
  if (isOwn) return [...layer, Number.NEGATIVE_INFINITY];
  // These are painted whole, in one go with the text around them.
  let isAtomic = false;
  for (let at: Surface | undefined = surface; at?.parent && !layerOf(at).isOwn; at = at.parent)
    isAtomic ||= at.display.startsWith("inline") || /flex|grid/.test(at.parent.display);
  return [...layer, IN_FLOW, isAtomic ? 1 : 0, surface.order, 0];
}

/** For a positioned `::before` or `::after`. */
export function orderOfPseudo(owner: Surface, zIndex: string, isAfter: boolean): PaintOrder {
  const order = owner.order + (isAfter ? 0.2 : 0.1);
  return [...layerOf(owner).stack, Number.parseInt(zIndex, 10) || 0, order];
}

export function compareOrder(one: PaintOrder, other: PaintOrder): number {
  const at = one.findIndex((value, index) => value !== other[index]);
  return at < 0 ? -1 : (one[at] ?? 0) < (other[at] ?? 0) ? -1 : 1;
}
