// What a screenshot must not show: secrets, and embedded documents that are not granted.

import { MASK_HIGHLIGHT, type SecretPlace } from "../../protocol/content-messages.ts";
import type { Box } from "../../protocol/tree.ts";
import { allElements, isVisible } from "../lib/dom.ts";
import { findElement } from "../lib/element-ids.ts";
import { isSecret } from "./secret-fields.ts";
import { rangesOf } from "./secret-ranges.ts";

const EMBEDS = /^(iframe|frame|object|embed|fencedframe)$/;
// Should the worker end meanwhile, the person gets their page back.
const MAX_MASK_MS = 20_000;

let masks: Animation[] = [];
let clearTimer: ReturnType<typeof setTimeout> | undefined;

/**
 * Makes them transparent, and gives their boxes. Painting over a box is not enough, since a
 * capture can shift the layout and an element can move. An animation and a highlight leave the DOM
 * untouched.
 */
export function applyMasks(grantedFrames: number[], places: SecretPlace[]): Box[] {
  clearMasks();
  const parts = privateParts(grantedFrames, places);
  const boxes = boxesOf(parts);
  masks = parts
    .filter((part) => part instanceof Element)
    .map((element) => element.animate({ opacity: [0, 0] }, MAX_MASK_MS));
  const ranges = parts.filter((part) => part instanceof Range);
  if (ranges.length) {
    const highlight = new Highlight();
    for (const range of ranges) highlight.add(range);
    CSS.highlights.set(MASK_HIGHLIGHT, highlight);
    clearTimer = setTimeout(clearMasks, MAX_MASK_MS);
  }
  return boxes;
}

/** Returns their boxes as they are now. */
export function removeMasks(grantedFrames: number[], places: SecretPlace[]): Box[] {
  clearMasks();
  return boxesOf(privateParts(grantedFrames, places));
}

function clearMasks(): void {
  for (const animation of masks.splice(0)) animation.cancel();
  if (clearTimer === undefined) return;
  clearTimeout(clearTimer);
  clearTimer = undefined;
  CSS.highlights.delete(MASK_HIGHLIGHT);
}

function boxesOf(parts: (Range | Element)[]): Box[] {
  return parts
    .flatMap((part) => {
      if (part instanceof Range) return [...part.getClientRects()];
      return isVisible(part) ? part.getBoundingClientRect() : [];
    })
    .filter(({ width, height }) => width && height)
    .map(({ x, y, width, height }) => ({ x, y, width, height }));
}

function privateParts(grantedFrames: number[], places: SecretPlace[]): (Range | Element)[] {
  // Its one embed is the document itself.
  if (document.contentType === "application/pdf") return [];
  const granted = grantedFrames.map(findElement);
  const elements = allElements().filter((element) =>
    EMBEDS.test(element.localName)
      ? !granted.includes(element)
      : isSecret(element) && (element as HTMLInputElement).value !== "",
  );
  return [...elements, ...rangesOf(places)];
}
