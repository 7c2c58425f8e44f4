// A grid's DOM is laid out for speed: rows are recycled out of order, and pinned columns split each
// row into several elements. This gives a table the rows that a person sees.

import { withoutMarks } from "../../protocol/hidden-text.ts";
import { type PageNode, textOf } from "../../protocol/tree.ts";
import { findElement } from "../lib/element-ids.ts";
import type { Surface } from "../visibility/surface.ts";
import { reordered, statedRowCount } from "./lists.ts";

const MAX_REPEATED_CELL_LENGTH = 60;
const MAX_HANDLE_PX = 12;
const SAME_LINE_PX = 2;
const CELL_STATES: [attribute: string, states: Record<string, string>][] = [
  ["aria-sort", { ascending: "ascending", descending: "descending" }],
  ["aria-checked", { true: "checked", false: "unchecked" }],
];

export function isCell({ role }: PageNode): boolean {
  return role === "cell" || role === "columnheader" || role === "rowheader";
}

/** A grid wraps its pinned and its scrolling cells apart, but they are cells of one row. */
export function groupsCells(element: Element, children: PageNode[]): boolean {
  return children.every(isCell) && !!element.parentElement?.closest("[role=row]");
}

/** The handle between two columns is no column, and nothing to click. */
export function isColumnHandle(surface: Surface): boolean {
  const { element, style } = surface;
  if (style.cursor.endsWith("-resize")) return !!element.closest("[role=row], th");
  return element.matches("[role=row] > :not([role], td, th)") && surface.rect.width < MAX_HANDLE_PX;
}

/** Where a row or a cell stands in its table, and what it says besides its text. */
export function describePlace(element: Element, node: PageNode): void {
  if (node.role === "cell" && isPlainHeader(element)) node.role = "columnheader";
  if (!element.hasAttributes()) return;
  const stated = (name: string) => Number(element.getAttribute(name)) || undefined;
  if (node.role === "row") {
    node.rowIndex = stated("aria-rowindex");
    if (element.ariaSelected === "true" && !node.control) node.states = ["selected"];
    if (node.children) node.children = inColumnOrder(node.children);
    return;
  }
  const { colSpan = stated("aria-colspan") ?? 1, rowSpan = 1 } = element as HTMLTableCellElement;
  if (colSpan > 1) node.columnSpan = colSpan;
  if (rowSpan > 1) node.rowSpan = rowSpan;
  node.columnIndex = stated("aria-colindex");
  const states = CELL_STATES.flatMap(([name, by]) => by[element.getAttribute(name) ?? ""] ?? []);
  if (states.length) node.states = [...new Set([...(node.states ?? []), ...states])];
}

/** A `<td>` in a head that has no `<th>`. Under a row of those, it may hold a total. */
function isPlainHeader(cell: Element): boolean {
  const head = cell.parentElement?.parentElement;
  return head?.localName === "thead" && !!head.nextElementSibling && !head.querySelector("th");
}

/** Gives whether it may have changed the table's rows. */
export function describeTable(element: Element, table: PageNode): boolean {
  table.totalRows = statedRowCount(element) ?? table.totalRows;
  table.totalColumns = Number(element.getAttribute("aria-colcount")) || undefined;
  const hasSpans = !!element.querySelector("[rowspan]");
  if (hasSpans) repeatSpannedCells(table);
  if (element.localName === "table" && !element.querySelector("[aria-rowindex]")) return hasSpans;
  const parts = withoutContainers(table.children ?? [], table);
  table.children = inRowOrder(joinPinnedParts(parts));
  return true;
}

export function rowsIn(nodes: PageNode[]): PageNode[] {
  return nodes.flatMap((node) => (node.role === "row" ? [node] : rowsIn(node.children ?? [])));
}

/** The panes and row groups of a grid mean nothing to a person. */
function withoutContainers(nodes: PageNode[], table: PageNode): PageNode[] {
  markFilterRows(nodes, table);
  return nodes.flatMap((node) => {
    const isContainer = /^(block|scroller|group)$/.test(node.role) && !node.layer;
    if (!isContainer || !rowsIn(node.children ?? []).length) return [node];
    table.totalRows ??= node.totalRows;
    return withoutContainers(node.children ?? [], table);
  });
}

/** A row of filters stands in the header's own group, though its cells are plain ones. */
function markFilterRows(group: PageNode[], table: PageNode): void {
  if (group === table.children || !group.some(hasColumnHeader)) return;
  for (const row of group) {
    if (row.role !== "row" || textOf([row])) continue;
    for (const cell of row.children ?? []) if (cell.role === "cell") cell.role = "columnheader";
  }
}

function hasColumnHeader({ children = [] }: PageNode): boolean {
  return children.some(({ role }) => role === "columnheader");
}

