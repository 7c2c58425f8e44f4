// Whether a box can be seen, or scrolled to, through all the boxes that clip it.

import {
  encloses,
  fillsViewport,
  heightOf,
  INFINITE_RECT,
  intersect,
  overlaps,
  plainRect,
  type Rect,
  viewportRect,
  widthOf,
} from "./rects.ts";

/** A script may still move a `clipped` box into view. One that is `gone` can never be seen. */
export type ClipState = "shown" | "clipped" | "gone";

export interface Clip {
  /** What is visible or can be scrolled to. */
  reach: Rect;
  /** Where all of that appears, if it scrolls. */
  window?: Rect;
  /** What lies beyond this is `gone`. */
  limit: Rect;
  owner?: Element;
  outer?: Clip;
  isPane?: boolean;
  isCarousel?: boolean;
}

const LEAST_WINDOW = 8;
// These roles promise keys that move through the content, however it is scrolled.
const SCROLLED_BY_SCRIPT =
  "[role=grid], [role=treegrid], [role=tree], [role=listbox], [role=menu], [role=tablist], [role=code], [role=textbox], [contenteditable], [aria-roledescription]";
const ITEMS = "td, [role$=cell], [role=option], [role$=item]";
const MOVES_SLIDES = "button, [role=button], [role=tab], [type=radio]";
const ROOM_FOR_ARROWS = 200;
const MAX_TRACK_DEPTH = 3;

export function pageClip(): Clip | undefined {
  // A tab that was never shown may have no size.
  if (!innerWidth) return undefined;
  const root = document.documentElement;
  const { direction, writingMode } = getComputedStyle(document.body ?? root);
  const startsLeft = direction === "ltr" && !writingMode.endsWith("-rl");
  const limit = startsLeft
    ? { ...INFINITE_RECT, top: -scrollY, left: -scrollX }
    : { ...INFINITE_RECT, top: -scrollY, right: innerWidth - scrollX };
  const styles = [root, document.body ?? root].map((each) => getComputedStyle(each));
  const { overflowX = "", overflowY = "" } = styles.find((it) => it.overflow !== "visible") ?? {};
  // A modal locks both directions, and only for a while.
  const isLocked = /hidden|clip/.test(overflowX) && overflowX !== overflowY;
  return {
    reach: isLocked ? intersect(limit, { ...INFINITE_RECT, left: 0, right: innerWidth }) : limit,
    limit,
  };
}

/** What is fixed stays where it is, however the page is scrolled. */
export function viewportClip(owner: Element, box: Rect): Clip | undefined {
  if (!innerWidth) return undefined;
  const reach = viewportRect();
  return { reach, limit: overlaps(box, reach) ? INFINITE_RECT : reach, owner };
}

export function overflowClip(owner: Element, box: Rect, overflow: string, outer?: Clip): Clip {
  const [across = "", down = across] = overflow.split(" ");
  const scrolls = (way: string) => /auto|scroll/.test(way) || owner === document.body;
  const reach = plainRect(INFINITE_RECT);
  if (across !== "visible") [reach.left, reach.right] = [box.left, box.right];
  if (down !== "visible") [reach.top, reach.bottom] = [box.top, box.bottom];
  const isSmall = Math.min(widthOf(reach), heightOf(reach)) < LEAST_WINDOW;
  if (isSmall || !(scrolls(across) || scrolls(down)))
    return { reach, limit: isSmall ? reach : INFINITE_RECT, owner, outer };
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = owner;
  const [moreX, moreY] = [scrollWidth - clientWidth, scrollHeight - clientHeight];
  const scale = heightOf(box) / ((owner as HTMLElement).offsetHeight || heightOf(box));
  // Content that runs from the right or from the bottom is scrolled to at negative offsets.
  const { direction, writingMode, flexFlow } = getComputedStyle(owner);
  const isReversed = /rtl|-rl|reverse/.test(direction + writingMode + flexFlow);
  const limit = plainRect(INFINITE_RECT);
  if (scrolls(across)) {
    limit.left = reach.left = box.left - (isReversed ? moreX : scrollLeft) * scale;
    limit.right = reach.right = box.right + moreX * scale;
  }
  if (scrolls(down)) {
    limit.top = reach.top = box.top - (isReversed ? moreY : scrollTop) * scale;
    limit.bottom = reach.bottom = box.bottom + moreY * scale;
  }
  return { reach, window: moreX || moreY ? box : undefined, limit, owner, outer };
}

