// The rows of one pass down a table or a list, each once and in order. A row is known by the number
// that the page gives it, or else by the rows before it and its place, so true duplicates stay.

import { withoutMarks } from "../../../protocol/hidden-text.ts";
import type { Stretch } from "../../../protocol/panes.ts";
import type { DrawnRow } from "./reader.ts";

/** Where a row lies in the pane's content. */
export type Measure = (row: DrawnRow) => Stretch;

const COMPARED_ROWS = 30;
const SAME_PLACE_PX = 3;

export class Sequence {
  readonly rows: string[][] = [];
  readonly indexes: (number | undefined)[] = [];
  /** A row said something else when it was seen again. */
  hasChanged = false;
  /** Where the last row lay. */
  end: Stretch = { start: 0, end: 0 };

  constructor(private readonly measure: Measure) {}

  add(rows: DrawnRow[]): void {
    for (const { cells, index } of rows) {
      this.rows.push(cells);
      this.indexes.push(index);
    }
    const last = rows.at(-1);
    if (last) this.end = this.measure(last);
  }

  /** The drawn rows that follow on the last one. Nothing, if some may lie between. */
  following(drawn: DrawnRow[]): DrawnRow[] | undefined {
    const last = this.indexes.at(-1);
    if (!this.rows.length) return this.unbroken(drawn);
    if (!last || !drawn[0]?.index) {
      const at = this.placeOfLast(drawn);
      return at === undefined ? undefined : drawn.slice(at + 1);
    }
    const anchor = drawn.findIndex(({ index }) => index === last);
    if (anchor < 0) {
      const next = drawn.findIndex(({ index }) => index === last + 1);
      return next < 0 ? undefined : this.unbroken(drawn.slice(next));
    }
    this.hasChanged ||= !isSame(drawn[anchor]?.cells, this.rows.at(-1));
    return this.unbroken(drawn.slice(anchor)).slice(1);
  }

  /** The drawn rows that come anywhere after the last one. */
  beyond(drawn: DrawnRow[]): DrawnRow[] {
    const last = this.indexes.at(-1);
    if (!this.rows.length) return drawn;
    if (last && drawn[0]?.index) return drawn.filter(({ index = 0 }) => index > last);
    return (
      this.following(drawn) ??
      drawn.filter((row) => this.measure(row).start >= this.end.end - SAME_PLACE_PX)
    );
  }

  /** A pinned or focused row is drawn far from its neighbours. One that is filtered out leaves no room. */
  private unbroken(rows: DrawnRow[]): DrawnRow[] {
    const breaks = (row: DrawnRow, at: number) => {
      const before = rows[at - 1];
      if (!before?.index || row.index === before.index + 1) return false;
      const [above, own] = [this.measure(before), this.measure(row)];
      return own.end === own.start || Math.abs(own.start - above.end) > SAME_PLACE_PX;
    };
    const end = rows.findIndex(breaks);
    return end < 0 ? rows : rows.slice(0, end);
  }

  private placeOfLast(drawn: DrawnRow[]): number | undefined {
    const away = (at: number) =>
      Math.abs(this.measure(drawn[at] as DrawnRow).start - this.end.start);
    const agrees = (at: number) => {
      const count = Math.min(at + 1, this.rows.length, COMPARED_ROWS);
      for (let back = 0; back < count; back++)
        if (!isSame(drawn[at - back]?.cells, this.rows.at(-1 - back))) return false;
      return true;
    };
    const nearestFirst = [...drawn.keys()].sort((one, other) => away(one) - away(other));
    const agreeing = nearestFirst.find(agrees);
    if (agreeing !== undefined) return agreeing;
    const changed =
      nearestFirst.find((at) => isSame(drawn[at]?.cells, this.rows.at(-1))) ??
      nearestFirst.findLast((at) => away(at) < SAME_PLACE_PX);
    this.hasChanged ||= changed !== undefined;
    return changed;
  }
}

/** In the columns that both have. A text may be marked as hidden in one place and not in another. */
export function isSame(one: string[] = [], other: string[] = []): boolean {
  return one.every((text, at) => {
    const twin = other[at] ?? text;
    return twin === text || withoutMarks(twin) === withoutMarks(text);
  });
}
