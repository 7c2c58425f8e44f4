// Scrolls a virtual grid until the cell that a locator names is drawn.

import { BridgeError } from "../../protocol/errors.ts";
import type { Step } from "../../protocol/generated.ts";
import { levelOf } from "../../protocol/step-rules.ts";
import { clip } from "../privacy/clip.ts";
import { frameOf } from "../tab/snapshot.ts";
import {
  bodyOf,
  columnsNamed,
  type Grid,
  gridsIn,
  placeOf,
  type RowMatch,
  rowsWith,
  textsOf,
} from "../view/cells.ts";
import { Match } from "../view/match.ts";
import { keyOf } from "../view/nodes.ts";
import { isRef } from "../view/refs.ts";
import type { Row } from "../view/table.ts";
import type { Batch } from "./batch/batch.ts";
import { type SeekOptions, seek } from "./seek.ts";
import { pinnedRows, pinOf } from "./targets/cell-targets.ts";
import { type Locator, matchesIn, preferenceOf } from "./targets/targets.ts";

// So many rows are gone through in a second or two, to see whether the text is in a second one.
const MAX_ROWS_TO_CHECK = 300;
// More than are usually pinned. Further on, a grid keeps the focused cell drawn beyond a gap.
const FIRST_COLUMNS = 4;

/** The steps whose row was checked. All the fields of a step are in one row. */
const checked = new WeakSet<Step>();

function hasUndrawnRows({ node: { totalRows = 0 }, rows }: Grid): boolean {
  return totalRows < 0 || totalRows > rows.length;
}

function hasUndrawnColumns({ node: { totalColumns = 0 }, columns }: Grid): boolean {
  return totalColumns < 0 || totalColumns > columns.length;
}

/** Scrolls one grid, and reads it anew after each move. */
export class GridSearch {
  /** How far the last search that found nothing went. */
  account = "";
  isComplete = true;

  constructor(
    private readonly batch: Batch,
    private readonly first: Grid,
  ) {}

  async look<T>(find: (grid: Grid) => T | undefined): Promise<T | undefined> {
    const { root } = await this.batch.snapshot("shape");
    const grid = gridsIn(root).find(({ node }) => keyOf(node) === keyOf(this.first.node));
    return grid && find(grid);
  }

  async seek<T>(axis: SeekOptions["axis"], find: (grid: Grid) => T | undefined) {
    const { batch, first } = this;
    const drawn = await this.look(find);
    if (drawn !== undefined) return drawn;
    const frame = frameOf(await batch.snapshot("shape"), first.node);
    const around = { frame, id: first.node.id as number };
    const { stepSent } = batch;
    const { found, account, mayHaveMissed } = await seek(batch, () => this.look(find), {
      around,
      axis,
    });
    // Scrolling changes no data, so the step may still be asked about, skipped or tried again.
    batch.stepSent = stepSent;
    this.account = account;
    this.isComplete = !mayHaveMissed;
    return found;
  }
}

/** Does nothing unless the locator may name a cell of a grid that draws only a part of itself. */
export async function drawCell(batch: Batch, locator: Locator): Promise<void> {
  const { label, within } = locator;
  pinnedRows.delete(locator);
  if (!label || !within || isRef(within) || /^(wait|scroll)$/.test(batch.step.action)) return;
  const snapshot = await batch.snapshot("shape");
  const hasColumn = (grid: Grid) => columnsNamed(grid, label).length > 0;
  const likely = gridsIn(snapshot.root).filter(
    (grid) => hasUndrawnColumns(grid) || hasColumn(grid),
  );
  if (!likely.length) return;
  const find = async () =>
    matchesIn(await batch.snapshot("shape"), locator, preferenceOf(batch.step));
  const matches = await find();
  const holders = matches.map((node) => placeOf(node)?.grid.node.id);
  const accounts = [];
  let isSurelyAbsent = true;
  for (const grid of likely.toSorted((one, other) => +hasColumn(other) - +hasColumn(one))) {
    const isPartial = hasUndrawnRows(grid) || hasUndrawnColumns(grid);
    if (matches.length && !(isPartial && holders.includes(grid.node.id))) continue;
    // A widget may leave rows out without saying so.
    const frame = frameOf(snapshot, grid.node);
    if (!isPartial && !(await frame.call("cellSigns", grid.node.id as number)).mayEdit) continue;
    const search = new GridSearch(batch, grid);
    if (await drawIn(batch, search, grid, locator)) return;
    if (isPartial && search.account) accounts.push(search.account);
    isSurelyAbsent &&= search.isComplete;
  }
  const mayBeAbsent = isSurelyAbsent && (locator.optional || locator.state === "hidden");
  if (!accounts.length || mayBeAbsent || (await find()).length) return;
  throw new BridgeError(
    "target_not_found",
    `No row with "${clip(within, 60)}" has a column "${clip(label, 60)}". ${accounts.join(" ")}`,
  );
}

