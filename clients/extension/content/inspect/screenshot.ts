// Where things are for a screenshot, and the scrolling and the scrollbars around a capture.

import type { Box } from "../../protocol/tree.ts";
import { boxOf, clickPointOf } from "../input/hit-test.ts";
import { onDisconnect } from "../lib/connection.ts";
import { allElements, ancestry, rootElement } from "../lib/dom.ts";
import { elementOf, findElement } from "../lib/element-ids.ts";

const NO_BOX = { x: 0, y: 0, width: 0, height: 0 };
const FRAMES_UNTIL_SHOWN = 4;
// Should the worker end meanwhile, the person gets their page back.
const MAX_HOLD_MS = 20_000;

let widthHold: Animation | undefined;
let framesToDraw = 0;
let scrolledFrom: { scroller: Element; left: number; top: number }[] = [];
onDisconnect(() => (scrolledFrom = []));

/** An empty box for an element that is gone, or in the viewport and out of a click's reach. */
export function uncoveredBoxes(ids: number[]): Box[] {
  return ids.map((id) => {
    if (!findElement(id)) return NO_BOX;
    const box = boxOf(id);
    const isInView = box.y < innerHeight && box.y + box.height > 0;
    return !isInView || clickPointOf(id) ? box : NO_BOX;
  });
}

/** The width in pixels of an image's or a canvas's own content. */
export function naturalWidth(id: number): number | undefined {
  const element = elementOf(id);
  if (element instanceof HTMLImageElement) return element.naturalWidth;
  return element instanceof HTMLCanvasElement ? element.width : undefined;
}

/** Call in each frame around a target, outermost first, before anything is scrolled. */
export function rememberScroll(id: number): void {
  scrolledFrom = ancestry(elementOf(id)).map((scroller) => ({
    scroller,
    left: scroller.scrollLeft,
    top: scroller.scrollTop,
  }));
}

/** To the middle, where no sticky header or footer covers it. */
export function scrollToMiddle(id: number): void {
  const element = elementOf(id);
  const block = element.getBoundingClientRect().height > innerHeight ? "start" : "center";
  element.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
}

/** By the last of these animation frames, the first one is on the screen. */
export function requestPaint(): void {
  const next = () => --framesToDraw > 0 && requestAnimationFrame(next);
  if (framesToDraw <= 0) requestAnimationFrame(next);
  framesToDraw = FRAMES_UNTIL_SHOWN;
}

export function hasPainted(): boolean {
  return framesToDraw <= 0;
}

export function restoreScroll(): void {
  for (const { scroller, left, top } of scrolledFrom)
    scroller.scrollTo({ left, top, behavior: "instant" });
  scrolledFrom = [];
}

/** The boxes of the scrollers around an element: outside any of them, it is not drawn. */
export function clipsOf(id: number): Box[] {
  const clips: Box[] = [];
  let position = getComputedStyle(elementOf(id)).position;
  for (const around of ancestry(elementOf(id)).slice(1)) {
    if (position === "fixed" || isPageScroller(around)) break;
    const style = getComputedStyle(around);
    if (position === "absolute" && style.position === "static") continue;
    position = style.position;
    if (style.overflow === "visible" || /^(inline|contents)$/.test(style.display)) continue;
    const { x, y, width, height } = around.getBoundingClientRect();
    clips.push({ x, y, width, height });
  }
  return clips;
}

/** Whether a large pane scrolls by itself, as in most web apps, and hides some of its content. */
export function hasScrollingPane(): boolean {
  return allElements().some(
    (element) =>
      element.clientHeight > innerHeight / 2 &&
      element.scrollHeight > element.clientHeight + 1 &&
      !isPageScroller(element) &&
      /auto|scroll/.test(getComputedStyle(element).overflowY),
  );
}

/** The body's overflow is the page's, unless the root has one of its own. */
function isPageScroller(element: Element): boolean {
  const root = rootElement();
  return (
    element === root || (element === document.body && getComputedStyle(root).overflow === "visible")
  );
}

// To capture beyond the viewport, the browser removes the scrollbars, which shifts the layout, and
// does not draw them again. These two fix that with animations, which leave the DOM untouched.
// See test_a_full_page_is_left_as_it_was.
export function holdPageWidth(): void {
  const root = rootElement();
  const { width } = getComputedStyle(root);
  widthHold?.cancel();
  widthHold = root.animate({ width: [width, width] }, MAX_HOLD_MS);
}

export function restoreScrollbars(): void {
  const root = rootElement();
  const scrollers = allElements().filter(
    (element) => element === root || /auto|scroll/.test(getComputedStyle(element).overflow),
  );
  const nudges = scrollers.map((scroller) =>
    scroller.animate({ scrollbarWidth: ["none", "none"] }, MAX_HOLD_MS),
  );
  // Reading a size lays the page out.
  root.getBoundingClientRect();
  for (const animation of [...nudges, widthHold]) animation?.cancel();
  root.getBoundingClientRect();
}
