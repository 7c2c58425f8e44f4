// What a screenshot must not show: secret fields, and embedded documents that are not granted.

import type { Box } from "../protocol/tree.ts";
import { findElement } from "./elements.ts";
import { allElements } from "./facts.ts";
import { isSecret } from "./secrets.ts";

const EMBEDS = /^(iframe|frame|object|embed|fencedframe)$/;
// Should the worker end meanwhile, the person gets their page back.
const LONGEST_VEIL_MS = 20_000;

let veils: Animation[] = [];

/**
 * Makes them transparent, and gives their boxes. Painting over a box is not enough, since a
 * capture can shift the layout and an element can move. An animation leaves the DOM untouched.
 */
export function veil(grantedFrames: number[]): Box[] {
  const boxes = unveil(grantedFrames);
  veils = privateElements(grantedFrames).map((element) =>
    element.animate({ opacity: [0, 0] }, LONGEST_VEIL_MS),
  );
  return boxes;
}

/** Gives their boxes as they are now. */
export function unveil(grantedFrames: number[]): Box[] {
  for (const animation of veils.splice(0)) animation.cancel();
  return privateElements(grantedFrames)
    .filter((element) =>
      element.checkVisibility({ opacityProperty: true, visibilityProperty: true }),
    )
    .map((element) => element.getBoundingClientRect())
    .filter(({ width, height }) => width && height)
    .map(({ x, y, width, height }) => ({ x, y, width, height }));
}

function privateElements(grantedFrames: number[]): Element[] {
  // Its one embed is the document itself.
  if (document.contentType === "application/pdf") return [];
  const granted = grantedFrames.map(findElement);
  return allElements().filter((element) =>
    EMBEDS.test(element.localName)
      ? !granted.includes(element)
      : isSecret(element) && (element as HTMLInputElement).value !== "",
  );
}
