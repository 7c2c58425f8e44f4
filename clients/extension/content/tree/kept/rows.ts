// Rows, cards and other items out of view, which the next walk may take over unread. An item is
// kept only if it reads the same wherever it stands: nothing outside it names it, covers it, lies
// under it or changes its nodes. Whatever is found to depend on a row has it read again.

import { FIELD_ROLES, type PageNode } from "../../../protocol/tree.ts";
import { findElement } from "../../lib/element-ids.ts";
import type { Reservation } from "../../visibility/display-list.ts";
import type { Visibility } from "../../visibility/index.ts";
import { Isolation, type Stretch } from "../../visibility/isolation.ts";
import {
  heightOf,
  inset,
  overlaps,
  plainRect,
  type Rect,
  viewportRect,
  widthOf,
} from "../../visibility/rects.ts";
import type { Surface } from "../../visibility/surface.ts";
import { isItem } from "../lists.ts";
import { hasHandler } from "../roleless-controls.ts";
import { type Changes, holderOf } from "./changes.ts";
import { type Gauge, gaugeOf, holds } from "./gauges.ts";
import type { Root } from "./sheets.ts";

// What these say depends on elements that may be anywhere.
const LOOKS_OUTSIDE = `input, select, textarea, label, fieldset, slot, iframe, frame, embed, object,
  canvas, pre, table, thead > *, [contenteditable], [aria-labelledby], [aria-owns], button[id],
  [aria-haspopup][id]`;
// A larger item is a section of the page, and the rows in it are kept one by one.
const MAX_ELEMENTS = 200;
// A rectangle far down a page is exact only to a part of a pixel.
const SAME_SIZE_PX = 0.5;

/** What the walk found in an item, and what it has to count again if it leaves the item out. */
export interface RowReading {
  node: PageNode;
  /** The item's role by its markup. */
  stated: string | undefined;
  texts: string[];
  shown: number;
  items: number;
}

export interface KeptRow extends RowReading {
  box: Rect;
  /** The columns of a table move when any cell changes. What minds that has a gauge. */
  isElastic: boolean;
  gauges: Gauge[];
}

interface Taken {
  element: Element;
  row: KeptRow;
  parent: Surface;
  place: Reservation;
  order: number;
}

/** The rows of one walk. */
export class RowKeeper {
  /** After `finish`: those for the next walk. */
  readonly kept = new Map<Element, KeptRow>();
  readonly taken: Taken[] = [];
  private readonly read: (RowReading & Stretch)[] = [];
  /** The elements whose layout decided which of their texts are separate. */
  private readonly measured = new Set<Element>();
  /** A little more than the viewport, since what is in a row may stand out of it by a few pixels. */
  private readonly viewport = inset(viewportRect(), -8);
  private readonly labels = new Set<Element>();

  constructor(
    private readonly visibility: Visibility,
    private readonly offered: Map<Element, KeptRow>,
    readonly changes: Changes | undefined,
  ) {}

  /** Call only where nothing around the element is restyled. */
  take(element: Element, parent: Surface): { row: KeptRow; box: Rect } | undefined {
    const row = this.offered.get(element);
    if (!row || this.changes?.touched.has(element) !== false) return;
    const box = plainRect(element.getBoundingClientRect());
    const differs = (size: typeof widthOf) => Math.abs(size(box) - size(row.box)) > SAME_SIZE_PX;
    if (overlaps(box, this.viewport) || differs(heightOf) || (!row.isElastic && differs(widthOf)))
      return;
    if (!isItem(element, row.stated) || !row.gauges.every(holds)) return;
    const place = this.visibility.displayList.reserve(box, parent.innerScrollRoot);
    this.taken.push({ element, row, parent, place, order: this.visibility.surfaces.length });
    return { row, box };
  }

  /** For an item that was just read, and has nothing hidden in it. */
  offer(reading: RowReading, surface: Surface, firstCandidate: number): void {
    const { surfaces, candidates } = this.visibility;
    const holdsTaken = (this.taken.at(-1)?.order ?? 0) > surface.order;
    if (holdsTaken || surfaces.length - surface.order > MAX_ELEMENTS) return;
    const [end, endOfCandidates] = [surfaces.length, candidates.length];
    this.read.push({ ...reading, surface, end, firstCandidate, endOfCandidates });
  }

