// Caches the rows of a long list, since reading styles is most of the cost of a tree. A row that is
// out of view is read again only once it, its height, or something that may restyle it has changed.

import type { PageNode } from "../../protocol/tree.ts";
import { overlaps, type Rect } from "../visibility/rects.ts";

const LONG_LIST = 200;
// What these show can change with no trace in the row's own DOM.
const LIVE_PARTS =
  "input, select, textarea, label, iframe, frame, slot, progress, meter, [contenteditable], [aria-labelledby], [popover], :focus, :hover";

let rows = new WeakMap<Node, { node: PageNode; height: number }>();
let aroundRows = new WeakSet<Node>();
const reused = new WeakSet<PageNode>();

export function isLongList(list: Element, children: number): boolean {
  if (children < LONG_LIST || list.getRootNode() !== document) return false;
  // A cell that spans rows is copied into each of them.
  return !(list.closest("table") ?? list).querySelector("[rowspan]");
}

export function cacheRow(row: Element, node: PageNode, rect: DOMRect): void {
  if (row.querySelector(LIVE_PARTS) || row.matches(LIVE_PARTS)) return;
  rows.set(row, { node, height: rect.height });
  for (let at = row.parentNode; at && !aroundRows.has(at); at = at.parentNode) aroundRows.add(at);
}

/** The row as it was last read, if that still holds. */
export function cachedRow(row: Element, rect: DOMRect, view?: Rect): PageNode | undefined {
  const cached = rows.get(row);
  if (cached?.height !== rect.height || (view && overlaps(rect, view)))
    return void rows.delete(row);
  reused.add(cached.node);
  return cached.node;
}

export function isReused(node: PageNode): boolean {
  return reused.has(node);
}

export function clearRowCache(): void {
  [rows, aroundRows] = [new WeakMap(), new WeakSet()];
}

export function invalidateRowAround(changed: Node): void {
  for (let at: Node | null = changed; at; at = at.parentNode) rows.delete(at);
}

export function invalidateChangedRows({ type, target, addedNodes, removedNodes }: MutationRecord) {
  const moved = [...addedNodes, ...removedNodes];
  const restyles =
    (type === "attributes" && aroundRows.has(target)) ||
    [target, target.parentNode, ...moved].some(isStyleSheet) ||
    moved.some((node) => aroundRows.has(node));
  if (restyles) return clearRowCache();
  invalidateRowAround(target);
  for (const node of moved) rows.delete(node);
}

function isStyleSheet(node: Node | null): boolean {
  return node instanceof HTMLStyleElement || node instanceof HTMLLinkElement;
}
