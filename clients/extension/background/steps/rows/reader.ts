// Reads the rows that a table or a list has drawn at the moment, with their secrets masked.

import type { DrawnRows, RowPlace } from "../../../content/inspect/rows.ts";
import { BridgeError } from "../../../protocol/errors.ts";
import { MASK } from "../../../protocol/find-secrets.ts";
import { textOf } from "../../../protocol/tree.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import type { Target } from "../../engine/targets/targets.ts";
import { ignoring } from "../../lib/errors.ts";
import { assertGranted } from "../../permissions/access.ts";
import type { Frame } from "../../tab/frame.ts";
import { itemsOf, piecesOf } from "../../view/collections.ts";
import { type MaskedSecret, maskTree } from "../../view/mask-tree.ts";
import { findAll, type TreeNode } from "../../view/nodes.ts";
import { cellText, columnHeaders, isHeaderRow, type Row, tableOf } from "../../view/table.ts";

export interface DrawnRow {
  /** By column, from 0. A column that is not drawn is a hole. */
  cells: string[];
  /** Where the page says that it stands. */
  index?: number;
  repeatsHeader?: boolean;
  place: RowPlace;
  node: TreeNode;
}

/** What is drawn at one scroll position. */
export interface Drawing {
  rows: DrawnRow[];
  /** By column, from 0. */
  headers: string[];
  /** The place of the whole table or list. */
  place: RowPlace;
  /** The rows that the page says there are, with and without those of the header. */
  statedRows: number[];
  statedColumns: number;
  runsLeftward: boolean;
  version: number;
}

const NOWHERE: RowPlace = { left: 0, top: 0, right: 0, bottom: 0 };
const CONTEXT_LINES = 6;
const MIN_REPEATED_LENGTH = 12;
const MAX_REPEATED_VALUES = 100;

export class RowReader {
  readonly frame: Frame;
  readonly isTable: boolean;
  id: number;
  /** A label before the rows, such as "Recovery codes", says that they are secret. */
  private readonly context: string[];
  /** Some grids keep their header in a table of its own. */
  private readonly outerHeader: TreeNode[];
  private readonly secrets = new Set<string>();
  private readonly columnsByName = new Map<string, number>();
  private path = "";

  private constructor(
    private readonly batch: Batch,
    { frame, id, node }: Target,
  ) {
    this.frame = frame;
    this.id = id;
    this.isTable = node.role === "table";
    this.context = linesBefore(node);
    this.outerHeader = this.isTable ? headerBefore(node) : [];
    for (const { value, places } of frame.masked) if (places.length) this.secrets.add(value);
  }

  static async open(batch: Batch, target: Target): Promise<RowReader> {
    const reader = new RowReader(batch, target);
    reader.path = await target.frame.call("pathOf", reader.id);
    return reader;
  }

  async read(): Promise<Drawing> {
    this.batch.assertRunning();
    await assertGranted(this.batch.agent, "read", this.frame.origin);
    const drawn = (await this.ask().catch(ignoring("stale_ref"))) ?? (await this.askAnew());
    const root = drawn.root as TreeNode;
    const drawing = this.isTable ? this.ofTable(root, drawn) : this.ofList(root, drawn);
    return { ...drawing, place: drawn.places[this.id] ?? NOWHERE, version: drawn.version };
  }

  /** A value that was found secret in one place is so in all. */
  maskRepeated(rows: string[][]): void {
    const long = [...this.secrets].filter(({ length }) => length >= MIN_REPEATED_LENGTH);
    const sought = long.slice(0, MAX_REPEATED_VALUES);
    const mask = (text: string) =>
      this.secrets.has(text) ? MASK : sought.reduce((rest, at) => rest.replaceAll(at, MASK), text);
    for (const row of this.secrets.size ? rows : []) Object.assign(row, row.map(mask));
  }

  private ask(): Promise<DrawnRows> {
    const { frame } = this;
    const owner = frame.owner?.frame.tree?.byId.get(frame.owner.id);
    return frame.call("drawnRows", this.id, owner?.backdrop);
  }

