// The cell of a table that a column's header and a text of its row mean.

import { bestMatches, Match, nameMatcherFor, strictMatcherFor, wordMatcherFor } from "./match.ts";
import { closest, findAll, isInside, type TreeNode, topModal } from "./nodes.ts";
import { cellText, columnHeaders, isHeaderRow, type Row, type Table, tableOf } from "./table.ts";

export interface Grid extends Table {
  node: TreeNode;
}

export interface RowMatch {
  grid: Grid;
  row: Row;
  quality: number;
  /** The column whose cell has the text. A text that runs across cells has none. */
  keyColumn?: number;
}

/** Those in an open modal, if it has any. */
export function gridsIn(root: TreeNode): Grid[] {
  const tables = findAll(root, ({ role }) => role === "table");
  const modal = topModal(root);
  const inModal = modal ? tables.filter((table) => isInside(table, modal)) : [];
  return (inModal.length ? inModal : tables).map((node) => ({ ...tableOf(node), node }));
}

export function bodyOf({ rows }: Table): Row[] {
  return rows.filter(({ node }) => !isHeaderRow(node));
}

/** A column under a group goes by its own name, or by both, as in "2027 March". */
export function columnsNamed(grid: Table, name: string): number[] {
  const [byText, byName] = [strictMatcherFor(name), nameMatcherFor(name)];
  const headers = columnHeaders(grid);
  const headerRows = grid.rows.filter(({ node }) => isHeaderRow(node));
  return bestMatches(grid.columns, (column) => {
    const texts = headers.get(column) ?? [];
    const own = headerRows.flatMap(({ cells }) => cells.get(column) ?? []).slice(-1);
    const titles = own.flatMap((cell) => findAll(cell, ({ role }) => role !== "text"));
    const names = [texts.at(-1), texts.join(" "), texts.join(" / ")];
    // A header also holds an arrow, a menu or a filter.
    return Math.max(...names.map(byText), ...titles.map((title) => byName(title) - 0.5));
  });
}

/** The rows that fit best: a cell that is just the text beats one that has it among other words. */
export function rowsWith(grids: Grid[], text: string): RowMatch[] {
  const match = wordMatcherFor(text);
  const across = wordMatcherFor(text.replaceAll("|", " "));
  const found = grids.flatMap((grid) =>
    bodyOf(grid).map((row): RowMatch => {
      const texts = [...textsOf(row)];
      const [best] = bestMatches(texts, ([, own]) => match(own), Match.words);
      if (best)
        return { grid, row, quality: Math.min(match(best[1]), Match.exact), keyColumn: best[0] };
      const whole = texts.map(([, own]) => own).join(" ");
      return { grid, row, quality: across(whole) >= Match.words ? Match.wordStart : Match.none };
    }),
  );
  return bestMatches(found, ({ quality }) => quality);
}

export function textsOf({ cells }: Row): Map<number, string> {
  return new Map([...cells].map(([column, cell]) => [column, cellText(cell)]));
}

/** Every equally good cell. `within` is a text of the row, or a node in it. */
export function cellsFor(root: TreeNode, label: string, within: string | TreeNode): TreeNode[] {
  const named = new Map(gridsIn(root).map((grid) => [grid, columnsNamed(grid, label)]));
  const grids = [...named.keys()].filter((grid) => named.get(grid)?.length);
  const own = typeof within === "object" && closest(within, ({ role }) => role === "row");
  const rows =
    typeof within === "string"
      ? rowsWith(grids, within)
      : grids.flatMap((grid) =>
          bodyOf(grid).flatMap((row) => (row.node === own ? { grid, row } : [])),
        );
  return rows.flatMap(({ grid, row }) =>
    (named.get(grid) ?? []).flatMap((column) => row.cells.get(column) ?? []),
  );
}

export interface CellPlace {
  grid: Grid;
  row: Row;
  column: number;
  cell: TreeNode;
}

/** Where a cell, or a node in one, stands in the body of its table. */
export function placeOf(node: TreeNode): CellPlace | undefined {
  const cell = closest(node, (at) => at.parent?.role === "row");
  const table = closest(cell, ({ role }) => role === "table");
  if (!cell || !table) return undefined;
  const grid = { ...tableOf(table), node: table };
  const row = bodyOf(grid).find((each) => each.node === cell.parent);
  const [column] = [...(row?.cells ?? [])].find(([, each]) => each === cell) ?? [];
  return row && column ? { grid, row, column, cell } : undefined;
}

export function columnNameOf({ grid, column }: CellPlace): string {
  return columnHeaders(grid).get(column)?.join(" ") ?? "";
}
