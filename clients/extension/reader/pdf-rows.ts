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
const MAX_LEADING = 1.6;
const MIN_PROSE_WIDTH = 13;
const MIN_PROSE_WORDS = 5;

export function rowsOf(pieces: Piece[]): Row[] {
  const lines = groupNeighbours(withWrappedCells(runsOf(pieces)), isLevel);
  const wholes = lines.map(joined);
  const prose = proseAmong(wholes);
  const rows: { runs: Row; hasProse: boolean }[] = [];
  for (const [index, runs] of lines.entries()) {
    // A table may be drawn column by column. Columns of prose must not be read across.
    const isProse = prose.has(wholes[index] as Piece);
    const row = rows.find((at) => isLevel(at.runs[0], runs[0]) && !(isProse && at.hasProse));
    if (row) {
      row.runs.push(...runs);
      row.hasProse ||= isProse;
    } else rows.push({ runs, hasProse: isProse });
  }
  return rows.map(({ runs }) => runs.sort((one, other) => one.left - other.left));
}

/** Lines under each other are one cell if a single row stands beside them, and begins before them. */
function withWrappedCells(runs: Piece[]): Piece[] {
  const isNextLine = (above: Piece, run: Piece) =>
    overlap(above, run) && run.y > above.y && run.y - above.y < MAX_LEADING * run.height;
  return groupNeighbours(runs, isNextLine).flatMap((stack) => {
    if (stack.length === 1) return stack;
    const cell = joined(stack);
    const [top, bottom] = [cell.y - cell.height, (stack.at(-1) as Piece).y + cell.height / 2];
    const [first, ...rest] = runs.filter(
      (run) => run.y > top && run.y < bottom && !stack.includes(run),
    );
    const isOneRow = first && rest.length > 0 && rest.every((run) => isLevel(first, run));
    return isOneRow && first.right < cell.left ? { ...cell, y: first.y } : stack;
  });
}

/** Groups runs that were drawn one after the other. */
function groupNeighbours(runs: Piece[], belongs: (last: Piece, next: Piece) => boolean): Row[] {
  const groups: Row[] = [];
  for (const run of runs) {
    const group = groups.at(-1);
    if (group && belongs(group.at(-1) as Piece, run)) group.push(run);
    else groups.push([run]);
  }
  return groups;
}

function joined(runs: Row): Piece {
  const { left, right } = runs.reduce<Span>(union, runs[0]);
  return { ...runs[0], left, right, text: runs.map(({ text }) => text).join(" ") };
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

export function overlap(one: Span, other: Span): boolean {
  return one.left <= other.right && other.left <= one.right;
}

function isLevel(one: Piece, other: Piece): boolean {
  return Math.abs(one.y - other.y) <= Math.max(one.height, other.height) / 2;
}

/** On either side, since some scripts run from right to left. */
function gapBetween(one: Piece, other: Piece): number {
  const gap = Math.max(other.left - one.right, one.left - other.right);
  return gap / Math.max(one.height, other.height);
}
