// Decides which new controls are the ones that a redraw removed. A control must be the only one
// like it, before and after, in a row that says the same. The rest of the page must say the same
// too, since any text there may be what names the record.

import type { PageNode } from "../../protocol/tree.ts";
import { Drawing } from "./drawing.ts";
import {
  controlsIn,
  editKeyOf,
  isChosen,
  isField,
  labelOf,
  type Piece,
  piecesOf,
} from "./pieces.ts";

export interface Redraw {
  before: PageNode;
  after: PageNode;
  /** The ids of the elements that left the page. */
  removed: Set<number>;
  /** The ids of the elements that steps acted on since `before`, or else last. The newest is last. */
  actedOn: number[];
}

// Each list costs a comparison of the whole page.
const MAX_LISTS = 20;
// Two alike blocks may be the page's layout.
const MIN_ROWS_FOR_TOTAL = 3;
const MAX_WORDS_AROUND_ECHO = 3;

/** Pairs of a removed control and the one that took its place. */
export function sameControls(redraw: Redraw): [PageNode, PageNode][] {
  return new Comparison(redraw).pairs();
}

/** Whether a piece that changed, or is new, only reports the agent's step. */
type Excuse = (old: Piece | undefined, now: Piece) => boolean;

class Comparison {
  private readonly edited = new Set<string>();
  private readonly before: Drawing;
  private readonly after: Drawing;
  private readonly acted: PageNode | undefined;
  private readonly actedPeers: Set<PageNode>;
  /** By the list that was left out or excused, the pieces that are as before. */
  private readonly verdicts = new Map<object | undefined, Set<PageNode | "rows">>();
  /** The new list that each old one was compared with. */
  private readonly successors = new Map<PageNode, PageNode>();

  constructor(private readonly redraw: Redraw) {
    this.before = new Drawing(redraw.before, this.edited);
    this.after = new Drawing(redraw.after, this.edited);
    const byId = new Map(this.before.controls.map((control) => [control.id, control]));
    const actedOn = redraw.actedOn.flatMap((id) => byId.get(id) ?? []);
    for (const field of actedOn.filter(isField)) this.edited.add(editKeyOf(field));
    this.acted = actedOn.at(-1);
    this.actedPeers = new Set(this.acted && this.before.peersOf(this.acted));
  }

  pairs(): [PageNode, PageNode][] {
    const { before, after } = this;
    const known = new Set(before.controls.map(({ id }) => id));
    const gone = before.controls.filter(({ id = 0 }) => this.redraw.removed.has(id));
    const goneLabels = new Set(gone.map(labelOf));
    const fresh = after.controls.filter((at) => !known.has(at.id) && goneLabels.has(labelOf(at)));
    const labels = new Set(fresh.map(labelOf));
    const matters = (control: PageNode) => labels.has(labelOf(control));
    const olds = Map.groupBy(before.controls.filter(matters), (control) =>
      before.keyOf(control, before.rowOf(control)),
    );
    const news = Map.groupBy(
      after.controls.filter(matters).flatMap((control) => this.placesOf(control)),
      ({ control, row }) => after.keyOf(control, row),
    );
    const pairs = gone.filter(matters).flatMap((old): [PageNode, PageNode][] => {
      const row = before.rowOf(old);
      const key = before.keyOf(old, row);
      const [now, twin] = news.get(key) ?? [];
      if (!now || twin || olds.get(key)?.length !== 1 || known.has(now.control.id)) return [];
      const isSame =
        row && now.row ? this.isSameRow(row, now.row) : this.isInSamePage(old, now.control);
      return isSame ? [[old, now.control]] : [];
    });
    const claims = Map.groupBy(pairs, ([, heir]) => heir);
    return pairs.filter(([, heir]) => claims.get(heir)?.length === 1);
  }

  /** The last row of a list has none beside it that would show it to be a row. */
  private placesOf(control: PageNode): { control: PageNode; row?: PageNode }[] {
    const row = this.after.rowOf(control);
    if (row) return [{ control, row }];
    const item = this.after.pathOf(control).find((at) => at.item);
    return item ? [{ control }, { control, row: item }] : [{ control }];
  }

  private isInSamePage(old: PageNode, now: PageNode): boolean {
    const group = this.actedPeers.has(old) ? this.actedPeers : undefined;
    let verdict = this.verdicts.get(group);
    if (!verdict) {
      const [was, is] = [this.before, this.after].map(({ root }) => piecesOf(root, this.edited));
      verdict = unchanged(was ?? [], is ?? [], group ? this.excuseForOptions() : () => false);
      this.verdicts.set(group, verdict);
    }
    return verdict.has(now);
  }

