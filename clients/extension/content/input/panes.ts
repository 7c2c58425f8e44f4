// Finds the panes of a document.

import type { Axis, PaneIds, Stretch } from "../../protocol/panes.ts";
import { allElements, ancestry, centreOf, contains, elementAt, pageScroller } from "../lib/dom.ts";
import { elementOf, idOf } from "../lib/element-ids.ts";

// A smaller box clips a cell or a picture, and is no list.
const MIN_BOX_SIZE = 80;
const MAX_LOOKED_INTO = 200;
const MAX_PANES = 12;
const HOLDS_A_VALUE = "input, select, textarea, [role=slider], [role=spinbutton]";

export function stretchOf(element: Element, axis: Axis): Stretch {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return axis === "x" ? { start: left, end: right } : { start: top, end: bottom };
}

function overflowOf(element: Element, axis: Axis): string {
  return getComputedStyle(element)[axis === "x" ? "overflowX" : "overflowY"];
}

function overflows(element: Element, axis: Axis): boolean {
  return axis === "x"
    ? element.scrollWidth > element.clientWidth + 1
    : element.scrollHeight > element.clientHeight + 1;
}

/** The body's overflow is the page's, unless the root element has its own. */
function isPage(element: Element): boolean {
  const root = document.documentElement;
  return element === root || (element === document.body && overflowOf(root, "y") === "visible");
}

export function scrolls(element: Element, axis: Axis): boolean {
  return (
    overflows(element, axis) && /auto|scroll/.test(overflowOf(element, axis)) && !isPage(element)
  );
}

/** It has no scrollbar, and is shaped like a window on more content. */
export function mayMoveByScript(element: Element, axis: Axis): boolean {
  const { clientWidth, clientHeight } = element;
  const fits = axis === "x" ? clientWidth <= innerWidth : clientHeight <= innerHeight;
  if (!fits || Math.min(clientWidth, clientHeight) < MIN_BOX_SIZE || isPage(element)) return false;
  return /hidden|clip/.test(overflowOf(element, axis));
}

export function holdsValue(element: Element): boolean {
  return element.matches(HOLDS_A_VALUE);
}

export function paneAround(element: Element, axis: Axis): PaneIds {
  const path = ancestry(element);
  const scroller = path.find((at) => scrolls(at, axis));
  const inside = scroller ? path.slice(0, path.indexOf(scroller)) : path;
  // What is as long as the scroller's content moves with it.
  const isWindow = (at: Element) =>
    mayMoveByScript(at, axis) &&
    (!scroller || axis === "x" || at.clientHeight <= scroller.clientHeight);
  const outer = scroller ?? pageScroller();
  return { axis, scroller: idOf(outer), box: idOf(inside.find(isWindow) ?? outer) };
}

/** The pane in, at or around the element, or else the main one. */
export function paneFor(id: number | null, axis: Axis): PaneIds {
  if (id !== null) {
    const target = elementOf(id);
    const inside = [target, ...[...target.querySelectorAll("*")].slice(0, MAX_LOOKED_INTO)];
    const inner =
      inside.find((at) => scrolls(at, axis)) ??
      scrollerOver(target, axis) ??
      inside.find((at) => mayMoveByScript(at, axis));
    return paneAround(inner ?? target, axis);
  }
  const page = pageScroller();
  const middle = elementAt({ x: innerWidth / 2, y: innerHeight / 2 });
  const inMiddle = middle && ancestry(middle).find((at) => scrolls(at, axis));
  if (inMiddle?.closest("dialog, [role=dialog]")) return paneAround(inMiddle, axis);
  if (overflows(page, axis)) return paneAround(page, axis);
  const largest = inMiddle ?? byArea(allElements().filter((at) => scrolls(at, axis)))[0];
  return paneAround(largest ?? middle ?? page, axis);
}

/** A grid that is drawn on a canvas is scrolled by an empty element that lies over it. */
export function scrollerOver(element: Element, axis: Axis): Element | undefined {
  const canvas = element.closest("canvas");
  if (!canvas) return undefined;
  const { x, y } = centreOf(canvas.getBoundingClientRect());
  const covers = (at: Element) => {
    const { left, right, top, bottom } = at.getBoundingClientRect();
    return left < x && x < right && top < y && y < bottom;
  };
  return ancestry(canvas)
    .slice(1, 4)
    .flatMap((around) => [...around.querySelectorAll("*")].slice(0, MAX_LOOKED_INTO))
    .find((at) => scrolls(at, axis) && !contains(at, canvas) && covers(at));
}

/**
 * The panes in or around the element that may have more to draw. `likeness` counts the words that
 * a pane shows already, since "Order 700" is most likely among other orders.
 */
export function panesToSearch(id: number | null, words: string[]) {
  const scope = id === null ? undefined : elementOf(id);
  const elements = [...(scope ? [scope] : []), ...allElements(scope)].filter(
    (at) => at.clientHeight > 0 && !holdsValue(at),
  );
  const found = new Map<string, { ids: PaneIds; likeness: number }>();
  for (const axis of ["y", "x"] as const) {
    const scrollers = elements.filter((at) => scrolls(at, axis));
    const boxes = elements.filter(
      (at) =>
        axis === "y" &&
        mayMoveByScript(at, axis) &&
        !scrollers.some((scroller) => contains(at, scroller)) &&
        showsRows(at),
    );
    const page = pageScroller();
    const outer = scope ? (scrollers.length ? [] : [scope]) : overflows(page, axis) ? [page] : [];
    for (const element of [...byArea([...scrollers, ...boxes]).slice(0, MAX_PANES), ...outer]) {
      const ids = element === scope ? paneFor(id, axis) : paneAround(element, axis);
      const text = element.textContent.toLowerCase();
      const likeness = words.filter((word) => text.includes(word.toLowerCase())).length;
      found.set(`${axis} ${ids.box}`, { ids, likeness });
    }
  }
  return [...found.values()];
}

/** A wheel is turned unasked only over what is filled with rows, and so is no map or picture. */
function showsRows(box: Element): boolean {
  const isFilled = ({ children }: Element) => {
    const [first, last] = [children[0], children[children.length - 1]];
    if (!first || !last || children.length < 4 || !first.textContent.trim()) return false;
    const span = stretchOf(last, "y").end - stretchOf(first, "y").start;
    return first.localName === last.localName && Math.abs(span) > box.clientHeight * 0.7;
  };
  return [box, ...[...box.querySelectorAll("*")].slice(0, MAX_LOOKED_INTO)].some(isFilled);
}

function byArea(elements: Element[]): Element[] {
  const area = (element: Element) => element.clientWidth * element.clientHeight;
  return elements.toSorted((one, other) => area(other) - area(one));
}
