// Scrolls the page or a pane, and points out an element to the person.

import type { Step } from "../../protocol/generated.ts";
import { ancestry, elementAt, pageScroller } from "../lib/dom.ts";
import { elementOf } from "../lib/element-ids.ts";

type Direction = NonNullable<Step["direction"]>;

// Leaves a little of the last view visible, so that no row falls between two.
const PAGE_SHARE = 0.85;
const HIGHLIGHT_MS = 4000;

export function scrollIntoView(id: number): void {
  elementOf(id).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
}

/** Pages the scroller at or around the element, or else the main one. Returns whether it moved. */
export function scrollPage(id: number | null, direction: Direction): boolean {
  const sideways = direction === "left" || direction === "right";
  const scroller = scrollerFor(id === null ? undefined : elementOf(id), sideways);
  const { scrollLeft, scrollTop, scrollHeight } = scroller;
  const width = Math.min(scroller.clientWidth, innerWidth) * PAGE_SHARE;
  const height = Math.min(scroller.clientHeight, innerHeight) * PAGE_SHARE;
  const distance = {
    up: -height,
    down: height,
    left: -width,
    right: width,
    top: -scrollHeight,
    bottom: scrollHeight,
  }[direction];
  scroller.scrollBy({ [sideways ? "left" : "top"]: distance, behavior: "instant" });
  const moved = scroller.scrollLeft !== scrollLeft || scroller.scrollTop !== scrollTop;
  // A hidden tab paints no frame, so the browser would hold this event back.
  // See test_a_virtual_list_says_so_and_its_recycled_rows_are_stale.
  if (moved && document.hidden) {
    const isPage = scroller === document.scrollingElement;
    (isPage ? document : scroller).dispatchEvent(new Event("scroll", { bubbles: isPage }));
  }
  return moved;
}

function scrollerFor(target: Element | undefined, sideways: boolean): Element {
  const page = pageScroller();
  const overflows = (element: Element) =>
    sideways
      ? element.scrollWidth > element.clientWidth + 1
      : element.scrollHeight > element.clientHeight + 1;
  const scrolls = (element: Element) =>
    overflows(element) &&
    /auto|scroll/.test(getComputedStyle(element)[sideways ? "overflowX" : "overflowY"]);
  if (target) {
    const inner = [target, ...[...target.querySelectorAll("*")].slice(0, 200)].find(scrolls);
    return inner ?? ancestry(target).find((at) => at !== document.body && scrolls(at)) ?? page;
  }
  const middle = elementAt({ x: innerWidth / 2, y: innerHeight / 2 });
  const inMiddle = middle && ancestry(middle).find(scrolls);
  if (inMiddle?.closest("dialog, [role=dialog]")) return inMiddle;
  if (overflows(page)) return page;
  if (inMiddle) return inMiddle;
  const area = (element: Element) => element.clientWidth * element.clientHeight;
  const panes = [...document.querySelectorAll("*")].filter(scrolls);
  return panes.sort((a, b) => area(b) - area(a))[0] ?? page;
}

/** Outlines the element for the person. An animation leaves the page's DOM and styles alone. */
export function highlight(id: number): void {
  const outline = { outline: "3px solid #ff6a00", outlineOffset: "2px" };
  elementOf(id).animate([outline, outline], HIGHLIGHT_MS);
}