/** The part of a box that is drawn, or would be after scrolling. */
export function drawnPart(box: Rect, innermost: Clip | undefined): Rect {
  let part = box;
  for (let clip = innermost; clip; clip = clip.window ? undefined : clip.outer)
    part = intersect(part, clip.reach);
  return part;
}

export function isSliver({ reach }: Clip): boolean {
  return widthOf(reach) <= 2 || heightOf(reach) <= 2;
}

/** Nothing of the box is cut off. */
export function isUnclipped(box: Rect, innermost: Clip | undefined): boolean {
  for (let clip = innermost; clip; clip = clip.outer) {
    if (!encloses(clip.reach, box)) return false;
    if (clip.window) return clipStateOf(clip.window, clip.outer).place === "shown";
  }
  return true;
}

/** `by` is the element that clips it. */
export function clipStateOf(box: Rect, innermost?: Clip): { place: ClipState; by?: Element } {
  let [rest, by] = [box, undefined as Clip | undefined];
  for (let clip = innermost; clip; clip = clip.outer) {
    if (!shows(clip.limit, rest)) return { place: "gone", by: clip.owner };
    if (shows(clip.reach, rest)) {
      rest = clip.window ?? intersect(rest, clip.reach);
      continue;
    }
    clip.isPane ??= !!clip.owner && isPane(clip.owner, clip.reach);
    const isBeside = rest.top < clip.reach.bottom && rest.bottom > clip.reach.top;
    if (isBeside) clip.isCarousel ??= !!clip.owner && isCarousel(clip.owner, clip.reach);
    const isScrolled = isBeside ? clip.owner?.scrollLeft : clip.owner?.scrollTop;
    if (!clip.isPane && !isScrolled && !(isBeside && clip.isCarousel)) by ??= clip;
    if (!clip.owner) break;
    rest = plainRect(clip.owner.getBoundingClientRect());
  }
  return { place: by ? "clipped" : "shown", by: by?.owner };
}

/** Enough of it to make out: a strip of a line's top is not. */
function shows(area: Rect, box: Rect): boolean {
  const part = intersect(area, box);
  return (
    widthOf(part) >= Math.min(widthOf(box), 3) && heightOf(part) >= Math.min(heightOf(box) * 0.4, 7)
  );
}

/** A box that hides its overflow, and whose script brings the rest into view. */
function isPane(element: Element, box: Rect): boolean {
  if (element.closest(`${SCROLLED_BY_SCRIPT}, ${ITEMS}`)?.matches(SCROLLED_BY_SCRIPT)) return true;
  if (!fillsViewport(box)) return false;
  // A modal locks the page, and some pages scroll smoothly by script.
  return (
    !!document.querySelector(":modal, [aria-modal=true]") || isMoved(element.firstElementChild)
  );
}

function isCarousel(element: Element, box: Rect): boolean {
  const { parentElement: frame } = element;
  let track: Element | null = element;
  for (let depth = 0; track && depth < MAX_TRACK_DEPTH; depth++, track = track.firstElementChild) {
    if (!hasSlides(track, box)) continue;
    const isFramed = !!frame && frame.clientHeight < element.clientHeight + ROOM_FOR_ARROWS;
    return (depth > 0 && isMoved(track)) || (isFramed && !!frame.querySelector(MOVES_SLIDES));
  }
  return false;
}

function isMoved(track: Element | null): boolean {
  return !!track && getComputedStyle(track).transform !== "none";
}

/** Its children stand side by side, and one of them is in the box. */
function hasSlides({ children }: Element, box: Rect): boolean {
  const [first, second] = children;
  if (!first || first.localName !== second?.localName) return false;
  const [one, other] = [first.getBoundingClientRect(), second.getBoundingClientRect()];
  return (
    Math.abs(one.top - other.top) < 2 &&
    one.left !== other.left &&
    [...children].some((slide) => overlaps(slide.getBoundingClientRect(), box))
  );
}
