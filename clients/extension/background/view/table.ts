// A table's node as rows and columns.

import { textOf } from "../../protocol/tree.ts";
import { counted } from "../privacy/clip.ts";
import { findAll, hasState, isField, type TreeNode } from "./nodes.ts";

export interface Row {
  node: TreeNode;
  /** By column, from 1. A cell that spans columns is under its first. */
  cells: Map<number, TreeNode>;
}

export interface Table {
  /** The columns that are drawn, in order. A virtual grid leaves gaps between them. */
  columns: number[];
  /** In display order, header rows too. */
  rows: Row[];
  /** The texts and controls that are in no row. */
  captions: TreeNode[];
}

export const NOT_DRAWN = "…";

const MAX_COLUMN_SPAN = 20;

export function tableOf(node: TreeNode): Table {
  const rows: Row[] = [];
  const captions: TreeNode[] = [];
  const columns = new Set<number>();
  const collect = (at: TreeNode): void => {
    if (at.role === "row") rows.push(rowOf(at, columns));
    else if (at.inline || at.control) captions.push(at);
    else at.children?.forEach(collect);
  };
  node.children?.forEach(collect);
  return { columns: [...columns].sort((one, other) => one - other), rows, captions };
}

export function rowOf(node: TreeNode, columns = new Set<number>()): Row {
  const cells = new Map<number, TreeNode>();
  let next = 1;
  for (const cell of node.children ?? []) {
    if (cell.role === "text" && !cell.name?.trim()) continue;
    const column = Math.max(next, cell.columnIndex ?? 0);
    cells.set(column, cell);
    next = column + spanOf(cell);
    // The other columns under a grid's wide cell may not be drawn.
    for (let at = column; at < (cell.columnIndex ? column + 1 : next); at++) columns.add(at);
  }
  return { node, cells };
}

function spanOf({ columnSpan = 1 }: TreeNode): number {
  return Math.min(columnSpan, MAX_COLUMN_SPAN);
}

/** The corner before several headers may be a plain cell with the box that selects all rows. */
export function isHeaderRow(row: TreeNode): boolean {
  const { children = [] } = row;
  const headers = children.filter((cell) => cell.role === "columnheader").length;
  const isCorner = (cell: TreeNode) =>
    headers > 1 && cell === children[0] && findAll(cell, tickOf).length > 0;
  const isData = (cell: TreeNode) => cell.role === "cell" && cell.children && !isCorner(cell);
  return headers > 0 && !children.some(isData) && !isAmongLabelledRows(row);
}

/** Where rows begin with their own header, one whose cells are empty is a row like the others. */
function isAmongLabelledRows(row: TreeNode): boolean {
  const isLabelled = ({ children: [first, second] = [] }: TreeNode) =>
    first?.role === "columnheader" && second?.role === "cell";
  return isLabelled(row) && !!row.parent?.children?.some((at) => at !== row && isLabelled(at));
}

/** Each column's headers from top to bottom, such as its group and then its own name. */
export function columnHeaders({ columns, rows }: Table): Map<number, string[]> {
  const names = new Map(columns.map((column) => [column, [] as string[]]));
  for (const { node, cells } of rows) {
    if (!isHeaderRow(node)) break;
    for (const [first, cell] of cells) {
      const text = textOf([cell]);
      for (let at = first; text && at < first + spanOf(cell); at++) names.get(at)?.push(text);
    }
  }
  return names;
}

/** What a cell shows as plain text, with ticks and the values of its fields. */
export function cellText(cell: TreeNode): string {
  return textOf(withValues(cell)) || picturesIn(cell);
}

/** The names of the pictures that stand for a cell's value. Those in a control are its name. */
export function picturesIn({ children = [] }: TreeNode): string {
  const names = children
    .filter(({ control, unseen }) => !control && !unseen)
    .map((node) => (node.role === "img" && node.name ? `[${node.name}]` : picturesIn(node)));
  return names.filter(Boolean).join(" ");
}

function withValues(node: TreeNode): TreeNode[] {
  const text = (name = "") => ({ role: "text", name, document: node.document });
  if (node.role === "icon" && !node.children) return [text(` [${node.name}] `)];
  const tick = tickOf(node);
  if (isField(node) && !tick)
    return [text(` ${hasState(node, "secret") ? "[secret]" : (node.value ?? "")} `)];
  const children = node.children?.flatMap(withValues);
  if (tick) return [text(` ${tick} `), ...(children ?? [])];
  return [children ? { ...node, children } : node];
}

/** For a checkbox, or a cell that says whether it is ticked. */
export function tickOf(node: TreeNode): string | undefined {
  const isToggle = /^(checkbox|radio|switch)$/.test(node.role);
  if (!isToggle && (node.role !== "cell" || !node.states)) return undefined;
  if (hasState(node, "checked")) return "[x]";
  if (hasState(node, "mixed")) return "[-]";
  return isToggle || hasState(node, "unchecked") ? "[ ]" : undefined;
}

/** For a column header. */
export function sortOf({ states }: TreeNode): string {
  const order = states?.find((state) => state === "ascending" || state === "descending");
  return order ? ` [${order}]` : "";
}

export function hasUnloadedRows(node: TreeNode): boolean {
  const { totalRows = 0, role } = node;
  if (totalRows <= 0) return totalRows < 0;
  return totalRows > findAll(node, (at) => (role === "table" ? at.role === "row" : at.item)).length;
}

/** How much of a list or a table is drawn. */
export function describeRowCount({ totalRows = 0 }: TreeNode, loaded: number, headers = 0): string {
  if (totalRows < 0) return `${counted(loaded, "row")} loaded, scroll for more`;
  return totalRows > loaded + headers
    ? `${loaded} of ${totalRows - headers} rows loaded, scroll for more`
    : counted(loaded, "row");
}

/** Whether the table has rows or columns that it has not drawn. */
export function isPartial(node: TreeNode, table: Table): boolean {
  const { totalRows = 0 } = node;
  return totalRows < 0 || totalRows > table.rows.length || lacksColumns(node, table);
}

function lacksColumns({ totalColumns = 0 }: TreeNode, { columns }: Table): boolean {
  const last = columns.at(-1);
  return totalColumns < 0 || (!!last && Math.max(totalColumns, last) > columns.length);
}

export function describeSize(node: TreeNode, table = tableOf(node)): string {
  const { columns, rows } = table;
  // A stated count includes the header.
  const headers = rows.filter((row) => isHeaderRow(row.node)).length;
  const rowCount = describeRowCount(node, rows.length - headers, headers);
  if (!lacksColumns(node, table)) return rowCount;
  const { totalColumns = 0 } = node;
  if (totalColumns < 0) return `${rowCount}; ${counted(columns.length, "column")} drawn of more`;
  const total = Math.max(totalColumns, columns.at(-1) ?? 0);
  return `${rowCount}; ${columns.length} of ${total} columns drawn`;
}

/** One text for each column. `…` stands for columns that are not drawn, and leaves none out of line. */
export function alignedTexts(
  node: TreeNode,
  columns: number[],
  { cells }: Row,
  textFor: (cell: TreeNode) => string,
): string[] {
  const texts = columns.flatMap((column, at) => {
    const cell = cells.get(column);
    const text = cell ? textFor(cell) : "";
    return column > (columns[at - 1] ?? 0) + 1 ? [NOT_DRAWN, text] : [text];
  });
  return (node.totalColumns ?? 0) > (columns.at(-1) ?? 0) ? [...texts, NOT_DRAWN] : texts;
}
