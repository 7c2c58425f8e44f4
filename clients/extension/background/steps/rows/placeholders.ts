// Tells rows that may still be loading from those that are there, in any language: placeholders are
// empty, or repeat one text, and real rows that do so still do once the page has come to rest.

import type { DrawnRow } from "./reader.ts";

const MAX_REMEMBERED = 10_000;

export class Placeholders {
  /** Texts, each with its column, that repeated in a page at rest. */
  private readonly real = new Set<string>();
  /** Those that repeated, and were then replaced. */
  private readonly passing = new Set<string>();
  private width = 0;

  constructor(private readonly isTable: boolean) {}

  /** The rows up to the first that may not be final. */
  certain(rows: DrawnRow[]): DrawnRow[] {
    const isDoubtful = (row: DrawnRow) =>
      this.isLoading(row) || (this.isTable && widthOf(row) < this.width);
    const first = rows.findIndex(isDoubtful);
    const sound = first < 0 ? rows : rows.slice(0, first);
    return sound.slice(0, sound.length - this.repeatingTail(sound));
  }

  isLoading({ cells, place }: DrawnRow): boolean {
    if (place.isBusy) return true;
    if (cells.every((text) => !text)) return !this.real.has("");
    return (
      this.passing.size > 0 && cells.some((text, at) => text && this.passing.has(`${at} ${text}`))
    );
  }

  /** Whether nothing but waiting can tell if these rows are final. */
  mayChange(rows: DrawnRow[]): boolean {
    const [before, last] = rows.slice(-2).map(({ cells }) => cells.join("\n"));
    const areTwins = before === last && this.repeatingTail(rows) > 1;
    return areTwins || rows.some((row) => this.isLoading(row));
  }

  /** Call with the same stretch of rows before and after the page came to rest. */
  learn(before: DrawnRow[], after: DrawnRow[]): void {
    const stayed = new Set(after.flatMap(keysOf));
    const isCovered = after.length >= before.length;
    for (const key of isCovered ? repeatedKeys(before) : [])
      if (!stayed.has(key) && !this.real.has(key)) this.passing.add(key);
  }

  /** Call with rows that are taken as final. */
  accept(rows: DrawnRow[]): void {
    if (this.real.size > MAX_REMEMBERED) this.real.clear();
    for (const key of repeatedKeys(rows)) this.real.add(key);
    for (const row of rows) {
      this.width = Math.max(this.width, widthOf(row));
      if (row.cells.every((text) => !text)) this.real.add("");
      for (const key of this.passing.size ? keysOf(row) : []) this.passing.delete(key);
    }
  }

  /** How many rows at the end share a new text in some column. The last one always may. */
  private repeatingTail(rows: DrawnRow[]): number {
    let longest = Math.min(rows.length, 1);
    rows.at(-1)?.cells.forEach((text, column) => {
      if (this.real.has(`${column} ${text}`)) return;
      const other = rows.findLastIndex(({ cells }) => cells[column] !== text);
      longest = Math.max(longest, rows.length - 1 - other);
    });
    return longest;
  }
}

function widthOf({ cells }: DrawnRow): number {
  return cells.reduce((count) => count + 1, 0);
}

function keysOf({ cells }: DrawnRow): string[] {
  return cells.flatMap((text, column) => `${column} ${text}`);
}

function repeatedKeys(rows: DrawnRow[]): string[] {
  return rows.flatMap((row, at) =>
    row.cells.flatMap((text, column) =>
      rows[at - 1]?.cells[column] === text ? `${column} ${text}` : [],
    ),
  );
}
