// Brings an element into view and finds a point where a click reaches it.

import { BridgeError } from "../../protocol/errors.ts";
import { type Box, normalizeSpace, type Point } from "../../protocol/tree.ts";
import { onDisconnect } from "../lib/connection.ts";
import {
  ancestry,
  contains,
  elementAt,
  isFrame,
  labelsOf,
  plainText,
  textNodesIn,
} from "../lib/dom.ts";
import { elementOf, findElement, idOf } from "../lib/element-ids.ts";
import { drawnPseudo } from "../tree/icons.ts";
import { isControl } from "../tree/roles.ts";
import { noteOwnScroll } from "../watch/own-scrolls.ts";

/** Where to click, or else the element that is in the way and its ancestors: none if off the screen. */
export type HitTest = { point: Point; moving: boolean } | { cover: number[] };

const FRACTIONS = [0.5, 0.25, 0.75, 0.08, 0.92];
const MOVES = /transform|translate|scale|\b(top|left|right|bottom|height|width)\b|margin/;
const MAX_TEXTS = 40;
const MAX_PARTS = 40;
// The later ones get an element out from under a sticky header or footer.
const ALIGNMENTS = ["center", "end", "start"] as const;
// With both a header and a footer, the gap between them can be anywhere.
const HEIGHTS = [0.75, 0.25, 0.62, 0.38];

/** The words that a step named, where they are only a part of an element's text. */
let namedWords: { element: Element; range: Range } | undefined;
onDisconnect(() => (namedWords = undefined));

/** `isField`: it may lie under its own decoration, since it is focused rather than clicked. */
export function hitTest(id: number, isField: boolean): HitTest {
  const element = elementOf(id);
  const areas = clickAreasOf(element);
  const [first] = areas;
  if (!first) {
    if (isField && element.checkVisibility()) return { point: { x: 0, y: 0 }, moving: false };
    throw new BridgeError(
      "target_obscured",
      "The target is not on show. Open what holds it first.",
    );
  }
  let found = findPoint(element, areas, isField);
  for (const block of ALIGNMENTS) {
    if (found.point) break;
    first.scrollIntoView({ block, inline: "center", behavior: "instant" });
    found = findPoint(element, areas, isField);
    noteOwnScroll(first);
  }
  for (const share of HEIGHTS) {
    if (found.point) break;
    scrollBy({ top: first.getBoundingClientRect().top - innerHeight * share, behavior: "instant" });
    const { point } = findPoint(element, areas, isField);
    if (point) found = { point };
    noteOwnScroll(first);
  }
  if (found.point) return { point: found.point, moving: isMoving(first) };
  return { cover: found.cover && !isClippedAway(first) ? ancestry(found.cover).map(idOf) : [] };
}

/** It lies outside a box that cuts off what it holds, so what shows in its place is no cover. */
function isClippedAway(element: Element): boolean {
  const own = element.getBoundingClientRect();
  const isOutside = (at: Element) => {
    const { overflowX, overflowY } = getComputedStyle(at);
    const { left, right, top, bottom } = at.getBoundingClientRect();
    return (
      (overflowX !== "visible" && (own.left >= right || own.right <= left)) ||
      (overflowY !== "visible" && (own.top >= bottom || own.bottom <= top))
    );
  };
  // A positioned element may escape such a box, and is then still under the pointer.
  const root = element.getRootNode() as Document | ShadowRoot;
  const isDrawn = ({ x, y }: Point) => root.elementsFromPoint(x, y).includes(element);
  const boxes = ancestry(element).filter((at) => at !== element && !at.matches("html, body"));
  return boxes.some(isOutside) && !pointsIn(own).some(isDrawn);
}

/** Where a click would reach the element now, without scrolling. */
export function clickPointOf(id: number): Point | undefined {
  const element = findElement(id);
  return element && findPoint(element, clickAreasOf(element), false).point;
}

/** What a person would click: the element, else its label, else what it holds. */
function clickAreasOf(element: Element): Element[] {
  const own = [element, ...labelsOf(element)].filter((area) => rectsOf(area).length);
  if (own.length) return own;
  const parts = [...element.querySelectorAll("*")].slice(0, MAX_PARTS);
  return parts.filter((part) => rectsOf(part).length);
}

function rectsOf(element: Element): DOMRect[] {
  const own = [...element.getClientRects()].filter(hasRoom);
  return own.length ? own : placesOfPseudo(element);
}

