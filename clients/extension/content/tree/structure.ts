// Describes an element that is not a control, such as a heading, a table or a frame.

import { type PageNode, textOf } from "../../protocol/tree.ts";
import { frameIndexOf } from "../lib/platform.ts";
import { statedRowCount } from "./lists.ts";
import { readable, statedName } from "./names.ts";
import { isDraggable } from "./roleless-controls.ts";
import { rangeValue } from "./states.ts";

const MAX_REPEATED_CELL_LENGTH = 60;
const KEEPS_ITS_ROLE = new Set<string | undefined>(
  "row cell columnheader img canvas frame".split(" "),
);

/** `isRoleless`: only a handler, a cursor or `draggable` makes it a control. */
export function finalRole(
  element: Element,
  stated: string | undefined,
  { isRoleless, scrolls, inline }: { isRoleless: boolean; scrolls: boolean; inline: boolean },
  children: PageNode[],
): string | undefined {
  if (isRoleless && !KEEPS_ITS_ROLE.has(stated))
    return isDraggable(element) ? "draggable" : "clickable";
  if (stated && (stated !== "table" || isDataTable(children))) return stated;
  if (scrolls) return "scroller";
  return !inline && element.hasAttribute("aria-label") ? "group" : undefined;
}

/** A grid wraps its pinned and its scrolling cells apart, but they are cells of one row. */
export function groupsCells(element: Element, children: PageNode[]): boolean {
  const isCell = ({ role }: PageNode) => role === "cell" || role === "columnheader";
  return children.every(isCell) && !!element.parentElement?.closest("[role=row]");
}

export function describeStructure(element: Element, node: PageNode): void {
  if (/^(cell|columnheader|rowheader)$/.test(node.role)) {
    const { colSpan, rowSpan } = element as HTMLTableCellElement;
    if (colSpan > 1) node.columnSpan = colSpan;
    if (rowSpan > 1) node.rowSpan = rowSpan;
    return;
  }
  const name = statedName(element);
  if (name) node.name = name;
  if (node.role === "heading") {
    node.level = Number(element.getAttribute("aria-level") ?? element.localName[1]) || 2;
  } else if (node.role === "progressbar") {
    node.value = rangeValue(element);
  } else if (node.role === "table" || node.role === "list" || node.role === "tree") {
    node.totalRows = statedRowCount(element) ?? node.totalRows;
    if (element instanceof HTMLOListElement) [node.type, node.start] = ["ordered", element.start];
    if (node.role === "table" && element.querySelector("[rowspan]")) repeatSpannedCells(node);
  } else if (element instanceof HTMLImageElement && element.currentSrc.startsWith("http")) {
    node.href = element.currentSrc;
  }
}

export function describeFrame(element: HTMLIFrameElement, node: PageNode): void {
  node.name ||= readable(element.title);
  node.href = element.src;
  node.frameIndex = element.contentWindow ? frameIndexOf(element.contentWindow, window) : -1;
  delete node.inline;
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

function rowsIn(nodes: PageNode[]): PageNode[] {
  return nodes.flatMap((node) => (node.role === "row" ? [node] : rowsIn(node.children ?? [])));
}

/** Tables that only lay out a page have one column, or tables inside. */
function isDataTable(children: PageNode[]): boolean {
  const nests = (node: PageNode): boolean =>
    node.role === "row" || node.role === "heading" || !!node.children?.some(nests);
  const sample = rowsIn(children).slice(0, 10);
  if (sample[0]?.children?.every((cell) => cell.role === "columnheader")) return true;
  return (
    sample.some((row) => (row.children?.length ?? 0) > 1) &&
    !sample.some((row) => row.children?.some(nests))
  );
}
