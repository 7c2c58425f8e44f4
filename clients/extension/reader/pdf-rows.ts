// A PDF holds pieces of text at positions, in any order. This puts them into rows.

export interface Span {
  left: number;
  right: number;
}

/** `y` is the baseline, from the top. */
export interface Piece extends Span {
  text: string;
  y: number;
  height: number;
}

/** Runs of text on one baseline, from left to right, with more than a space between them. */
export type Row = [Piece, ...Piece[]];

// In heights of the font.
const MIN_SPACE = 0.25;
const MIN_COLUMN_GAP = 0.7;
const MIN_PROSE_WIDTH = 13;
const MIN_PROSE_WORDS = 5;

export function rowsOf(pieces: Piece[]): Row[] {
  const runs = runsOf(pieces);
  const prose = proseAmong(runs);
  const rows: Row[] = [];
  let last: Row | undefined;
  for (const run of runs) {
    // A table may be drawn column by column. Columns of prose must not be read across.
    const takes = (row: Row) =>
      isLevel(row[0], run) && !(prose.has(run) && row.some((other) => prose.has(other)));
    last = last && isLevel(last[0], run) ? last : rows.find(takes);
    if (last) last.push(run);
    else {
      last = [run];
      rows.push(last);
    }
  }
  return rows.map((row) => row.sort((one, other) => one.left - other.left));
}

export function isWordy({ text, left, right, height }: Piece): boolean {
  return right - left > MIN_PROSE_WIDTH * height || text.split(" ").length >= MIN_PROSE_WORDS;
}

/** Long lines, and the short one that ends their paragraph. */
function proseAmong(runs: Piece[]): Set<Piece> {
  const isEnd = (run: Piece, above?: Piece) =>
    above && isWordy(above) && run.y > above.y && Math.abs(run.left - above.left) < 3 * run.height;
  return new Set(runs.filter((run, index) => isWordy(run) || isEnd(run, runs[index - 1])));
}

/** Joins pieces that were drawn one after the other, with a space between them at most. */
function runsOf(pieces: Piece[]): Piece[] {
  const runs: Piece[] = [];
  let isSpaced = false;
  for (const piece of pieces) {
    // The parser fills any gap with a space, so a space's width says nothing.
    if (!piece.text.trim()) {
      isSpaced ||= !!piece.text;
      continue;
    }
    const run = runs.at(-1);
    const gap = run && isLevel(run, piece) ? gapBetween(run, piece) : Infinity;
    if (run && gap < MIN_COLUMN_GAP) {
      run.text += (isSpaced || gap >= MIN_SPACE ? " " : "") + piece.text;
      Object.assign(run, union(run, piece));
    } else runs.push({ ...piece });
    isSpaced = false;
  }
  return runs.map((run) => ({ ...run, text: run.text.trim() }));
}

export function union(one: Span, other: Span): Span {
  return { left: Math.min(one.left, other.left), right: Math.max(one.right, other.right) };
}

function isLevel(one: Piece, other: Piece): boolean {
  return Math.abs(one.y - other.y) <= Math.max(one.height, other.height) / 2;
}

/** On either side, since some scripts run from right to left. */
function gapBetween(one: Piece, other: Piece): number {
  const gap = Math.max(other.left - one.right, one.left - other.right);
  return gap / Math.max(one.height, other.height);
}
