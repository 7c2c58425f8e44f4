// Scrolls the page or a pane, and points out an element to the person.

import { FRAME_EVENTS, type PaneIds, type PaneState, type Stretch } from "../../protocol/panes.ts";
import { onDisconnect } from "../lib/connection.ts";
import { centreOf, contains, elementAt, pageScroller, textNodesIn } from "../lib/dom.ts";
import { elementOf } from "../lib/element-ids.ts";
import { version } from "../watch/activity.ts";
import { stretchOf } from "./panes.ts";

const HIGHLIGHT_MS = 4000;
const MAX_MEASURED_TEXTS = 3000;
const MAX_SIGNATURE_TEXTS = 500;

export function scrollIntoView(id: number): void {
  const element = elementOf(id);
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  // At the edge of a grid, it may lie under the pinned columns.
  const hit = elementAt(centreOf(element.getBoundingClientRect()));
  if (hit && !contains(element, hit) && !contains(hit, element))
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
}

onDisconnect(() => dispatchEvent(new Event(FRAME_EVENTS.remove)));

/** In a hidden document, each call also stands in for a frame. */
export function paneState(pane: PaneIds): PaneState {
  if (document.hidden) dispatchEvent(new Event(FRAME_EVENTS.draw));
  const scroller = elementOf(pane.scroller);
  const isAcross = pane.axis === "x";
  return {
    position: isAcross ? scroller.scrollLeft : scroller.scrollTop,
    extent: isAcross ? scroller.scrollWidth : scroller.scrollHeight,
    view: viewOf(pane),
    box: stretchOf(elementOf(pane.box), pane.axis),
    signature: pane.box === pane.scroller ? "" : signatureOf(pane),
    version: version(),
    isHidden: document.hidden,
    paintedAt: document.hidden ? lastPaint() : 0,
  };
}

const paint = { at: 0, isAsked: false };

function lastPaint(): number {
  if (!paint.isAsked)
    window.requestAnimationFrame(() => Object.assign(paint, { at: Date.now(), isAsked: false }));
  paint.isAsked = true;
  return paint.at;
}

function viewOf({ scroller, axis }: PaneIds): Stretch {
  const element = elementOf(scroller);
  const window = axis === "x" ? innerWidth : innerHeight;
  if (element === pageScroller()) return { start: 0, end: window };
  const { start } = stretchOf(element, axis);
  const size = axis === "x" ? element.clientWidth : element.clientHeight;
  return { start, end: start + Math.min(size, window) };
}

/** A hash of the box's texts, and of where the last one lies in it. */
function signatureOf({ box, axis }: PaneIds): string {
  const element = elementOf(box);
  const texts = textNodesIn(element, MAX_SIGNATURE_TEXTS).filter(({ data }) => data.trim());
  const last = texts.at(-1)?.parentElement ?? element;
  let hash = 0;
  for (const { data } of texts)
    for (let at = 0; at < data.length; at++) hash = (hash * 31 + data.charCodeAt(at)) | 0;
  return `${hash} ${Math.round(stretchOf(last, axis).start - stretchOf(element, axis).start)}`;
}

export function scrollPage(pane: PaneIds, distance: number): PaneState {
  const scroller = elementOf(pane.scroller);
  const { scrollLeft, scrollTop } = scroller;
  scroller.scrollBy({ [pane.axis === "x" ? "left" : "top"]: distance, behavior: "instant" });
  const state = paneState(pane);
  // A hidden tab paints no frame, so the browser would hold this event back.
  // See test_a_virtual_list_says_so_and_its_recycled_rows_are_stale.
  if (document.hidden && (scroller.scrollLeft !== scrollLeft || scroller.scrollTop !== scrollTop)) {
    const isPage = scroller === document.scrollingElement;
    (isPage ? document : scroller).dispatchEvent(new Event("scroll", { bubbles: isPage }));
  }
  return state;
}

/**
 * How far the pane's text reaches from its view without a break, and whether the middle of the view
 * looks drawn. Placeholders are empty, or all alike.
 */
export function drawnText(pane: PaneIds): Stretch & { looksDrawn: boolean } {
  const view = viewOf(pane);
  const size = view.end - view.start;
  const texts = textNodesIn(elementOf(pane.scroller)).filter(({ data }) => data.trim());
  // No list that draws only a window of its rows has this many.
  if (texts.length > MAX_MEASURED_TEXTS) {
    const { position, extent } = paneState(pane);
    const start = view.start - (position < 0 ? extent - size + position : position);
    return { start, end: start + extent, looksDrawn: true };
  }
  const placed = texts.flatMap(({ parentElement, data }) =>
    parentElement ? { ...stretchOf(parentElement, pane.axis), data } : [],
  );
  let { start, end } = view;
  for (const text of placed.sort((one, other) => one.start - other.start))
    if (text.start < end + size / 2) end = Math.max(end, text.end);
  for (const text of placed.reverse())
    if (text.end > start - size / 2) start = Math.min(start, text.start);
  const inMiddle = placed.filter(
    (text) => text.end > view.start + size / 4 && text.start < view.end - size / 8,
  );
  return { start, end, looksDrawn: new Set(inMiddle.map(({ data }) => data)).size > 1 };
}

export function textLengthOf(id: number): number {
  return elementOf(id).textContent.length;
}

/** Outlines the element for the person. An animation leaves the page's DOM and styles alone. */
export function highlight(id: number): void {
  const outline = { outline: "3px solid #ff6a00", outlineOffset: "2px" };
  elementOf(id).animate([outline, outline], HIGHLIGHT_MS);
}
