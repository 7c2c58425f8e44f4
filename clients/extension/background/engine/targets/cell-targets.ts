// `label` with `within` names a cell: its column, and a text of its row.

import { type Preference, takesValue } from "../../view/candidates.ts";
import { bodyOf, cellsFor, gridsIn } from "../../view/cells.ts";
import { closest, findAll, isField, isInside, keyOf, type TreeNode } from "../../view/nodes.ts";
import type { Row } from "../../view/table.ts";
import { occurrences } from "../../view/within.ts";

interface CellLocator {
  label?: string;
  within?: string;
}

/** A row, as it is found again while its text is not drawn. */
export interface RowPin {
  table: string;
  row: number | string;
}

/** For a locator whose row's text was scrolled away to reach its column. */
export const pinnedRows = new WeakMap<CellLocator, RowPin>();

export function pinOf(table: TreeNode, { node }: Row): RowPin {
  return { table: keyOf(table), row: node.rowIndex ?? keyOf(node) };
}

export function pinnedRow(root: TreeNode, pin: RowPin): Row | undefined {
  const grid = gridsIn(root).find(({ node }) => keyOf(node) === pin.table);
  return grid && bodyOf(grid).find((row) => pinOf(grid.node, row).row === pin.row);
}

/** `named` has the label as a name of its own. Gives those, or else the cells that are meant. */
export function withCells(
  root: TreeNode,
  locator: CellLocator,
  within: string | TreeNode,
  named: TreeNode[],
  prefers: Preference,
): TreeNode[] {
  const pin = pinnedRows.get(locator);
  const row = pin ? pinnedRow(root, pin)?.node : within;
  const cells = row ? cellsFor(root, locator.label ?? "", row) : [];
  if (!cells.length) return pin ? [] : named;
  const isUsable = (node: TreeNode) => (prefers === "field" ? takesValue(node) : node.control);
  const inRows = named.filter(
    (node) => isUsable(node) && cells.some(({ parent }) => parent && isInside(node, parent)),
  );
  if (inRows.length) return inRows;
  // A form may have that label in a section with that title.
  if (named.some(takesValue) && isOutsideTables(root, within)) return named;
  return cells.map((cell) => standInFor(cell, prefers));
}

function standInFor(cell: TreeNode, prefers: Preference): TreeNode {
  const wanted = (node: TreeNode) => (prefers === "control" ? node.control : isField(node));
  const [only, other] = findAll(cell, (node) => node !== cell && wanted(node) && !node.unseen);
  const isToggle = prefers === "content" && /checkbox|radio|switch/.test(only?.role ?? "");
  return only && !other && !isToggle ? only : cell;
}

function isOutsideTables(root: TreeNode, within: string | TreeNode): boolean {
  if (typeof within === "object") return false;
  const places = [
    ...occurrences(
      findAll(root, () => true),
      within,
      true,
    ).keys(),
  ];
  return places.some((node) => !closest(node, ({ role }) => role === "row"));
}
