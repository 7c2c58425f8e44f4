// Names a field in a table after the column that it stands in.

import { CELLS } from "./roles.ts";

const SAME_EDGE_PX = 2;

/** A field that is alone in its cell goes by its column. Its row tells it from the others. */
export function columnHeaderOf(field: Element): string {
  const cell = field.closest(CELLS);
  // The options of a list, and the text that a text area began with, are no text of the cell.
  if (!cell || cell.textContent.trim() !== field.textContent.trim()) return "";
  return headersAbove(cell)
    .filter((header) => header.parentNode !== cell.parentNode)
    .flatMap((header) => header.innerText.trim() || [])
    .join(" / ");
}

function headersAbove(cell: Element): HTMLElement[] {
  const table = cell.closest("table, [role=table], [role=grid], [role=treegrid]");
  const column = Number(cell.ariaColIndex);
  if (column) {
    const selector = `[role=columnheader][aria-colindex="${column}"]`;
    const headers = [...(table?.querySelectorAll<HTMLElement>(selector) ?? [])];
    return headers.filter((header) => header.textContent.trim()).slice(-1);
  }
  if (!(cell instanceof HTMLTableCellElement && table instanceof HTMLTableElement)) return [];
  // A span above it or beside it shifts a cell's index, so its place on the screen decides.
  const { left, right } = cell.getBoundingClientRect();
  const isAbove = (header: Element) => {
    const box = header.getBoundingClientRect();
    return box.left < left + SAME_EDGE_PX && box.right > right - SAME_EDGE_PX;
  };
  return headerCellsOf(table).filter(isAbove);
}

function headerCellsOf(table: HTMLTableElement): HTMLElement[] {
  const rows = [...(table.tHead?.rows ?? [])];
  for (let row = rows.length ? null : table.querySelector("tr"); row; ) {
    if (rows.length && row.querySelector("td")) break;
    rows.push(row);
    row = row.nextElementSibling as HTMLTableRowElement | null;
  }
  // Neither a title across the whole table nor a row of filters names a column.
  const isFilters = (row: Element) => row !== rows[0] && !!row.querySelector("input, select");
  const named = rows.filter((row) => (row.cells?.length > 1 || rows.length < 2) && !isFilters(row));
  return named.flatMap((row) => [...row.cells]).filter((cell) => cell.localName === "th");
}