async function seekRows(search: GridSearch, grid: Grid, { label = "", within = "" }: Locator) {
  const rowsOf = (quality: number) => (now: Grid) => {
    const rows = rowsWith([now], within);
    return rows.some((row) => row.quality >= quality) ? rows : undefined;
  };
  // Words of a longer text give way to a cell that is just the text, also one that is not drawn.
  const exact = rowsOf(within.includes("|") ? Match.wordStart : Match.exact);
  const loose = rowsOf(Match.wordStart);
  // What names a row mostly stands at its start.
  const isAtStart = ({ columns }: Grid) =>
    columns.slice(0, FIRST_COLUMNS).every((column, index) => column === index + 1);
  const toStart = () => search.seek("x", (now) => exact(now) ?? (isAtStart(now) || undefined));
  await toStart();
  const drawn = await search.look(exact);
  if (drawn) return drawn;
  const hasColumn = columnsNamed(grid, label).length > 0;
  if (!hasColumn && !(await search.seek("x", (now) => columnsNamed(now, label)[0])))
    return undefined;
  await toStart();
  let sawLoose = false;
  const rows = await search.seek("y", (now) => {
    sawLoose ||= !!loose(now);
    return exact(now);
  });
  if (rows || !(sawLoose || hasUndrawnColumns(grid))) return rows;
  return search.seek(sawLoose ? "y" : undefined, loose);
}

async function drawIn(batch: Batch, search: GridSearch, grid: Grid, locator: Locator) {
  const { label = "", within = "" } = locator;
  const column = (now: Grid) => columnsNamed(now, label)[0];
  const rows = await seekRows(search, grid, locator);
  const [first, second] = rows ?? [];
  if (!first) return false;
  if (!second && locator.nth === undefined) await assertOnlyRow(batch, search, first, within);
  if (column(first.grid) !== undefined) return true;
  const meant = rows?.[locator.nth ?? 0];
  if (second && locator.nth === undefined) throw severalRows(within, [first.row, second.row]);
  if (!meant) return false;
  const pin = pinOf(meant.grid.node, meant.row);
  const hasCell = (now: Grid) =>
    bodyOf(now)
      .find((row) => pinOf(now.node, row).row === pin.row)
      ?.cells.get(column(now) ?? 0);
  if (!(await search.seek("x", hasCell))) return false;
  pinnedRows.set(locator, pin);
  return true;
}

/** A long grid is not gone through for each cell, and the result says so. */
async function assertOnlyRow(batch: Batch, search: GridSearch, found: RowMatch, within: string) {
  const { grid, row, quality } = found;
  if (!hasUndrawnRows(grid) || levelOf(batch.step) === "read" || checked.has(batch.step)) return;
  checked.add(batch.step);
  const { totalRows = 0 } = grid.node;
  const sayUnchecked = () =>
    void batch.matched.add(
      `row ${describeRow(row)}, not compared with the rows that are not drawn`,
    );
  // Without the debugger, a background tab draws about once a second.
  const drawsSlowly = !batch.tab.debugger.isAttached && !(await batch.tab.info()).active;
  if (totalRows < 0 || totalRows > MAX_ROWS_TO_CHECK || !row.node.rowIndex || drawsSlowly)
    return sayUnchecked();
  const other = await search.seek("y", (now) =>
    rowsWith([now], within).find(
      (each) => each.quality >= quality && each.row.node.rowIndex !== row.node.rowIndex,
    ),
  );
  if (other) throw severalRows(within, [row, other.row]);
  if (!search.isComplete) sayUnchecked();
  await search.seek("y", (now) => rowsWith([now], within).find((each) => each.quality >= quality));
}

function severalRows(within: string, rows: Row[]): BridgeError {
  return new BridgeError(
    "ambiguous_target",
    `Several rows have "${clip(within, 60)}". Give more of one in within: ${rows.map(describeRow).join("; ")}`,
  );
}

function describeRow(row: Row): string {
  return `"${clip([...textsOf(row).values()].slice(0, 3).join(" | "), 60)}"`;
}
