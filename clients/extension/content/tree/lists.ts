// Rows and cards, and lists that hold only some of their rows.

import type { PageNode } from "../../protocol/tree.ts";
import type { Rect } from "../visibility/rects.ts";

const ITEM_ROLES = new Set(["row", "listitem", "article", "option", "treeitem"]);
const MIN_PADDING_PX = 100;
const MAX_WIDTH = 1e6;
const SIZED_BY_SCRIPT = /(^|[ ;])(height|padding-bottom): ?\d{4,}/;

export function isItem(element: Element, role: string | undefined): boolean {
  if (role && ITEM_ROLES.has(role)) return true;
  if (role && role !== "link" && role !== "button" && role !== "group") return false;
  const [before, after] = [element.previousElementSibling, element.nextElementSibling];
  return element.localName !== "p" && (isAlike(element, before) || isAlike(element, after));
}

/** Cards that flow like words are still cards, and each keeps its own text and buttons. */
export function isInlineCard(element: Element, display: string): boolean {
  return (
    display.startsWith("inline-") &&
    element.childElementCount > 1 &&
    element.matches(":is(div, li, article):has(> :is(div, p, h2, h3, h4))") &&
    isItem(element, undefined)
  );
}

function isAlike(element: Element, other: Element | null): boolean {
  return (
    other?.localName === element.localName &&
    firstClass(other) === firstClass(element) &&
    other.firstElementChild?.localName === element.firstElementChild?.localName
  );
}

function firstClass(element: Element): string | undefined {
  return element.getAttribute("class")?.split(" ", 1)[0];
}

export function statedRowCount(list: Element): number | undefined {
  const stated =
    list.getAttribute("aria-rowcount") ??
    list
      .querySelector(":scope > [aria-setsize], :scope > * > [aria-setsize]")
      ?.getAttribute("aria-setsize");
  return Number(stated) || undefined;
}

/** A virtual list moves its elements about, and leaves them in the DOM as they were. */
export function inDisplayOrder(
  nodes: PageNode[],
  placed: { node: PageNode; rect: DOMRect }[],
): PageNode[] {
  const [first, second] = placed;
  if (!first || !second) return nodes;
  const rects = new Map(placed.map(({ node, rect }) => [node, rect]));
  const areAligned = (edge: "left" | "top") =>
    placed.every(({ rect }) => Math.abs(rect[edge] - first.rect[edge]) < 1);
  const rank = (node: PageNode) => {
    const { top, left, right } = rects.get(node) as DOMRect;
    return Math.round(top) * MAX_WIDTH + (document.dir === "rtl" ? -right : left);
  };
  // What is scattered, as on a map or in a calendar, has no order but that of the DOM.
  const isRegular =
    areAligned("left") ||
    areAligned("top") ||
    placed.every(
      ({ rect }) => rect.width === first.rect.width && rect.height === first.rect.height,
    );
  return isRegular ? reordered(nodes, [...rects.keys()], rank) : nodes;
}

/** Sorts `some` among their own places in `nodes`. */
export function reordered(
  nodes: PageNode[],
  some: PageNode[],
  rank: (node: PageNode) => number,
): PageNode[] {
  if (some.length < 2) return nodes;
  const sorted = some.toSorted((one, other) => rank(one) - rank(other));
  let next = 0;
  return nodes.map((node) => (node === some[next] ? (sorted[next++] as PageNode) : node));
}

/** The stretch that the rows of a container take up. A virtual list is much taller than that. */
export class RowSpan {
  private top = Number.POSITIVE_INFINITY;
  private bottom = Number.NEGATIVE_INFINITY;
  private count = 0;
  /** A row comes after the items inside it, so this is an outermost one. */
  private last: Element | undefined;

  private constructor(
    private readonly container: Element,
    private readonly shownHeight: number,
  ) {}

  /** A virtual list is a scroller, or is given its full height by script and scrolls with the page. */
  static startAt(element: Element, scrolls: boolean, outer?: RowSpan): RowSpan | undefined {
    if (scrolls) return new RowSpan(element, element.clientHeight);
    if (outer || !SIZED_BY_SCRIPT.test(element.getAttribute("style") ?? "")) return undefined;
    return new RowSpan(element, innerHeight);
  }

  /** `items` counts the row and the items in it. */
  add(element: Element, row: Rect, items = 1): void {
    this.last = element;
    this.top = Math.min(this.top, row.top);
    this.bottom = Math.max(this.bottom, row.bottom);
    this.count += items;
  }

  leavesRowsOut(): boolean {
    if (this.count < 3) return false;
    if (this.last && isPaddedForRows(this.last)) return true;
    const [span, full] = [this.bottom - this.top, this.container.scrollHeight];
    if (span < this.shownHeight * 0.7 || full - span < Math.max(span, this.shownHeight))
      return false;
    // An article with a short list in it is tall too, but its text is not all in the rows.
    return (this.container.textContent?.length ?? 0) / full < 0.25;
  }
}

/** A script keeps room for the rows that it has not drawn, however few they are. */
function isPaddedForRows(row: Element): boolean {
  const { paddingTop = "", paddingBottom = "" } = row.parentElement?.style ?? {};
  const least = Math.max(2 * row.getBoundingClientRect().height, MIN_PADDING_PX);
  return [paddingTop, paddingBottom].some(
    (size) => size.endsWith("px") && Number.parseFloat(size) >= least,
  );
}
