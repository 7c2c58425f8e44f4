// A drag that rests near the edge of a scroller makes it scroll: by the browser within 20 px, and
// by sortable lists a little farther in. See test_the_destination_does_not_scroll_away.

import type { Box, Point } from "../../protocol/tree.ts";
import { onDisconnect } from "../lib/connection.ts";
import { ancestry, pageScroller } from "../lib/dom.ts";
import { elementOf } from "../lib/element-ids.ts";

const CLEARANCE = 60;
const MAX_HOLD_MS = 3000;

let noted: { scroller: Element; left: number; top: number }[] = [];
let hasScrolled = false;
onDisconnect(() => (noted = []));

/** A point cannot be moved away from an edge, so what scrolls under it is put back for the drop. */
export function noteScroll(id: number): void {
  const scrollers = new Set([...ancestry(elementOf(id)), pageScroller()]);
  noted = [...scrollers].map((at) => ({ scroller: at, left: at.scrollLeft, top: at.scrollTop }));
  hasScrolled = false;
}

/** The browser may begin to scroll at any moment before an HTML drop, so each frame puts it back. */
export function holdScroll(id: number): void {
  noteScroll(id);
  const end = new AbortController();
  const signal = AbortSignal.any([end.signal, AbortSignal.timeout(MAX_HOLD_MS)]);
  const options = { capture: true, signal };
  for (const target of [window, ...noted.map(({ scroller }) => scroller)])
    target.addEventListener("scroll", undoAutoscroll, options);
  for (const type of ["drop", "dragend"]) addEventListener(type, () => end.abort(), options);
}

/** Returns whether anything has scrolled since it was noted. */
export function undoAutoscroll(): boolean {
  const moved = noted.filter(
    ({ scroller, left, top }) => scroller.scrollLeft !== left || scroller.scrollTop !== top,
  );
  for (const { scroller, left, top } of moved)
    scroller.scrollTo({ left, top, behavior: "instant" });
  hasScrolled ||= moved.length > 0;
  return hasScrolled;
}

/** Scrolls a point of the element away from the edges around it. Returns the moved point. */
export function avoidAutoscroll(id: number, point: Point): Point {
  const element = elementOf(id);
  const page = pageScroller();
  const panes = ancestry(element)
    .slice(1)
    .filter((at) => at !== page && /auto|scroll/.test(getComputedStyle(at).overflow));
  let { x, y } = point;
  for (const scroller of [...panes, page]) {
    const view = viewOf(scroller);
    const { scrollLeft, scrollTop } = scroller;
    const before = element.getBoundingClientRect();
    scroller.scrollBy({
      left: intrusion(x - view.x, view.width),
      top: intrusion(y - view.y, view.height),
      behavior: "instant",
    });
    const after = element.getBoundingClientRect();
    // What is fixed or sticky stays where it is, so the scroll would only disturb the person.
    if (after.x === before.x && after.y === before.y)
      scroller.scrollTo({ left: scrollLeft, top: scrollTop, behavior: "instant" });
    x += after.x - before.x;
    y += after.y - before.y;
  }
  return { x, y };
}

/** The part of the viewport in which a scroller shows its content. */
function viewOf(scroller: Element): Box {
  const { clientLeft, clientTop, clientWidth: width, clientHeight: height } = scroller;
  if (scroller === pageScroller()) return { x: 0, y: 0, width, height };
  const { x, y } = scroller.getBoundingClientRect();
  return { x: x + clientLeft, y: y + clientTop, width, height };
}

/** How far an offset reaches into the clearance: negative at the start, positive at the end. */
function intrusion(offset: number, length: number): number {
  const clearance = Math.min(CLEARANCE, length / 2);
  return Math.min(offset - clearance, 0) + Math.max(offset - (length - clearance), 0);
}