  /** A page may build the whole list again for each scroll position. */
  private async askAnew(): Promise<DrawnRows> {
    const [id, other] = await this.frame.call("elementsOnPath", this.path);
    if (!id || other) throw new BridgeError("stale_ref", "The table or list left the page.");
    this.id = id;
    return this.ask();
  }

  private mask(root: TreeNode): void {
    const document = { tabId: this.frame.tabId, key: this.frame.key };
    const line = (name: string): TreeNode => ({
      role: "block",
      document,
      children: [{ role: "text", name, inline: true, document }],
    });
    const page: TreeNode = {
      role: "page",
      id: this.id,
      document,
      children: [...this.context.map(line), root],
    };
    for (const node of findAll(page, () => true))
      for (const child of node.children ?? []) Object.assign(child, { parent: node, document });
    const isShown = ({ places }: MaskedSecret) => places.length > 0;
    for (const { value } of maskTree(page, this.frame.masked).filter(isShown))
      if (!value.includes("[secret")) this.secrets.add(value);
  }

  private ofList(root: TreeNode, { places }: DrawnRows) {
    this.mask(root);
    const items = itemsOf(root);
    // The only row of a last page has no sibling to be like.
    const nodes = items.length || root.children?.length !== 1 ? items : root.children;
    const rows = nodes.map((node): DrawnRow => {
      const place = places[node.id ?? 0] ?? NOWHERE;
      return { cells: piecesOf(node), index: place.position, place, node };
    });
    const isReversed =
      rows.length > 1 &&
      rows.every(({ place }, at) => !at || place.top < (rows[at - 1] as DrawnRow).place.top);
    const stated = root.totalRows ?? 0;
    return {
      rows: withSoundIndexes(isReversed ? rows.reverse() : rows),
      headers: [],
      statedRows: stated > 0 ? [stated] : [],
      statedColumns: 0,
      runsLeftward: false,
    };
  }

  private ofTable(root: TreeNode, { places }: DrawnRows) {
    root.children = [...this.outerHeader.map(copyOf), ...(root.children ?? [])];
    const placeOf = (node?: TreeNode) => places[node?.id ?? 0] ?? NOWHERE;
    const { rows: found } = tableOf(root);
    const firstOfBody = found.findIndex(({ node }) => !isHeaderRow(node));
    const head = firstOfBody < 0 ? found : found.slice(0, firstOfBody);
    const names = head.toSorted((one, other) => other.cells.size - one.cells.size)[0];
    if (names) for (const row of found.slice(head.length)) alignUnder(names, row, placeOf);
    const table = tableOf(root);
    this.mask({ ...root, children: table.rows.map((row) => padded(row, table.columns)) });

    const headers: string[] = [];
    const columnOf = this.columnNumbers(columnHeaders(table), names);
    for (const [column, texts] of columnHeaders(table))
      if (head.length) headers[columnOf(column)] = [...new Set(texts)].join(" / ");
    const body = table.rows.slice(head.length).map(({ node, cells }): DrawnRow => {
      const texts: string[] = [];
      for (const [column, cell] of cells) {
        for (let at = 1; at < (cell.columnSpan ?? 1); at++)
          if (table.columns.includes(column + at)) texts[columnOf(column + at)] = "";
        texts[columnOf(column)] = cellText(cell);
      }
      return { cells: texts, index: node.rowIndex, place: placeOf(node), node };
    });
    // A virtual table holds the place of its other rows with an empty one.
    const isSpacer = ({ index, node }: DrawnRow) =>
      !index && table.columns.length > 1 && (node.children?.length ?? 0) < 2 && !textOf([node]);
    const headTexts = head.map(({ node }) => textOf([node]));
    for (const row of body)
      row.repeatsHeader =
        isHeaderRow(row.node) && row.cells.some(Boolean) && headTexts.includes(textOf([row.node]));
    const isRow = (row: DrawnRow) => !isSpacer(row) && !(row.repeatsHeader && row.place.isFooter);
    const [first, second] = (names ?? found[0])?.cells.values() ?? [];
    const stated = root.totalRows ?? 0;
    return {
      rows: withSoundIndexes(body.filter(isRow)),
      headers,
      statedRows: stated > 0 ? [stated - head.length, stated] : [],
      statedColumns: root.totalColumns ?? 0,
      runsLeftward: !!second && placeOf(second).left < placeOf(first).left,
    };
  }

