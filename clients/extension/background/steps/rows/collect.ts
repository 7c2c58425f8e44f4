// Collects the rows of a table or a list on one page. A table that draws only some of its columns
// takes one pass down for each set of them.

import type { Axis } from "../../../protocol/panes.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { Pane, TO_THE_END } from "../../engine/pane.ts";
import { baselineOf, beginObserving, settle } from "../../engine/settle.ts";
import type { Budget } from "./budget.ts";
import type { Drawing, RowReader } from "./reader.ts";
import { isSame, type Sequence } from "./sequence.ts";
import { Sweep } from "./sweep.ts";

const SAMPLED_ROWS = 3;
const PROBES_PER_PAGE = 3;
const CHANGED = "the data changed meanwhile";

export class Collector {
  readonly headers: string[] = [];
  readonly rows: string[][] = [];
  statedRows: number[] = [];
  isRestored = true;
  /** The columns that a pass has covered. */
  private readonly columns = new Set<number>();
  private readonly byIndex = new Map<number, string[]>();
  private readonly panes: Pane[] = [];

  constructor(
    private readonly batch: Batch,
    readonly reader: RowReader,
    private readonly budget: Budget,
  ) {}

  /** If it throws, the rows so far are still there. */
  async run(): Promise<void> {
    await beginObserving(this.batch.tab);
    const drawing = await this.reader.read();
    try {
      await this.passes(drawing);
    } finally {
      for (const pane of this.panes) this.isRestored = (await pane.restore()) && this.isRestored;
      this.reader.maskRepeated([this.headers, ...this.rows]);
    }
    await settle(this.batch, baselineOf(this.batch.tab), "value");
  }

  private async open(axis: Axis, { rows }: Drawing): Promise<Pane> {
    const { frame, id, isTable } = this.reader;
    const middle = rows.slice(rows.length >> 1).slice(0, SAMPLED_ROWS);
    const nodes = middle.flatMap(({ node }) => (isTable ? (node.children ?? []) : node));
    const ids = nodes.flatMap((node) => node.id ?? []);
    const parents = axis === "y" ? middle.flatMap(({ node }) => node.id ?? []) : ids;
    const pane = await Pane.open(
      this.batch,
      frame,
      await frame.call("paneOfRows", id, parents, axis),
    );
    this.panes.push(pane);
    return pane;
  }

  private async passes(first: Drawing): Promise<void> {
    const { reader, budget } = this;
    const along = await this.open(!reader.isTable && runsAcross(first) ? "x" : "y", first);
    const across = reader.isTable ? await this.open("x", first) : undefined;
    const sign = first.runsLeftward ? -1 : 1;
    const isWhole = first.statedColumns > 0 && columnsOf(first).length >= first.statedColumns;
    const mayHideColumns = across?.hasRoom && !isWhole;
    let drawing: Drawing | undefined = first;
    if (mayHideColumns && (await across.move(-sign * TO_THE_END)))
      drawing = await this.pauseAndRead(across);
    let last = first;
    while (drawing) {
      const sweep: Sweep = new Sweep(reader, along, budget);
      try {
        await sweep.run(drawing);
      } finally {
        this.join(sweep.sequence, sweep.drawing);
      }
      last = sweep.drawing;
      const goesOn: boolean = !!mayHideColumns && budget.allows(0);
      drawing = goesOn && across ? await this.nextColumns(across, sign, last) : undefined;
    }
    this.statedRows = last.statedRows;
    const wanted = Math.max(last.statedColumns, mayHideColumns ? this.headers.length : 0);
    if (this.rows.length && this.columns.size < wanted)
      budget.doubts.add(`${this.columns.size} of its ${wanted} columns were read`);
  }

  private async pauseAndRead(pane: Pane): Promise<Drawing> {
    await pane.pause();
    return this.reader.read();
  }

  /** Moves as far on as the first column that is still wanted stays drawn. */
  private async nextColumns(
    pane: Pane,
    sign: number,
    before: Drawing,
  ): Promise<Drawing | undefined> {
    if (before.statedColumns > 0 && this.columns.size >= before.statedColumns) return undefined;
    const step = (sign * pane.pageSize) / PROBES_PER_PAGE;
    let best: { drawing: Drawing; wanted: number } | undefined;
    for (let offset = pane.offset; this.budget.allows(0); offset = pane.offset) {
      if (!(await pane.move(step))) break;
      // A table that draws all its columns does not change as it moves.
      await pane.pause();
      if (!best && pane.state.version === before.version) {
        if (await pane.move(step * PROBES_PER_PAGE)) await pane.pause();
        if (pane.state.version === before.version) continue;
        await pane.move(offset + step - pane.offset);
        await pane.pause();
      }
      const drawing = await this.reader.read();
      const columns = columnsOf(drawing);
      if (best && !columns.includes(best.wanted)) {
        await pane.move(offset - pane.offset);
        return this.pauseAndRead(pane);
      }
      const wanted = best?.wanted ?? columns.find((column) => !this.columns.has(column));
      if (wanted !== undefined) best = { drawing, wanted };
      else if (!drawing.headers.length && !isSame(drawing.rows[0]?.cells, before.rows[0]?.cells))
        this.budget.doubts.add("it has more columns, which have neither names nor numbers");
    }
    return this.budget.isSpent ? undefined : best?.drawing;
  }

  /** Adds a pass's columns to the rows of the passes before it. */
  private join({ rows, indexes, hasChanged }: Sequence, drawing: Drawing): void {
    const { doubts } = this.budget;
    const isFirst = !this.rows.length;
    if (hasChanged || (!isFirst && !this.budget.isSpent && rows.length !== this.rows.length))
      doubts.add(CHANGED);
    // A table may number its rows without stating their count, and may begin at 0.
    const highest = indexes.reduce((most: number, index = 0) => Math.max(most, index), 0);
    if (this.reader.isTable && indexes.at(-1) && rows.length > highest + 1)
      doubts.add(`the page numbers its rows only up to ${highest}`);
    drawing.headers.forEach((name, column) => {
      this.headers[column] ??= name;
    });
    for (const [at, cells] of rows.entries()) {
      const index = indexes[at];
      const row = isFirst ? cells : index ? this.byIndex.get(index) : this.rows[at];
      if (isFirst) this.rows.push(cells);
      if (isFirst && index) this.byIndex.set(index, cells);
      if (!row || !isSame(cells, row)) doubts.add(CHANGED);
      cells.forEach((text, column) => {
        if (row) row[column] ??= text;
        this.columns.add(column);
      });
    }
    if (!isFirst && rows.length < this.rows.length)
      doubts.add(`the rows after the first ${rows.length} lack some columns`);
  }
}

function columnsOf({ rows }: Drawing): number[] {
  const columns = new Set(rows.slice(0, 100).flatMap(({ cells }) => cells.flatMap((_, at) => at)));
  return [...columns].sort((one, other) => one - other);
}

/** A strip of cards on one line. */
function runsAcross({ rows, place }: Drawing): boolean {
  const [first, last] = [rows[0]?.place, rows.at(-1)?.place];
  return (
    rows.length > 2 &&
    first?.top === last?.top &&
    (last?.right ?? 0) >= Math.min(place.right, (first?.left ?? 0) + 1)
  );
}