function hasRoom({ width, height }: DOMRect): boolean {
  return width > 1 && height > 1;
}

/** No API gives the box of an icon that floats or is positioned. It is in one of these. */
function placesOfPseudo(element: Element): DOMRect[] {
  const pseudo = element.checkVisibility() && drawnPseudo(element);
  if (!pseudo || (pseudo.float === "none" && pseudo.position === "static")) return [];
  const width = Number.parseFloat(pseudo.width);
  const height = Number.parseFloat(pseudo.height);
  const { x, y } = element.getBoundingClientRect();
  const around = ancestry(element)
    .map((at) => at.getBoundingClientRect())
    .find(hasRoom);
  if (!around) return [];
  const lefts = [x - width, x, around.left, around.right - width];
  return [...lefts.map((left) => new DOMRect(left, y, width, height)), around].filter(hasRoom);
}

function findPoint(element: Element, areas: Element[], isField: boolean) {
  let cover: Element | undefined;
  const words = namedWords?.element === element ? namedWords.range.getClientRects() : [];
  const rects = [...words, ...mainTextRects(element), ...areas.flatMap(rectsOf).slice(0, 6)];
  for (const point of rects.flatMap(pointsIn)) {
    const hit = elementAt(point);
    if (!hit) continue;
    if (reaches(element, hit) || (isField && decorates(hit, element))) return { point };
    cover ??= hit;
  }
  return { cover };
}

/** The middle of a row may be one of its actions. Its own or its longest text is the row itself. */
function mainTextRects(element: Element): DOMRect[] {
  if (!element.firstElementChild || !isRowLike(element)) return [];
  const texts = textNodesIn(element, MAX_TEXTS);
  const weight = (text: Text) => text.data.trim().length * (text.parentNode === element ? 100 : 1);
  const main = texts.filter(weight).sort((one, other) => weight(other) - weight(one))[0];
  if (!main) return [];
  const range = document.createRange();
  range.selectNode(main);
  return [...range.getClientRects()].filter((rect) => rect.width > 1).slice(0, 1);
}

function isRowLike(element: Element): boolean {
  return !isControl(element) || element.matches("a, [role=option], [role=treeitem], [role=link]");
}

function pointsIn(rect: DOMRect): Point[] {
  const [left, top] = [Math.max(rect.left, 0), Math.max(rect.top, 0)];
  const width = Math.min(rect.right, innerWidth) - left;
  const height = Math.min(rect.bottom, innerHeight) - top;
  if (width < Math.min(rect.width, 4) || height < Math.min(rect.height, 4)) return [];
  return FRACTIONS.flatMap((down) =>
    FRACTIONS.map((across) => ({ x: left + width * across, y: top + height * down })),
  );
}

/** Whether an event on `hit` operates the element, and not another control inside it. */
export function reaches(element: Element, hit: Element): boolean {
  const areas: Element[] = [element, ...labelsOf(element)];
  const around = ancestry(hit);
  const depth = around.findIndex((at) => areas.includes(at));
  if (depth < 0) {
    const ignoresPointer = getComputedStyle(element).pointerEvents === "none";
    return ignoresPointer && !isControl(element) && contains(hit, element) && hit !== document.body;
  }
  const inner = around.slice(0, depth).find((at) => isControl(at) || isFrame(at));
  // A wrapper around one control, such as a menu item around its link, stands for that control.
  return !inner || (!isFrame(inner) && plainText(inner) === plainText(element));
}

function decorates(hit: Element, field: Element): boolean {
  const wrapper = ancestry(field)
    .slice(1, 4)
    .find((at) => contains(at, hit));
  const tallest = Math.max(field.getBoundingClientRect().height * 2, 64);
  return !!wrapper && wrapper.getBoundingClientRect().height <= tallest;
}

export function isMoving(element: Element): boolean {
  return ancestry(element).some((at) =>
    at.getAnimations().some(({ playState, effect }) => {
      if (playState !== "running" || !(effect instanceof KeyframeEffect)) return false;
      const properties = effect.getKeyframes().flatMap(Object.keys).join(" ");
      return Number.isFinite(effect.getComputedTiming().endTime) && MOVES.test(properties);
    }),
  );
}

