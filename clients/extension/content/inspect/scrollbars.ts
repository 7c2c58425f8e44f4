// To capture beyond the viewport, the browser takes the scrollbars away, which shifts the layout,
// and it does not draw them again by itself. Animations mend both and leave the DOM untouched.

import { allElements } from "../lib/dom.ts";

// Should the worker end meanwhile, the person gets their page back.
const LONGEST_HOLD_MS = 20_000;

let hold: Animation | undefined;

export function holdPageWidth(): void {
  const root = document.documentElement;
  const { width } = getComputedStyle(root);
  hold?.cancel();
  hold = root.animate({ width: [width, width] }, LONGEST_HOLD_MS);
}

export function restoreScrollbars(): void {
  const root = document.documentElement;
  const scrollers = allElements().filter(
    (element) => element === root || /auto|scroll/.test(getComputedStyle(element).overflow),
  );
  const nudges = scrollers.map((scroller) =>
    scroller.animate({ scrollbarWidth: ["none", "none"] }, LONGEST_HOLD_MS),
  );
  // Reading a size lays the page out.
  root.getBoundingClientRect();
  for (const animation of [...nudges, hold]) animation?.cancel();
  root.getBoundingClientRect();
}