  noteMeasured(element: Element): void {
    this.measured.add(element);
  }

  /** The element, whose content was just walked, needs more of its rows than their nodes. */
  needRowsIn({ order }: Surface): void {
    while ((this.read.at(-1)?.surface.order ?? 0) > order) this.read.pop();
    for (let at = this.taken.length - 1; (this.taken[at]?.order ?? 0) > order; at--)
      (this.taken[at] as Taken).place.isNeeded = true;
  }

  /** A field goes by the layout of the texts in these. */
  needLabels(labels: Element[]): void {
    for (const label of labels)
      for (const element of [label, ...label.querySelectorAll("*")]) this.labels.add(element);
  }

  /** Call after the review. Gives the rows that should have been read. */
  finish(roots: Root[]): Element[] {
    if (!this.taken.length && !this.read.length) return [];
    const isolation = new Isolation(this.visibility);
    const inLabels = withHolders(this.labels);
    const unclear = this.taken.filter(
      ({ parent, place }) => !isolation.isStillClear(parent, place),
    );
    for (const { place } of unclear) place.isNeeded = true;
    const needed = this.taken.filter(
      ({ element, place }) => place.isNeeded || inLabels.has(element),
    );
    if (needed.length) return needed.map(({ element }) => element);
    for (const { element, row } of this.taken) this.kept.set(element, row);

    const shadowRoots = roots.filter((root) => root !== document);
    const hosts = withHolders(
      shadowRoots.flatMap((root) => root.querySelector(LOOKS_OUTSIDE) ?? []),
    );
    const looksOutside = (element: Element) =>
      element.matches(LOOKS_OUTSIDE) || element.querySelector(LOOKS_OUTSIDE) || hosts.has(element);
    let outer = Number.POSITIVE_INFINITY;
    // An item comes after those inside it.
    for (const item of this.read.reverse()) {
      const { node, stated, texts, shown, items, surface } = item;
      const { element, box, order, display } = surface;
      if (order > outer || inLabels.has(element) || looksOutside(element)) continue;
      if (overlaps(box, this.viewport) || (element.id && hasHandler(element))) continue;
      if (!standsAlone(node) || !isolation.isIsolated(item)) continue;
      outer = order;
      const gauges = this.gaugesIn(order, item.end);
      const isElastic = display === "table-row";
      this.kept.set(element, { node, stated, texts, shown, items, box, isElastic, gauges });
    }
    // Reading the place of one row may have shown that another is needed.
    return this.taken.flatMap(({ element, place }) => (place.isNeeded ? [element] : []));
  }

  /** Those of the whole walk. */
  gauges(): Gauge[] {
    const own = this.visibility.surfaces.filter((at) => at.order < 2 || mayScroll(at));
    const page = [document.body ?? [], own.map(({ element }) => element)].flat();
    return [...page.map(gaugeOf), ...this.taken.flatMap(({ row }) => row.gauges)];
  }

  private gaugesIn(start: number, end: number): Gauge[] {
    return this.visibility.surfaces
      .slice(start, end)
      .filter((surface) => mayScroll(surface) || this.measured.has(surface.element))
      .map(({ element }) => gaugeOf(element));
  }
}

function mayScroll({ overflow, contentVisibility, clip, outerClip }: Surface): boolean {
  return overflow !== "visible" || contentVisibility === "auto" || clip !== outerClip;
}

function withHolders(elements: Iterable<Element>): Set<Element> {
  const all = new Set(elements);
  // A set's iterator also visits what is added on the way.
  for (const element of all) all.add(holderOf(element) ?? element);
  return all;
}

/** A control with no words of its own may be named after the text beside it. */
function standsAlone(node: PageNode): boolean {
  if (node.inView || node.unseen || node.totalRows || node.role === "scroller") return false;
  if (FIELD_ROLES.has(node.role) || node.role.endsWith("group")) return false;
  if (node.control && !hasWords(node) && !findElement(node.id ?? 0)?.ariaLabel?.trim())
    return false;
  return node.children?.every(standsAlone) ?? true;
}

function hasWords({ role, name, children }: PageNode): boolean {
  return role === "text" ? !!name?.trim() : !!children?.some(hasWords);
}
