// Decides whether the receipt names a control's row. That helps only where other rows have the
// same control.

import { columnNameOf, placeOf } from "../../view/cells.ts";
import { closest, findAll, proseOf, type TreeNode } from "../../view/nodes.ts";

const MAX_LENGTH = 300;

export function isToldApartByRow(node: TreeNode): boolean {
  const control = closest(node, (at) => at.control) ?? node;
  const place = placeOf(node);
  // A cell goes by its column, which every row has.
  if (node === place?.cell && !control.control && columnNameOf(place)) return true;
  const rows = rowsAround(control);
  const root = closest(control, (at) => !at.parent) as TreeNode;
  const name = nameOf(control);
  return findAll(root, (at) => at.role === control.role && nameOf(at) === name).some((namesake) => {
    const others = rowsAround(namesake);
    // A row that holds both, or a whole table, only lays out the page.
    const row = rows.find((at) => !others.includes(at) && proseOf(at, MAX_LENGTH, control).trim());
    return !!row && !holdsTable(row) && others.some((at) => !rows.includes(at));
  });
}

/** Rows, cards and items of lists, the nearest first. */
function rowsAround(node: TreeNode): TreeNode[] {
  const row = closest(node.parent, (at) => at.item || at.role === "row");
  return row ? [row, ...rowsAround(row)] : [];
}

function holdsTable(row: TreeNode): boolean {
  return findAll(row, ({ role }) => role === "table").length > 0;
}

function nameOf(node: TreeNode): string {
  return node.name || proseOf(node, MAX_LENGTH);
}