  /** Where the page does not number its columns, a header that scrolls with them is their identity. */
  private columnNumbers(headers: Map<number, string[]>, names: Row | undefined) {
    const isNumbered = !names || [...names.cells.values()].some((cell) => cell.columnIndex);
    const numbers = new Map<number, number>();
    const seen = new Map<string, number>();
    for (const [column, texts] of isNumbered ? [] : headers) {
      const name = texts.join("\n");
      seen.set(name, (seen.get(name) ?? 0) + 1);
      const key = `${seen.get(name)} ${name}`;
      if (!this.columnsByName.has(key)) this.columnsByName.set(key, this.columnsByName.size);
      numbers.set(column, this.columnsByName.get(key) as number);
    }
    return (column: number) => numbers.get(column) ?? column - 1;
  }
}

/** A row with fewer cells than the header has each under the header cell that it lines up with. */
function alignUnder(header: Row, row: Row, placeOf: (node: TreeNode) => RowPlace): void {
  const cells = [...row.cells.values()];
  if (cells.length >= header.cells.size || cells.some((at) => at.columnIndex || at.columnSpan))
    return;
  const columns = cells.map((cell) => {
    const { left, right } = placeOf(cell);
    const isAbove = ([, above]: [number, TreeNode]) =>
      right > left &&
      Math.abs(placeOf(above).left - left) + Math.abs(placeOf(above).right - right) < 6;
    return [...header.cells].find(isAbove)?.[0];
  });
  if (columns.every(Boolean))
    for (const [at, cell] of cells.entries()) cell.columnIndex = columns[at];
}

/** Masking goes by a cell's header only in a row that has a cell for each column. */
function padded({ node, cells }: Row, columns: number[]): TreeNode {
  if (cells.size === columns.length) return node;
  const role = isHeaderRow(node) ? "columnheader" : "cell";
  const children = columns.map((at) => cells.get(at) ?? { role, document: node.document });
  return { ...node, children };
}

/** Numbers that start anew in each group of a tree do not tell rows apart. */
function withSoundIndexes(rows: DrawnRow[]): DrawnRow[] {
  const rises = rows.every(({ index = 0 }, at) => index > (rows[at - 1]?.index ?? 0));
  return rises ? rows : rows.map((row) => ({ ...row, index: undefined }));
}

function copyOf(node: TreeNode): TreeNode {
  return { ...node, children: node.children?.map(copyOf) };
}

function* nodesBefore(node: TreeNode): Generator<TreeNode> {
  for (let at = node; at.parent?.document === node.document; at = at.parent) {
    const siblings = at.parent.children ?? [];
    yield* siblings.slice(0, siblings.indexOf(at)).reverse();
  }
}

function linesBefore(node: TreeNode): string[] {
  const lines: string[] = [];
  for (const before of nodesBefore(node)) {
    lines.unshift(...textOf([before], "\n").split("\n").filter(Boolean).slice(-CONTEXT_LINES));
    if (lines.length >= CONTEXT_LINES) break;
  }
  return lines.slice(-CONTEXT_LINES);
}

function headerBefore(table: TreeNode): TreeNode[] {
  const rowsOf = (node: TreeNode) => tableOf(node).rows.map((row) => row.node);
  const [before] = nodesBefore(table);
  const other = before && findAll(before, ({ role }) => role === "table").at(-1);
  if (!other || rowsOf(table).some(isHeaderRow)) return [];
  return rowsOf(other).every(isHeaderRow) ? rowsOf(other) : [];
}