/** The parts of one row have one number or stand on one line, each in a pane of its own. */
function joinPinnedParts(nodes: PageNode[]): PageNode[] {
  const lines = new Map<number, PageNode[]>();
  return nodes.filter((node) => {
    const element = node.role === "row" && findElement(node.id ?? 0);
    if (!element) return true;
    const key = node.rowIndex ?? Math.round(element.getBoundingClientRect().top);
    const others = lines.get(key) ?? [];
    const first = others.find((other) => continues(node, element, other));
    if (!first) return lines.set(key, [...others, node]);
    const drawn = new Set(first.children?.map(({ columnIndex }) => columnIndex));
    const added = (node.children ?? []).filter(
      (at) => !at.columnIndex || !drawn.has(at.columnIndex),
    );
    first.children = inColumnOrder([...(first.children ?? []), ...added]);
    first.inView ??= node.inView;
    return false;
  });
}

function continues(row: PageNode, element: Element, first: PageNode): boolean {
  const other = findElement(first.id ?? 0);
  if (!other) return false;
  const [box, otherBox] = [element.getBoundingClientRect(), other.getBoundingClientRect()];
  const isBeside = Math.abs(box.left - otherBox.left) > SAME_LINE_PX;
  const isLevel = Math.abs(box.top - otherBox.top) <= SAME_LINE_PX;
  const isInOtherPane = other.parentElement !== element.parentElement;
  // A pinned row may lie on top of another, but then they start at the same edge.
  if (!row.rowIndex) return isLevel && isBeside && isInOtherPane;
  if (isLevel) return true;
  // A pane that follows another by script lags it. But a header, a footer or a group may also
  // count its rows anew, and those are as wide as the rest.
  if (!isInOtherPane || hasColumnHeader(row) !== hasColumnHeader(first)) return false;
  const isApart =
    Math.min(box.right, otherBox.right) - Math.max(box.left, otherBox.left) <= SAME_LINE_PX;
  const isPart = isBeside || Math.abs(box.width - otherBox.width) > SAME_LINE_PX;
  return isApart || ((isPart || hasColumnHeader(row)) && agreeByColumn(row, first));
}

/** Whether the rows number their cells, and say the same in the columns that both have. */
function agreeByColumn(row: PageNode, other: PageNode): boolean {
  const said = (cell?: PageNode) => (cell ? withoutMarks(textOf([cell])) : "");
  return (row.children ?? []).filter(isCell).every((cell) => {
    const twin = other.children?.find(({ columnIndex }) => columnIndex === cell.columnIndex);
    return !!cell.columnIndex && (!said(cell) || !said(twin) || said(cell) === said(twin));
  });
}

function inRowOrder(nodes: PageNode[]): PageNode[] {
  const rows = nodes.filter(({ role }) => role === "row");
  const indexes = new Set(rows.map(({ rowIndex }) => rowIndex));
  if (indexes.size === rows.length && !indexes.has(undefined))
    return reordered(nodes, rows, ({ rowIndex = 0 }) => rowIndex);
  // Some grids count their header apart from their body.
  const body = rows.filter((row) => !hasColumnHeader(row));
  const bodyIndexes = new Set(body.map(({ rowIndex }) => rowIndex));
  if (bodyIndexes.size === body.length && !bodyIndexes.has(undefined))
    return reordered(nodes, body, ({ rowIndex = 0 }) => rowIndex);
  for (const row of rows) row.rowIndex = undefined;
  return nodes;
}

function inColumnOrder(nodes: PageNode[]): PageNode[] {
  const cells = nodes.filter(({ columnIndex }) => columnIndex);
  return reordered(nodes, cells, ({ columnIndex = 0 }) => columnIndex);
}

/** A cell that spans rows is repeated in each, so that every row reads whole and in its columns. */
function repeatSpannedCells(table: PageNode): void {
  const spans = new Map<number, { cell: PageNode; rowsLeft: number }>();
  for (const row of rowsIn(table.children ?? [])) {
    const own = row.children ?? [];
    const cells: PageNode[] = [];
    for (let column = 0; own.length || spans.get(column)?.rowsLeft; ) {
      const span = spans.get(column);
      const cell = span?.rowsLeft ? span.cell : (own.shift() as PageNode);
      if (span?.rowsLeft) span.rowsLeft--;
      else if (cell.rowSpan) spans.set(column, { cell: copyOf(cell), rowsLeft: cell.rowSpan - 1 });
      cells.push(cell);
      column += cell.columnSpan ?? 1;
    }
    row.children = cells;
  }
}

function copyOf({ role, columnSpan, children = [] }: PageNode): PageNode {
  const name = textOf(children).slice(0, MAX_REPEATED_CELL_LENGTH);
  return { role, columnSpan, children: [{ role: "text", name, inline: true }] };
}
