// Code and other preformatted text, in which every space counts.

import { textOf } from "../../protocol/tree.ts";
import { isField, type TreeNode } from "./nodes.ts";
import { isHeaderRow, rowOf } from "./table.ts";

// A line number, or the marker of a diff.
const MAX_GUTTER_LENGTH = 8;

/** It has text, and all of that is code. */
export function isCode(node: TreeNode): boolean {
  let hasCode = false;
  const fits = (at: TreeNode): boolean => {
    if (at.role !== "text" && at.role !== "break") {
      const isStructure = /^(table|row|list|heading|frame)$/.test(at.role);
      if (isStructure || (isField(at) && at.type !== "editable")) return false;
      return at.role === "button" || (at.children?.every(fits) ?? true);
    }
    hasCode ||= at.spacing === "code";
    return at.spacing === "code" || !at.name?.trim();
  };
  return fits(node) && hasCode;
}

/** With a line for each block. A line number that stands beside its line stays on it. */
export function codeText(nodes: TreeNode[]): string {
  let text = "";
  const endLine = () => {
    if (text && !text.endsWith("\n")) text += "\n";
  };
  const add = (node: TreeNode, isBeside: boolean): void => {
    if (node.role === "text") text += node.spacing || node.name?.trim() ? node.name : "";
    else if (node.role === "break") text += "\n";
    else if (node.role === "pre" && node.start !== undefined) {
      endLine();
      text += `${numbered(codeText(node.children ?? []), node.start)}\n`;
    } else if (node.role !== "button") {
      const isBlock = !node.inline && !isBeside;
      if (isBlock) endLine();
      for (const [at, child] of (node.children ?? []).entries()) {
        if (node.across && at && !child.inline && !text.endsWith("\n")) text += " ";
        add(child, !!node.across);
      }
      if (isBlock) endLine();
    }
  };
  for (const node of nodes) add(node, false);
  return text;
}

function numbered(code: string, start: number): string {
  const lines = code.replace(/\n$/, "").split("\n");
  const width = String(start + lines.length - 1).length;
  return lines.map((line, at) => `${String(start + at).padStart(width)} ${line}`).join("\n");
}

export function fenced(code: string): string {
  const longestRun = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}\n${code.replace(/\n+$/, "")}\n${fence}\n`;
}

/** Rows that show code with numbers or markers beside it, as a diff does. */
export function isListing(rows: TreeNode[]): boolean {
  const [first] = rows;
  if (first?.role !== "row" || isHeaderRow(first)) return false;
  const sample = rows.slice(0, 20);
  const lines = sample.filter((row) => isLine(row) && row.children?.some(isCode));
  return lines.length * 2 >= sample.length;
}

function isLine({ role, children = [] }: TreeNode): boolean {
  return (
    role === "row" &&
    children.every((cell) => isCode(cell) || gutterText(cell).length <= MAX_GUTTER_LENGTH)
  );
}

function gutterText(cell: TreeNode): string {
  const withoutButtons = (node: TreeNode): TreeNode[] =>
    node.role === "button" ? [] : [{ ...node, children: node.children?.flatMap(withoutButtons) }];
  return textOf(withoutButtons(cell));
}

/** Each run of lines as one text with its gutters lined up, and the other rows as they are. */
export function listingLines(rows: TreeNode[]): (string | TreeNode)[] {
  const texts = new Map(rows.filter(isLine).map((row) => [row, cellLines(row)]));
  // A gutter is as wide as its widest text. The code beside the gutters has no width.
  const widths = new Map<number, number>();
  for (const [column, lines] of [...texts.values()].flatMap((cells) => [...cells]))
    for (const { length } of lines) widths.set(column, Math.max(widths.get(column) ?? 0, length));
  const codeColumns = new Set(
    [...texts.keys()].flatMap((row) =>
      [...rowOf(row).cells]
        .filter(([, cell]) => !cell.columnSpan && isCode(cell))
        .map(([at]) => at),
    ),
  );
  const last = Math.max(...widths.keys());
  const isGutter = (column: number) =>
    column < last && (!codeColumns.has(column) || (widths.get(column) ?? 0) <= MAX_GUTTER_LENGTH);
  const parts: (string | TreeNode)[] = [];
  for (const row of rows) {
    const cells = texts.get(row);
    if (!cells) {
      parts.push(row);
      continue;
    }
    const height = Math.max(1, ...[...cells.values()].map(({ length }) => length));
    let text = "";
    for (let line = 0; line < height; line++) {
      for (const [column, lines] of cells) {
        const [own, width] = [lines[line] ?? "", widths.get(column) ?? 0];
        if (isGutter(column)) text += width ? `${own.padStart(width)} ` : "";
        else text += column < last && width ? `${own} │ ` : own;
      }
      text += "\n";
    }
    if (typeof parts.at(-1) === "string") parts[parts.length - 1] += text;
    else parts.push(text);
  }
  return parts;
}

/** A highlighter may put all numbers in one cell, and all lines in the next. */
function cellLines(row: TreeNode): Map<number, string[]> {
  const cells = [...rowOf(row).cells].map(([column, cell]): [number, string[]] => [
    // The wide cell of a hunk's header belongs with the code.
    column + (cell.columnSpan ?? 1) - 1,
    isCode(cell) ? codeText([cell]).replace(/\n+$/, "").split("\n") : [gutterText(cell)],
  ]);
  return new Map(cells);
}
