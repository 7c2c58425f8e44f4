// Lets a pane's scripts hear a turn of the wheel. The browser's own reaction is always cancelled:
// it would step a number field, or pass on to an outer pane. The worker scrolls by script instead.

import type { PaneIds, WheelReceipt } from "../../protocol/panes.ts";
import type { Point } from "../../protocol/tree.ts";
import { connectionSignal } from "../lib/connection.ts";
import { ancestry, elementAt, isFrame, pageScroller } from "../lib/dom.ts";
import { elementOf } from "../lib/element-ids.ts";
import { intersect, isEmpty, viewportRect } from "../visibility/rects.ts";
import { boxOf, elementsAt } from "./hit-test.ts";
import { holdsValue, mayMoveByScript, scrolls } from "./panes.ts";

// From the middle outwards, as shares of the box.
const SAMPLES = [0.5, 0.25, 0.75, 0.02, 0.95];

let expected: { receipt: WheelReceipt; listening: AbortController } | undefined;

/** Whether a wheel over this element is for the pane, and for nothing else inside it. */
function isPlainPart(hit: Element | null, { box, scroller }: PaneIds): hit is Element {
  const path = hit ? ancestry(hit) : [];
  const depth = path.indexOf(elementOf(box));
  const takesWheel = (at: Element) =>
    holdsValue(at) ||
    isFrame(at) ||
    scrolls(at, "y") ||
    scrolls(at, "x") ||
    (box === scroller && (at.matches("canvas, svg") || mayMoveByScript(at, "y")));
  return depth >= 0 && !path.slice(0, depth).some(takesWheel) && !path.some(holdsValue);
}

function aim(pane: PaneIds): Point | undefined {
  const box = elementOf(pane.box);
  const whole = box === pageScroller() ? viewportRect() : box.getBoundingClientRect();
  const { left, top, right, bottom } = intersect(whole, viewportRect());
  if (isEmpty({ left, top, right, bottom })) return undefined;
  const hits = SAMPLES.flatMap((down) =>
    SAMPLES.flatMap((across) => {
      const [x, y] = [left + (right - left) * across, top + (bottom - top) * down];
      const point = { x: Math.round(x), y: Math.round(y) };
      const hit = elementAt(point);
      return isPlainPart(hit, pane) ? { point, width: hit.getBoundingClientRect().width } : [];
    }),
  );
  // The widest part is the least likely to be a widget with a use of its own for the wheel.
  return hits.sort((one, other) => other.width - one.width)[0]?.point;
}

/** Gives a point at which the wheel is safe, if there is one, and guards the turn there. */
export function expectWheel(pane: PaneIds): Point | undefined {
  wheelReceipt();
  const point = aim(pane);
  if (point) guard(pane, point);
  return point;
}

function guard(pane: PaneIds, { x, y }: Point): void {
  const state = { receipt: "missed" as WheelReceipt, listening: new AbortController() };
  expected = state;
  const options = {
    passive: false,
    signal: AbortSignal.any([state.listening.signal, connectionSignal()]),
  };
  const onWheel = (event: WheelEvent) => {
    // A wheel elsewhere is the person's.
    if (Math.hypot(event.clientX - x, event.clientY - y) > 2) return;
    if (event.isTrusted && !isPlainPart(elementAt({ x, y }), pane)) {
      event.preventDefault();
      return event.stopImmediatePropagation();
    }
    const path = event.composedPath();
    const last = lastToHear(pane);
    // These run after the page's own listeners, any of which may end the event's way.
    const finish = ({ currentTarget }: Event) => {
      if (!event.cancelBubble && currentTarget !== last && currentTarget !== window) return;
      if (state.receipt === "missed") state.receipt = event.defaultPrevented ? "taken" : "ignored";
      event.preventDefault();
      event.stopPropagation();
    };
    for (const node of path) {
      node.addEventListener("wheel", finish, options);
      const ifStopped = (each: Event) => event.cancelBubble && finish(each);
      node.addEventListener("wheel", ifStopped, { ...options, capture: true });
    }
  };
  addEventListener("wheel", onWheel, { ...options, capture: true });
}

/** A pane that scrolls by itself needs no listener from an outer pane on. */
function lastToHear({ box, scroller, axis }: PaneIds): Element | undefined {
  const path = box === scroller ? ancestry(elementOf(box)) : [];
  const hasMore = (at: Element) => at.scrollHeight > at.clientHeight + 1;
  const isPane = (at: Element) => scrolls(at, axis) || (mayMoveByScript(at, axis) && hasMore(at));
  return path[path.findIndex((at, depth) => depth > 0 && isPane(at)) - 1];
}

/** How the expected turn went. This ends its guard. */
export function wheelReceipt(): WheelReceipt {
  const receipt = expected?.receipt ?? "missed";
  expected?.listening.abort();
  expected = undefined;
  return receipt;
}

export function hasWheelArrived(): boolean {
  return expected?.receipt !== "missed";
}

export function syntheticWheel(pane: PaneIds, distance: number): WheelReceipt {
  const aimed = expectWheel(pane);
  const point = aimed ?? { x: 0, y: 0 };
  const target = (aimed && elementAt(aimed)) ?? elementOf(pane.box);
  if (holdsValue(target)) return "ignored";
  if (!aimed) guard(pane, point);
  const event = new WheelEvent("wheel", {
    [pane.axis === "x" ? "deltaX" : "deltaY"]: distance,
    clientX: point.x,
    clientY: point.y,
    bubbles: true,
    cancelable: true,
    composed: true,
    view: window,
  });
  target.dispatchEvent(event);
  return wheelReceipt();
}

/** Where a point of a frame lies in this document, if the frame is on show there. */
export function pointOutsideFrame(id: number, inner: Point): Point | undefined {
  const box = boxOf(id);
  const point = { x: box.x + inner.x, y: box.y + inner.y };
  const { ids, inFrame } = elementsAt(point);
  // In a frame that is scaled, the point is another.
  const isSame = inFrame && Math.hypot(inFrame.x - inner.x, inFrame.y - inner.y) < 1;
  return ids[0] === id && isSame ? point : undefined;
}
