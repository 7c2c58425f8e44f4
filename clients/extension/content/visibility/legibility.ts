// Whether the size and the place of a text let a person read it.

import { withoutInvisible } from "../../protocol/hidden-text.ts";
import { heightOf, overlaps, plainRect, type Rect, union, widthOf } from "./rects.ts";
import type { Surface } from "./surface.ts";

// In square pixels. A font of 4 px has about 9 for a letter.
const LEAST_AREA_OF_A_LETTER = 10.5;
export const LOWEST_LINE = 5;
const FAR_AWAY = 2000;

// Any text in a box with this much width for each letter is large enough, or is on one line.
const AMPLE_WIDTH = 4;
const TALLEST_USUAL_LINE = 40;
const MAX_SHORT_TEXT_LENGTH = 60;

/** The box around a text, the area of its lines, and the height of the tallest. */
export function measure(
  range: Range,
  length: number,
): { box?: Rect; area: number; tallest: number } {
  // A list of rectangles is expensive, and most short texts need none.
  if (length < MAX_SHORT_TEXT_LENGTH) {
    const box = plainRect(range.getBoundingClientRect());
    const [width, height] = [widthOf(box), heightOf(box)];
    if (width >= length * AMPLE_WIDTH && height < TALLEST_USUAL_LINE)
      return { box, area: width * height, tallest: height };
  }
  let [box, area, tallest] = [undefined as Rect | undefined, 0, 0];
  for (const line of Array.from(range.getClientRects(), plainRect)) {
    if (box && line.left === line.right) continue;
    box = box && box.left < box.right ? union(box, line) : line;
    area += widthOf(line) * heightOf(line);
    tallest = Math.max(tallest, heightOf(line));
  }
  return { box, area, tallest };
}

/** The characters that take room. */
export function lettersIn(text: string): number {
  const plain = /[^ -~]/.test(text) ? withoutInvisible(text).replace(/[\s\p{M}]+/gu, "") : text;
  return plain.includes("  ") ? plain.replaceAll(" ", "").length : plain.trim().length;
}

export function isLegible(
  { style, blur }: Surface,
  area: number,
  tallest: number,
  length: number,
): boolean {
  if (blur > tallest / 5) return false;
  // A dot, or a letter on its side, is thin at any size.
  if (length < 3) return area >= LEAST_AREA_OF_A_LETTER / 2 && tallest > 2;
  if (area < LEAST_AREA_OF_A_LETTER || tallest <= LOWEST_LINE) return false;
  if (area > 0.2 * tallest ** 2) return true;
  // Letters that are this narrow for their height are turned, squeezed, or printed over each other.
  const size = Number.parseFloat(style.fontSize);
  const isUpright = tallest < 2 * size;
  return !(
    Number.parseFloat(style.letterSpacing) < -size / 4 ||
    (isUpright && area < 0.07 * tallest ** 2)
  );
}

export function isGrowing(surface: Surface): boolean {
  for (let at: Surface | undefined = surface; at; at = at.parent) {
    const { transform, scale } = at.style;
    const isScaled = scale !== "none" || !/^(none|matrix\(1, 0, 0, 1,)/.test(transform);
    if (isScaled && at.isMoving) return true;
  }
  return false;
}

export function endsInEllipsis({ clip }: Surface): boolean {
  const style = clip?.owner && getComputedStyle(clip.owner);
  return !!style && (style.textOverflow !== "clip" || style.webkitLineClamp !== "none");
}

/** It was put far from its place, rather than pushed there by what comes before it. */
export function isDisplaced(surface: Surface, box: Rect): boolean {
  for (let at: Surface | undefined = surface, inner = box; at; inner = at.box, at = at.parent) {
    const isPlaced =
      at.position !== "static" || at.style.transform !== "none" || at.style.translate !== "none";
    if (inner.left > at.box.right + FAR_AWAY) return true;
    if (isPlaced && at.parent && isFarFrom(at.parent.box, at.box)) return true;
  }
  return false;
}

/** It was moved out of its box on purpose, as a text that a picture replaces is. */
export function isPushedOut(surface: Surface): boolean {
  const { textIndent } = surface.style;
  if (Math.abs(Number.parseFloat(textIndent)) >= 100) return true;
  for (let at = surface; at.parent; at = at.parent) {
    if (at.position !== "absolute" || overlaps(at.box, at.parent.box)) continue;
    const { left, top } = at.style;
    if (Math.min(Number.parseFloat(left), Number.parseFloat(top)) <= -FAR_AWAY / 4) return true;
  }
  return false;
}

export function isFarFrom(one: Rect, other: Rect): boolean {
  const { left, top, right, bottom } = one;
  const near = {
    left: left - FAR_AWAY,
    top: top - FAR_AWAY,
    right: right + FAR_AWAY,
    bottom: bottom + FAR_AWAY,
  };
  return !overlaps(near, other);
}
