// Rectangles in the viewport's coordinates. A DOMRect's getters are slow, so these are plain.

export interface Rect {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export const INFINITE_RECT: Rect = { left: -1e9, top: -1e9, right: 1e9, bottom: 1e9 };
export const EMPTY_RECT: Rect = { left: 0, top: 0, right: 0, bottom: 0 };

export function plainRect({ left, top, right, bottom }: Rect): Rect {
  return { left, top, right, bottom };
}

export function widthOf(box: Rect): number {
  return box.right - box.left;
}

export function heightOf(box: Rect): number {
  return box.bottom - box.top;
}

export function isEmpty(box: Rect): boolean {
  return widthOf(box) <= 0 || heightOf(box) <= 0;
}

export function intersect(one: Rect, other: Rect): Rect {
  return {
    left: Math.max(one.left, other.left),
    top: Math.max(one.top, other.top),
    right: Math.min(one.right, other.right),
    bottom: Math.min(one.bottom, other.bottom),
  };
}

export function union(one: Rect, other: Rect): Rect {
  return {
    left: Math.min(one.left, other.left),
    top: Math.min(one.top, other.top),
    right: Math.max(one.right, other.right),
    bottom: Math.max(one.bottom, other.bottom),
  };
}

/** Neighbours that share an edge may overlap by a rounding error. */
export function inset({ left, top, right, bottom }: Rect, by = 1): Rect {
  return { left: left + by, top: top + by, right: right - by, bottom: bottom - by };
}

export function overlaps(one: Rect, other: Rect): boolean {
  return (
    one.left < other.right &&
    one.right > other.left &&
    one.top < other.bottom &&
    one.bottom > other.top
  );
}

/** A line's box is taller than its letters, so `inner` may stand out by a few pixels. */
export function encloses(outer: Rect, inner: Rect): boolean {
  return (
    outer.left <= inner.left + 2 &&
    outer.right >= inner.right - 2 &&
    outer.top <= inner.top + 4 &&
    outer.bottom >= inner.bottom - 4
  );
}

export function fillsViewport(box: Rect): boolean {
  return widthOf(box) >= innerWidth * 0.9 && heightOf(box) >= innerHeight * 0.9;
}

export function viewportRect(): Rect {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}
