// Finds one cell again while it is edited, though its grid may sort its rows or use them for others.

import type { Batch } from "../../engine/batch/batch.ts";
import { GridSearch } from "../../engine/draw-cell.ts";
import { pinOf } from "../../engine/targets/cell-targets.ts";
import { clip } from "../../privacy/clip.ts";
import {
  bodyOf,
  type CellPlace,
  columnNameOf,
  type Grid,
  rowsWith,
  textsOf,
} from "../../view/cells.ts";
import { bestMatches } from "../../view/match.ts";
import type { TreeNode } from "../../view/nodes.ts";
import { cellText, type Row } from "../../view/table.ts";

export class TrackedCell {
  /** How an error names it. */
  readonly name: string;
  readonly textBefore: string;
  /** Its own text is what the step named the row by. */
  readonly isKey: boolean;
  private readonly keyColumn: number | undefined;
  private readonly others: [column: number, text: string][];
  private readonly search: GridSearch;

  constructor(
    private readonly batch: Batch,
    private readonly place: CellPlace,
    within: string,
  ) {
    const { grid, row, column, cell } = place;
    const key = rowsWith([grid], within).find((match) => match.row === row)?.keyColumn;
    this.name = `The cell "${clip(columnNameOf(place), 60)}" of "${clip(within, 60)}"`;
    this.textBefore = cellText(cell);
    this.isKey = key === column;
    this.keyColumn = this.isKey ? undefined : key;
    this.others = [...textsOf(row)].filter(([other]) => other !== column);
    this.search = new GridSearch(batch, grid);
  }

  /** From a new tree. Nothing if its row is not drawn. */
  async now(): Promise<TreeNode | undefined> {
    await this.batch.snapshot();
    return this.search.look((grid) => this.findIn(grid));
  }

  /** The edit may have sorted its row out of view. */
  seek(): Promise<TreeNode | undefined> {
    return this.search.seek("y", (grid) => this.findIn(grid));
  }

  private findIn(grid: Grid): TreeNode | undefined {
    const { place, keyColumn, others } = this;
    const key = others.find(([column]) => column === keyColumn)?.[1];
    const isInPlace = (row: Row) => pinOf(grid.node, row).row === pinOf(grid.node, place.row).row;
    const likeness = (row: Row) => {
      const texts = textsOf(row);
      const same = others.filter(([column, text]) => texts.get(column) === text).length;
      const share = others.length ? same / others.length : 1;
      // A total in the row may change with the cell.
      const isIt = keyColumn
        ? texts.get(keyColumn) === key
        : share === 1 || (share >= 0.5 && isInPlace(row));
      return isIt ? 1 + share + (isInPlace(row) ? 0.001 : 0) : 0;
    };
    const [row, twin] = bestMatches(bodyOf(grid), likeness, 1);
    return twin ? undefined : row?.cells.get(place.column);
  }
}
