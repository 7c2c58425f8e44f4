// Decides which new controls are the ones that a redraw removed. A control must be the only one
// like it, before and after, in a row that says the same. The rest of the page must say the same
// too, since any text there may be what names the record.

import type { PageNode } from "../../protocol/tree.ts";
import { hasNewQuantity, withoutNumbers } from "./counts.ts";
import { type Appearance, Drawing } from "./drawing.ts";
import {
  type Excuse,
  excuseForForm,
  excuseForOptions,
  excuseForRows,
  optionsOf,
  type Step,
} from "./excuses.ts";
import { controlsIn, editKeyOf, isField, labelOf, type Piece, piecesOf } from "./pieces.ts";

export interface Redraw {
  before: PageNode;
  after: PageNode;
  /** The ids of the elements that left the page. */
  removed: Set<number>;
  /** The ids of the elements that steps acted on since `before`, or else last. The newest is last. */
  actedOn: number[];
  shown: { before: Appearance; after: Appearance };
  /** Kept from one redraw to the next, for `isRecount`. */
  counters: Set<string>;
}

// Each list costs a comparison of the whole page.
const MAX_LISTS = 20;
// Such a field may choose which record the page is about.
const CHOOSERS = /^(combobox|listbox|radio)$/;
const TAKES_VALUE = /^(textbox|searchbox|combobox|listbox|slider|spinbutton|file)$/;
const NO_EXCUSE: Excuse = () => false;

/** Pairs of a removed control and the one that took its place. */
export function sameControls(redraw: Redraw): [PageNode, PageNode][] {
  return new Comparison(redraw).pairs();
}

/** The controls that stand in the same page as before, and whether the rows do. */
type Verdict = Set<PageNode | "rows">;

class Comparison {
  private readonly edited = new Set<string>();
  private readonly before: Drawing;
  private readonly after: Drawing;
  private readonly step: Step | undefined;
  private readonly options: Set<PageNode>;
  private readonly form: Set<PageNode>;
  /** The choosers that steps have set. */
  private readonly choosers: PageNode[];
  /** By the list that was left out, or the peers that were excused. */
  private readonly verdicts = new Map<object | undefined, Verdict>();
  /** The new list that each old one was compared with. */
  private readonly successors = new Map<PageNode, PageNode>();

  constructor(private readonly redraw: Redraw) {
    this.before = new Drawing(redraw.before, redraw.shown.before, this.edited);
    this.after = new Drawing(redraw.after, redraw.shown.after, this.edited);
    const byId = new Map(this.before.controls.map((control) => [control.id, control]));
    const actedOn = redraw.actedOn.flatMap((id) => byId.get(id) ?? []);
    for (const field of actedOn.filter(isField)) this.edited.add(editKeyOf(field));
    this.choosers = actedOn.filter(({ role }) => CHOOSERS.test(role));
    const [acted, { before, after }] = [actedOn.at(-1), this];
    this.step = acted && { before, after, acted, counters: redraw.counters };
    this.options =
      this.step && !TAKES_VALUE.test(this.step.acted.role) ? optionsOf(this.step) : new Set();
    this.form = new Set(acted && isField(acted) ? before.formOf(acted) : []);
  }

