// Rectangles in the viewport's coordinates. A DOMRect's getters are slow, so these are plain.

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export const EVERYWHERE: Box = { left: -1e9, top: -1e9, right: 1e9, bottom: 1e9 };
export const NOWHERE: Box = { left: 0, top: 0, right: 0, bottom: 0 };

export function plain({ left, top, right, bottom }: Box): Box {
  return { left, top, right, bottom };
}

export function widthOf(box: Box): number {
  return box.right - box.left;
}

export function heightOf(box: Box): number {
  return box.bottom - box.top;
}

export function isEmpty(box: Box): boolean {
  return widthOf(box) <= 0 || heightOf(box) <= 0;
}

export function common(one: Box, other: Box): Box {
  return {
    left: Math.max(one.left, other.left),
    top: Math.max(one.top, other.top),
    right: Math.min(one.right, other.right),
    bottom: Math.min(one.bottom, other.bottom),
  };
}

export function around(one: Box, other: Box): Box {
  return {
    left: Math.min(one.left, other.left),
    top: Math.min(one.top, other.top),
    right: Math.max(one.right, other.right),
    bottom: Math.max(one.bottom, other.bottom),
  };
}

export function meets(one: Box, other: Box): boolean {
  return (
    one.left < other.right &&
    one.right > other.left &&
    one.top < other.bottom &&
    one.bottom > other.top
  );
}

/** A line's box is taller than its letters, so `inner` may stand out by a few pixels. */
export function encloses(outer: Box, inner: Box): boolean {
  return (
    outer.left <= inner.left + 2 &&
    outer.right >= inner.right - 2 &&
    outer.top <= inner.top + 4 &&
    outer.bottom >= inner.bottom - 4
  );
}