/** The box of an element in the viewport. For a frame, the box of its content. */
export function boxOf(id: number): Box {
  const element = elementOf(id);
  const { x, y, width, height } = (clickAreasOf(element)[0] ?? element).getBoundingClientRect();
  if (!isFrame(element)) return { x, y, width, height };
  const scale = scaleOf(element);
  const style = getComputedStyle(element);
  const padding = (side: string) => Number.parseFloat(style.getPropertyValue(`padding-${side}`));
  return {
    x: x + (element.clientLeft + padding("left")) * scale,
    y: y + (element.clientTop + padding("top")) * scale,
    width: (element.clientWidth - padding("left") - padding("right")) * scale,
    height: (element.clientHeight - padding("top") - padding("bottom")) * scale,
  };
}

function scaleOf(frame: HTMLElement): number {
  return frame.getBoundingClientRect().width / (frame.offsetWidth || 1);
}

/** Carries a point from inside a frame out into this document, where something may cover it. */
export function hitTestThroughFrame(id: number, inner: Point): HitTest {
  const frame = elementOf(id) as HTMLElement;
  const outer = () => {
    const [box, scale] = [boxOf(id), scaleOf(frame)];
    return { x: box.x + inner.x * scale, y: box.y + inner.y * scale };
  };
  let scrolled = false;
  for (const block of ALIGNMENTS) {
    if (elementAt(outer()) === frame) break;
    scrolled = true;
    frame.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    if (!elementAt(outer())) scrollBy({ top: outer().y - innerHeight / 2, behavior: "instant" });
    noteOwnScroll(frame);
  }
  const hit = elementAt(outer());
  // The browser routes input to a frame by where it last painted it.
  // See test_nested_scrolled_frames.
  if (hit === frame) return { point: outer(), moving: scrolled || isMoving(frame) };
  return { cover: hit ? ancestry(hit).map(idOf) : [] };
}

/** The element at a point, and its ancestors. For a frame, also the point inside it. */
export function elementsAt(point: Point): { ids: number[]; inFrame?: Point } {
  const hit = elementAt(point);
  const ids = hit ? ancestry(hit).map(idOf) : [];
  if (!isFrame(hit)) return { ids };
  const [box, scale] = [boxOf(idOf(hit)), scaleOf(hit)];
  return { ids, inFrame: { x: (point.x - box.x) / scale, y: (point.y - box.y) / scale } };
}

/** The innermost element under `id` that holds all of the text. */
export function narrowToText(id: number, text: string): number {
  const wanted = normalizeSpace(text).toLowerCase();
  let element = elementOf(id);
  for (;;) {
    const holders = [...element.children].filter(
      (child) => child.checkVisibility() && plainText(child).toLowerCase().includes(wanted),
    );
    const inner = holders.find((child) => plainText(child).length === wanted.length) ?? holders[0];
    if (!inner) break;
    element = inner;
  }
  const range = rangeOfWords(element, normalizeSpace(text));
  namedWords = range && { element, range };
  return idOf(element);
}

/** Whole words in the same case come first, as they do among targets. */
function rangeOfWords(element: Element, words: string): Range | undefined {
  if (plainText(element).length === words.length) return undefined;
  const literal = words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+");
  const whole = `(?<![\\p{L}\\p{N}])${literal}(?![\\p{L}\\p{N}])`;
  for (const pattern of [RegExp(whole, "u"), RegExp(whole, "iu"), RegExp(literal, "iu")]) {
    for (const node of element.childNodes) {
      const found = node instanceof Text && pattern.exec(node.data);
      if (!found) continue;
      const range = document.createRange();
      range.setStart(node, found.index);
      range.setEnd(node, found.index + found[0].length);
      return range;
    }
  }
  return undefined;
}

/** The box of an element, once it is in view. */
export function scrollToBox(id: number): Box {
  elementOf(id).scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return boxOf(id);
}

/** Where an element lies in its container, whatever is scrolled. For telling whether it moved. */
export function layoutBoxOf(id: number): number[] | undefined {
  const element = findElement(id);
  if (!element) return undefined;
  const { x, y, width, height } = element.getBoundingClientRect();
  const around = ancestry(element).slice(1);
  const scrolled = (side: "scrollLeft" | "scrollTop") =>
    around.reduce((sum, at) => sum + at[side], 0);
  return [x + scrolled("scrollLeft"), y + scrolled("scrollTop"), width, height].map(Math.round);
}
