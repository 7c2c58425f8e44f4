// Reads one table or list by itself, with the places of its rows, for a step that scrolls through it.

import type { Axis, PaneIds } from "../../protocol/panes.ts";
import type { PageNode } from "../../protocol/tree.ts";
import { paneAround, scrollerOver, scrolls } from "../input/panes.ts";
import { ancestry, kindOf } from "../lib/dom.ts";
import { elementOf, findElement, forgetRemoved, idOf } from "../lib/element-ids.ts";
import { isCell, rowsIn } from "../tree/grids.ts";
import { readElement } from "../tree/index.ts";
import type { Palette } from "../visibility/colours.ts";
import { plainRect, type Rect } from "../visibility/rects.ts";
import { version } from "../watch/activity.ts";

export interface RowPlace extends Rect {
  /** It stays under the other rows, wherever they are scrolled. */
  isFooter?: true;
  isBusy?: true;
  /** Its `aria-posinset`. */
  position?: number;
}

export interface DrawnRows {
  root: PageNode;
  /** By element: of the root, of each row or item, and of the cells that may be out of their order. */
  places: Record<number, RowPlace>;
  version: number;
}

const MAX_ITEM_DEPTH = 3;

export function drawnRows(id: number, backdrop?: Palette | null): DrawnRows {
  const before = version();
  forgetRemoved();
  const element = elementOf(id);
  const { nodes } = readElement(element.closest("canvas") ?? element, null, backdrop ?? undefined);
  const root = find(nodes, id) ?? { role: "block", id, children: nodes };
  const rows = root.role === "table" ? rowsIn([root]) : itemsIn(root);
  const places: DrawnRows["places"] = {};
  for (const node of [root, ...rows, ...(root.role === "table" ? cellsToPlace(rows) : [])]) {
    const at = findElement(node.id ?? 0);
    if (at) places[node.id as number] = placeOf(at, !isCell(node));
  }
  return { root, places, version: before };
}

function find(nodes: PageNode[], id: number): PageNode | undefined {
  for (const node of nodes) {
    const found = node.id === id ? node : find(node.children ?? [], id);
    if (found) return found;
  }
  return undefined;
}

function itemsIn({ children = [] }: PageNode, depth = 1): PageNode[] {
  if (depth > MAX_ITEM_DEPTH) return [];
  const inner = children.flatMap((child) => itemsIn(child, depth + 1));
  return [...children.filter(({ id, item }) => id && (item || depth === 1)), ...inner];
}

/** A row that is shorter than the header may show any of its columns. */
function cellsToPlace(rows: PageNode[]): PageNode[] {
  const cells = rows.map(({ children = [] }) => children.filter(isCell));
  const most = cells.reduce((count, { length }) => Math.max(count, length), 0);
  const isPlaced = (row: PageNode[], at: number) =>
    at < MAX_ITEM_DEPTH || (row.length < most && !row[0]?.columnIndex);
  return cells.filter(isPlaced).flat();
}

function placeOf(element: Element, isRow: boolean): RowPlace {
  const place: RowPlace = plainRect(element.getBoundingClientRect());
  if (!isRow) return place;
  if (element.parentElement?.localName === "tfoot") place.isFooter = true;
  if (element.ariaBusy === "true" || element.querySelector("[aria-busy=true]")) place.isBusy = true;
  place.position = Number(element.ariaPosInSet) || undefined;
  return place;
}

/** The pane that moves these rows or cells. Pinned ones lie outside it, so the innermost counts. */
export function paneOfRows(holder: number, ids: number[], axis: Axis): PaneIds {
  const whole = elementOf(holder);
  const over = scrollerOver(whole, axis);
  if (over) return paneAround(over, axis);
  const parents = ids.flatMap((id) => ancestry(findElement(id) ?? whole)[1] ?? []);
  const depthOf = (element: Element) => {
    const path = ancestry(element);
    const index = path.findIndex((at) => scrolls(at, axis));
    return index < 0 ? 0 : path.length - index;
  };
  return paneAround(parents.sort((one, other) => depthOf(other) - depthOf(one))[0] ?? whole, axis);
}

/** How an element is built into its page, which holds for the same list on the next page. */
export function pathOf(id: number): string {
  return ancestry(elementOf(id)).slice(0, -2).map(kindOf).join();
}

export function elementsOnPath(path: string): number[] {
  const [own = ""] = path.split(",");
  const alike = [...document.getElementsByTagName(own.split(" ")[0] || "body")].filter(
    (element) => !path || kindOf(element) === own,
  );
  return alike.map(idOf).filter((id) => pathOf(id) === path);
}

export function childrenOf(id: number): number[] {
  return [...elementOf(id).children].map(idOf);
}
