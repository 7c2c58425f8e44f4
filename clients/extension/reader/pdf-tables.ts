// A PDF does not say what is a table. Here it is rows whose runs stand under each other in columns.

import { isWordy, overlap, type Piece, type Row, type Span, union } from "./pdf-rows.ts";
import { tableLines } from "./table.ts";

// Two columns are as often a label and its value, or a bullet and its text, and read well as lines.
const MIN_COLUMNS = 3;
// In heights of the font.
const MAX_ROW_DISTANCE = 4;

interface Table {
  columns: Span[];
  rows: Row[];
  header: string[] | undefined;
}

/** Reads the pages of one PDF in order. */
export class TableFinder {
  /** The last table of the page before, which may go on overleaf without its header. */
  private earlier: Table | undefined;

  linesOf(rows: Row[]): string[] {
    const lines: string[] = [];
    let carried = this.earlier;
    this.earlier = undefined;
    for (let start = 0; start < rows.length; ) {
      const block = alignedRows(rows, start);
      const continued = carried && goesOn(carried, block) ? carried : undefined;
      const columns = continued ? bandsOf([continued.columns, ...block]) : columnsOf(block);
      const isTable = block.length > 1 && (columns.length >= MIN_COLUMNS || isEitherOr(block));
      if ((continued || isTable) && !isProse(block)) {
        const cells = block.map((row) => cellsOf(row, columns));
        const header = isData(block[0] as Row) ? continued?.header : cells[0];
        if (header && header !== cells[0]) {
          lines.push("(The header is from an earlier page.)");
          cells.unshift(header);
        }
        for (const line of tableLines(cells)) lines.push(line);
        [this.earlier, carried] = [{ columns, rows: block, header }, undefined];
        start += block.length;
      } else {
        // The last of these rows may be the header of a table.
        const plain = block.length > 1 ? block.slice(0, -1) : block;
        for (const row of plain) lines.push(row.map(({ text }) => text).join(" "));
        start += plain.length;
      }
    }
    return lines;
  }
}

/** The rows from `start` on that share columns. */
function alignedRows(rows: Row[], start: number): Row[] {
  const block = rows.slice(start, start + 1);
  if (block[0]?.length === 1) return block;
  for (const row of rows.slice(start + 1)) {
    const [[above], [first]] = [block.at(-1) as Row, row];
    const isNear = Math.abs(first.y - above.y) <= MAX_ROW_DISTANCE * first.height;
    const fitting = isNear && [row, unspanned(row, block)].find((at) => areAligned([...block, at]));
    if (!fitting) break;
    block.push(fitting);
  }
  const bands = bandsOf(block);
  // What stands above a full row of words, such as an address, is not part of that table.
  const header = block.findIndex((row) => row.length * 2 > bands.length);
  const isHeader =
    block[header]?.length === bands.length && !block[header].some(({ text }) => /\d/.test(text));
  if (header > 0 && isHeader) return block.slice(0, header);
  if (isEitherOr(block)) return block;
  // A single run at the end is the text below the table, unless it is under a later column.
  const [firstColumn] = bands;
  const isOutside = (row?: Row) => row?.length === 1 && firstColumn && overlap(row[0], firstColumn);
  while (isOutside(block.at(-1))) block.pop();
  return block;
}

/** The label of a total may run across several columns. It counts to the first of them. */
function unspanned(row: Row, above: Row[]): Row {
  const [label, ...rest] = row;
  const bands = bandsOf(above);
  const band = bands.find((at) => overlap(at, label));
  const isUnderTable =
    above.length > 1 &&
    rest.length > 0 &&
    rest.every((run) => bands.some((at) => overlap(at, run)));
  return band && isUnderTable ? [{ ...label, ...band }, ...rest] : row;
}

/** Two columns of figures, such as Debit and Credit, of which each row fills one. */
function isEitherOr([header, ...body]: Row[]): boolean {
  const areFigures = body.every((row) => row.length === 1 && !/\p{L}{4}/u.test(row[0].text));
  return header?.length === 2 && areFigures && bandsOf(body).length === 2;
}

/** The stretches that have text in some row, with white space all the way down between them. */
function bandsOf(rows: Span[][]): Span[] {
  const bands: Span[] = [];
  for (const run of rows.flat().sort((one, other) => one.left - other.left)) {
    const last = bands.at(-1);
    if (last && overlap(last, run)) bands.splice(-1, 1, union(last, run));
    else bands.push({ left: run.left, right: run.right });
  }
  return bands;
}

/** No row has two runs in one band. */
function areAligned(rows: Span[][]): boolean {
  const bands = bandsOf(rows);
  const bandOf = (run: Span) => bands.findIndex((band) => overlap(band, run));
  return rows.every((row) => new Set(row.map(bandOf)).size === row.length);
}

/** A heading on the left of its column may not overlap the numbers on its right. They are joined. */
function columnsOf([header, ...body]: Row[]): Span[] {
  if (!header) return [];
  if (isData(header)) return bandsOf([header, ...body]);
  const isUsed = (span: Span, row: Row) => row.some((run) => overlap(run, span));
  const areOne = (headed: Span, bare: Span) =>
    isUsed(headed, header) &&
    !isUsed(bare, header) &&
    !body.some((row) => isUsed(headed, row) && isUsed(bare, row)) &&
    // A heading with figures under it has its column already.
    !body.flat().some((run) => overlap(run, headed) && isFigure(run));
  const columns: Span[] = [];
  for (const span of bandsOf([header, ...body])) {
    const last = columns.at(-1);
    if (last && (areOne(last, span) || areOne(span, last)))
      columns.splice(-1, 1, union(last, span));
    else columns.push(span);
  }
  return columns;
}

/** A number, a date or an amount. A year is as often a heading. */
function isFigure({ text }: Piece): boolean {
  const bare = text.replace(/\b[A-Z]{3}\b/, "").trim();
  return /\d/.test(bare) && !/\p{L}|^(19|20)\d\d$/u.test(bare);
}

function isData(row: Row): boolean {
  return row.some(isFigure);
}

/** Each run stands in one of the table's columns. */
function goesOn({ columns, rows }: Table, block: Row[]): boolean {
  const all = [columns, ...block];
  if (bandsOf(block).length < 2 || bandsOf(all).length !== columns.length || !areAligned(all))
    return false;
  if (block.length > 1) return true;
  // A page's own heading may fit by chance, so a single row must line up exactly.
  const [row] = block as [Row];
  return isData(row) && row.every((run) => rows.flat().some((above) => linesUp(above, run)));
}

/** On the left, on the right or in the middle. */
function linesUp(one: Span, other: Span): boolean {
  const [left, right] = [one.left - other.left, one.right - other.right];
  return [left, right, left + right].some((offset) => Math.abs(offset) < 1);
}

function cellsOf(row: Row, columns: Span[]): string[] {
  const textIn = (column: Span) =>
    row.filter((run) => overlap(run, column)).map(({ text }) => text);
  return columns.map((column) => textIn(column).join(" "));
}

function isProse(rows: Row[]): boolean {
  const runs = rows.flat();
  return runs.filter(isWordy).length > runs.length * 0.75;
}