  pairs(): [PageNode, PageNode][] {
    const { before, after } = this;
    const known = new Set(before.controls.map(({ id }) => id));
    const gone = before.controls.filter(({ id = 0 }) => this.redraw.removed.has(id));
    const goneLabels = new Set(gone.map(labelOf));
    const fresh = after.controls.filter((at) => !known.has(at.id) && goneLabels.has(labelOf(at)));
    const labels = new Set(fresh.map(labelOf));
    const matters = (control: PageNode) => labels.has(labelOf(control));
    const recounted = this.recountedRow();
    const oldKey = (control: PageNode, row = before.rowOf(control)) =>
      before.keyOf(
        control,
        row && (row === recounted?.old ? after.recordOf(recounted.now) : before.recordOf(row)),
      );
    const olds = Map.groupBy(before.controls.filter(matters), (control) => oldKey(control));
    const news = Map.groupBy(
      after.controls.filter(matters).flatMap((control) => this.placesOf(control)),
      ({ control, row }) => after.keyOf(control, row && after.recordOf(row)),
    );
    const pairs = gone.filter(matters).flatMap((old): [PageNode, PageNode][] => {
      const row = before.rowOf(old);
      const key = oldKey(old);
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

  /** The row of the step, if only a quantity in it changed and its words are its own. */
  private recountedRow(): { old: PageNode; now: PageNode } | undefined {
    const { before, after, edited } = this;
    const old = this.step && before.rowOf(this.step.acted);
    if (!old) return undefined;
    const namesakes = (drawing: Drawing) =>
      [...new Set(drawing.controls.flatMap((control) => drawing.rowOf(control) ?? []))].filter(
        (row) => withoutNumbers(drawing.recordOf(row)) === withoutNumbers(before.recordOf(old)),
      );
    const [now, twin] = namesakes(after);
    if (!now || twin || namesakes(before).length > 1) return undefined;
    return hasNewQuantity(piecesOf(old, edited), piecesOf(now, edited)) ? { old, now } : undefined;
  }

  private isInSamePage(old: PageNode, now: PageNode): boolean {
    const peers = [this.options, this.form].filter((group) => group.has(old));
    if (!peers.length && this.choosers.length) return false;
    const group = peers[0];
    if (!this.verdicts.has(group)) this.verdicts.set(group, this.comparePages(group));
    return !!this.verdicts.get(group)?.has(now);
  }

  private comparePages(group: Set<PageNode> | undefined): Verdict {
    const { before, after, step, options, form } = this;
    const forForm = step && group && form.size ? excuseForForm(step, form) : NO_EXCUSE;
    const forOptions = step && group === options ? excuseForOptions(step, options) : NO_EXCUSE;
    // An option may show a tick, as a picture or as a sign.
    const labels = new Set(group === options && step ? [step.acted].map(wordsIn) : []);
    const isTicked = (control?: PageNode) => !!control && labels.has(wordsIn(control));
    const isTick = ({ kind, text, control }: Piece) =>
      kind !== "control" && isTicked(control) && !/[\p{L}\p{N}]/u.test(text);
    const [was, is] = [before, after].map((drawing) => ({
      pictures: drawing.picturesOutside(drawing.controls.filter(isTicked)),
      pieces: drawing.pieces().filter((piece) => !isTick(piece)),
    }));
    if (!was || !is || was.pictures !== is.pictures) return new Set();
    return this.unchanged(
      was.pieces,
      is.pieces,
      (old, now) => forOptions(old, now) || forForm(old, now),
    );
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
    const [acted, { before }] = [this.step?.acted, this];
    const row = acted && before.rowOf(acted);
    if (!acted || !row || before.listOf(row) !== list) return undefined;
    return isField(acted) || before.repeatedBeside(row).has(labelOf(acted)) ? row : undefined;
  }

  /** Rows may come, go or move. If some are replaced, they may be the fields of another record. */
  private compareLists(rows: PageNode[], newRows: PageNode[], actedRow?: PageNode): Verdict {
    const { before, after, step } = this;
    const was = new Set(rows.map((row) => before.recordOf(row)));
    const is = new Set(newRows.map((row) => after.recordOf(row)));
    const lost = rows.filter((row) => row !== actedRow && !is.has(before.recordOf(row)));
    const isReplaced = lost.length > 0 && [...is].some((record) => !was.has(record));
    // A line without a control may be the record's name, blank until the next has loaded.
    if (isReplaced || lost.some((row) => !controlsIn(row).length)) return new Set();
    // A click that takes other rows away may have opened a folder with some of the same names.
    if (lost.length && step && !isField(step.acted)) return new Set();
    if (this.choosers.some((field) => !before.pathOf(field).some((at) => rows.includes(at))))
      return new Set();
    if (before.picturesOutside(rows) !== after.picturesOutside(newRows)) return new Set();
    const hasLeftMark =
      !!actedRow && (!is.has(before.recordOf(actedRow)) || (!!step && isField(step.acted)));
    const excuse = step && actedRow ? excuseForRows(step, rows, newRows, hasLeftMark) : NO_EXCUSE;
    return this.unchanged(before.pieces(new Set(rows)), after.pieces(new Set(newRows)), excuse);
  }

  /**
   * Nothing is kept if anything was taken away, replaced or marked otherwise. Nor is what follows
   * something new, which may be a new question or a step of a breadcrumb.
   */
  private unchanged(before: Piece[], after: Piece[], excuse: Excuse): Verdict {
    const kept: Verdict = new Set();
    let [next, followsNew] = [0, false];
    for (const now of after) {
      const old = before[next];
      if (old && (this.isEqual(old, now) || excuse(old, now))) {
        next++;
        if (followsNew) continue;
        if (now.kind === "rows") kept.add("rows");
        else if (now.kind === "control") kept.add(now.holder);
      } else if (!excuse(undefined, now)) {
        followsNew = true;
      }
    }
    return next === before.length ? kept : new Set();
  }

  private isEqual(old: Piece, now: Piece): boolean {
    if (old.kind !== now.kind || old.text !== now.text || old.state !== now.state) return false;
    if (now.kind === "rows") return true;
    // Some pages mark the current tab by disabling it.
    const isOff = ({ holder }: Piece) => !!holder.states?.includes("disabled");
    if (isOff(now) && !isOff(old)) return false;
    return this.before.shown.lookOf(old.holder) === this.after.shown.lookOf(now.holder);
  }
}

function wordsIn({ name = "" }: PageNode): string {
  return name.replace(/[^\p{L}\p{N}]/gu, "");
}