  /** A choice among options changes which are chosen, and a text that lists or counts them. */
  private excuseForOptions(): Excuse {
    const acted = this.acted as PageNode;
    const namesakes = this.after.controls.filter((at) => labelOf(at) === labelOf(acted));
    const hasToggled =
      namesakes.length === 1 && isChosen(namesakes[0] ?? acted) !== isChosen(acted);
    const spaced = (text = "") => ` ${wordsOf(text).join("  ")} `;
    const names = [...this.actedPeers].map(({ name }) => spaced(name));
    names.sort((one, other) => other.length - one.length);
    const rest = (text = "") =>
      wordsOf(names.reduce((left, name) => left.replaceAll(name, " "), spaced(text)));
    const echoes = (text = "") => spaced(text).includes(spaced(acted.name));
    return (old, now) => {
      if (old?.control && this.actedPeers.has(old.control) && old.text === now.text) return true;
      if (now.kind !== "prose" || (old && old.kind !== "prose")) return false;
      if (old && hasToggled && differsInNumbers(old, now)) return true;
      if (echoes(old?.text) === echoes(now.text)) return false;
      const [was, is] = [rest(old?.text), rest(now.text)];
      if (!old) return is.length <= MAX_WORDS_AROUND_ECHO;
      // As "Picked: none" becomes "Picked: Oak", and back.
      const [shorter, longer] = echoes(now.text) ? [is, was] : [was, is];
      return (
        longer.length - shorter.length <= 1 && shorter.every((word, at) => word === longer[at])
      );
    };
  }

  private isSameRow(old: PageNode, now: PageNode): boolean {
    const [list, newList] = [this.before.listOf(old), this.after.listOf(now)];
    const [rows, newRows] = [() => this.before.rowsOf(list), () => this.after.rowsOf(newList)];
    const actedRow = this.actedRowIn(list);
    // The step may have removed its row, and the next page's first may read the same.
    if (old === actedRow && rows().indexOf(old) !== newRows().indexOf(now)) return false;
    if (!this.verdicts.has(list) && this.verdicts.size < MAX_LISTS)
      this.verdicts.set(list, this.compareLists(rows(), newRows(), actedRow));
    if (!this.successors.has(list)) this.successors.set(list, newList);
    return this.successors.get(list) === newList && !!this.verdicts.get(list)?.has("rows");
  }

  /** A control that only one row has, such as a pager, may change what the other rows are about. */
  private actedRowIn(list: PageNode): PageNode | undefined {
    const { acted, before } = this;
    const row = acted && before.rowOf(acted);
    if (!acted || !row || before.listOf(row) !== list) return undefined;
    return isField(acted) || before.repeatedBeside(row).has(labelOf(acted)) ? row : undefined;
  }

  /** Rows may come, go or move. If some are replaced, they may be the fields of another record. */
  private compareLists(rows: PageNode[], newRows: PageNode[], actedRow: PageNode | undefined) {
    const was = new Set(rows.map((row) => this.before.recordOf(row)));
    const is = new Set(newRows.map((row) => this.after.recordOf(row)));
    const lost = rows.filter((row) => row !== actedRow && !is.has(this.before.recordOf(row)));
    const isReplaced = lost.length > 0 && [...is].some((record) => !was.has(record));
    // A line without a control may be the record's name, blank until the next has loaded.
    if (isReplaced || lost.some((row) => !controlsIn(row).length)) return new Set<never>();
    const mayBeTotal = !!actedRow && rows.length >= MIN_ROWS_FOR_TOTAL;
    return unchanged(
      piecesOf(this.before.root, this.edited, new Set(rows)),
      piecesOf(this.after.root, this.edited, new Set(newRows)),
      (old, now) => mayBeTotal && old?.kind === "prose" && differsInNumbers(old, now),
    );
  }
}

/**
 * The controls, and the rows, that stand in the same page as before. None do if anything was taken
 * away or replaced. Nor does a control that follows new text, which may be a new question.
 */
function unchanged(before: Piece[], after: Piece[], excuse: Excuse): Set<PageNode | "rows"> {
  const kept = new Set<PageNode | "rows">();
  let [next, followsNewText, followsNewHeading] = [0, false, false];
  for (const now of after) {
    const old = before[next];
    const isEqual = old?.kind === now.kind && old.text === now.text && old.state === now.state;
    if (isEqual || (old && excuse(old, now))) {
      next++;
      if (!now.control && now.kind !== "rows") followsNewText = false;
      if (followsNewHeading) continue;
      if (now.kind === "rows") kept.add("rows");
      else if (now.kind === "control" && !followsNewText) kept.add(now.control as PageNode);
    } else if (!excuse(undefined, now)) {
      followsNewText = true;
      followsNewHeading ||= now.kind === "heading";
    }
  }
  return next === before.length ? kept : new Set();
}

function differsInNumbers(old: Piece, now: Piece): boolean {
  const bare = ({ text }: Piece) => text.replace(/\d([\d.,]*\d)?/g, "0");
  return old.kind === now.kind && old.state === now.state && bare(old) === bare(now);
}

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}
