// A PDF holds pieces of text at positions, in any order. This puts them into lines.

/** `y` is the baseline, from the top. */
export interface Piece {
  text: string;
  x: number;
  y: number;
  width: number;
  height: number;
}

// A longer run is taken for prose, whose columns must not be read across.
const MAX_CELL_LENGTH = 30;

export function linesOf(pieces: Piece[]): string[] {
  const rows: Piece[][] = [];
  for (const run of runsOf(pieces)) {
    // A table that is drawn column by column would otherwise part each amount from its label.
    const row = rows.find(
      ([first]) =>
        first &&
        isLevel(first, run) &&
        Math.min(first.text.length, run.text.length) <= MAX_CELL_LENGTH,
    );
    if (row) row.push(run);
    else rows.push([run]);
  }
  return rows.map((row) =>
    row
      .sort((one, other) => one.x - other.x)
      .map(({ text }) => text)
      .join(" "),
  );
}

/** Joins pieces that were drawn one after the other on one baseline. */
function runsOf(pieces: Piece[]): Piece[] {
  const runs: Piece[] = [];
  let last: Piece | undefined;
  for (const piece of pieces.filter(({ text }) => text)) {
    const run = runs.at(-1);
    if (run && last && isLevel(last, piece) && follows(last, piece)) run.text += piece.text;
    else runs.push({ ...piece });
    last = piece;
  }
  return runs.map((run) => ({ ...run, text: run.text.trim() })).filter(({ text }) => text);
}

function isLevel(one: Piece, other: Piece): boolean {
  return Math.abs(one.y - other.y) <= Math.max(one.height, other.height) / 2;
}

/** On either side, since some scripts run from right to left. */
function follows(last: Piece, next: Piece): boolean {
  const gap = Math.max(next.x - last.x - last.width, last.x - next.x - next.width);
  return gap < Math.max(last.height, next.height) / 4;
}
