// `fill` on a cell of a table: it sets the field in the cell, or opens, sets and commits the cell's
// editor. What the cell shows afterwards decides.

import { BridgeError } from "../../../protocol/errors.ts";
import { MASK } from "../../../protocol/find-secrets.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { DATE, dropExpectation, expectValue, fieldNow } from "../../engine/field-values.ts";
import { locate, withRetry } from "../../engine/locate.ts";
import { clickOn } from "../../engine/pointer.ts";
import { recordCellText } from "../../engine/receipt/values.ts";
import { awaitLateEffect, type Baseline, beginObserving, settle } from "../../engine/settle.ts";
import { assertEnabled, ensureActionable } from "../../engine/targets/actionability.ts";
import { compareText, meansOn } from "../../engine/targets/compare-text.ts";
import {
  type Control,
  elementError,
  type Locator,
  type Target,
} from "../../engine/targets/targets.ts";
import { recordChange } from "../../engine/undo.ts";
import { ignoring } from "../../lib/errors.ts";
import { poll } from "../../lib/time.ts";
import { clip } from "../../privacy/clip.ts";
import { type CellPlace, placeOf } from "../../view/cells.ts";
import { findAll, isField, type TreeNode } from "../../view/nodes.ts";
import { cellText, tickOf } from "../../view/table.ts";
import { CellEditor, fieldIn, isOnCanvas } from "./cell-editor.ts";
import { isExactly, labelOf, matchingOptions, noSuchOption, pickOption } from "./options.ts";
import { optionFor } from "./select.ts";
import { leave, recordTextChange, setText, textCheckFor } from "./text.ts";
import { assertOnOrOff } from "./toggle.ts";
import { TrackedCell } from "./tracked-cell.ts";

/** Sets a field of any kind, as `fill` does outside a table. */
type SetControl = (target: Control) => Promise<void>;

export interface FoundCell {
  target: Target;
  place: CellPlace;
  tracked: TrackedCell;
}

const RENDER_TIMEOUT_MS = 1000;
// A canvas describes a tick in these words, in every language.
const BOOLEAN = /^(true|false)$/;

/** Nothing unless the locator names a cell, or the one field in a cell. */
export async function locateCell(batch: Batch, locator: Locator): Promise<FoundCell | undefined> {
  if (!locator.label || !locator.within) return undefined;
  const target = await withRetry(batch, locator, async () => {
    const found = await locate(batch, locator, "field", "act");
    // A grid may draw what is in a cell some frames after the cell.
    if (batch.step.action === "check" && found.node.role === "cell" && !tickIn(found.node))
      throw elementError("target_not_found", found.node, "has no checkbox. Use fill.");
    return found;
  });
  const { node } = target;
  const place = placeOf(node);
  if (!place || (node !== place.cell && !isField(node))) return undefined;
  // A group of radio buttons, or a small form, is set as anywhere else.
  if (findAll(place.cell, (at) => isField(at) && !at.unseen).length > 1) return undefined;
  return { target, place, tracked: new TrackedCell(batch, place, locator.within) };
}

export async function fillCell(
  batch: Batch,
  found: FoundCell,
  values: string[],
  setControl: SetControl,
) {
  const { target, place, tracked } = found;
  const own = await fieldIn(target.frame, place.cell);
  const [value = ""] = values;
  const isTick = !!tickIn(place.cell);
  if (isTick) assertOnOrOff(place.cell, value);
  const baseline = await beginObserving(batch.tab);
  if (own) return fillOwnField(batch, found, own, values, setControl, baseline);

  const signs = await target.frame.call("cellSigns", place.cell.id as number);
  const mayEdit = signs.mayEdit || findAll(place.cell, ({ control }) => control).length > 0;
  if (signs.readonly || !mayEdit)
    throw new BridgeError("target_readonly", `${tracked.name} is read-only.`);
  if (isTick ? shows(place.cell, values) : tracked.textBefore === value && values.length === 1)
    return;
  const cellEditor = new CellEditor(batch, target.frame, tracked, place.cell);
  const editor = await cellEditor.open(place.cell);
  recordChange(batch);
  let expected = values;
  if (editor) {
    try {
      expected = await enter(batch, cellEditor, editor, values, setControl);
      if (!(await cellEditor.commit(editor)))
        throw new BridgeError(
          "value_not_kept",
          `${tracked.name} did not take the value: its editor stayed open.`,
        );
    } catch (error) {
      if (!batch.isInterrupted && !batch.userPriority.isInterrupted)
        await cellEditor.cancel(editor);
      throw error;
    } finally {
      dropExpectation(batch, editor);
    }
  }
  await verify(batch, tracked, expected, baseline);
}

/** Gives what the cell should show. */
async function enter(
  batch: Batch,
  cellEditor: CellEditor,
  editor: Control,
  values: string[],
  setControl: SetControl,
): Promise<string[]> {
  const { frame, field } = editor;
  const [value = ""] = values;
  const isText = field.kind === "text" || field.kind === "rich";
  if (!isText || field.isCombobox) {
    await setControl(editor);
    return labelsOf(editor, values);
  }
  if (values.length > 1) throw new BridgeError("unsupported_action", "This cell takes one value.");
  // The days of a calendar are no options.
  const options = () => (value && !DATE.test(value) ? cellEditor.options() : Promise.resolve([]));
  let offered = await options();
  if (!offered.some(isExactly(value)) && !field.readonly) {
    const baseline = await beginObserving(batch.tab);
    await setText(batch, editor, value, async () => true);
    await settle(batch, baseline, "value");
    const hadOptions = offered.length > 0;
    offered = await options();
    if (!offered.length || (!hadOptions && !matchingOptions(offered, value).length)) return values;
  }
  if (!offered.length) throw noSuchOption(value, []);
  const node = pickOption(offered, value);
  await settle(batch, await clickOn(batch, { frame, id: node.id as number, node }), "change");
  return [labelOf(node)];
}

function labelsOf({ field: { options } }: Control, values: string[]): string[] {
  return options ? values.map((value) => optionFor(options, value).label) : values;
}

/** If the table sorts by this column, the same element may soon show another row's value. */
async function fillOwnField(
  batch: Batch,
  { tracked }: FoundCell,
  own: Control,
  values: string[],
  setControl: SetControl,
  baseline: Baseline,
): Promise<void> {
  const { field } = own;
  const [value = ""] = values;
  const isInPlace = async () => {
    const cell = await tracked.now();
    return !!cell && findAll(cell, ({ id }) => id === own.id).length > 0;
  };
  if (field.disabled) await assertEnabled(own);
  const isPlain = field.kind === "text" && !field.suggests && !field.maySuggest && !field.readonly;
  try {
    if (!isPlain || values.length > 1 || batch.step.action !== "fill") await setControl(own);
    else {
      await ensureActionable(own, true);
      await setText(batch, own, value, async () => {
        const isHeld = (await fieldNow(own))?.value === value;
        // A mask has changed it, which the usual checks deal with.
        if (!isHeld && (await isInPlace())) return false;
        recordTextChange(batch, own);
        if (isHeld && batch.steps[batch.index + 1]?.action !== "press") await leave(own);
        return true;
      });
    }
  } catch (error) {
    ignoring("value_not_kept")(error);
    if (!batch.stepSent || (await isInPlace())) throw error;
  }
  await settle(batch, baseline, "value");
  if (await isInPlace()) {
    if (isPlain) await expectValue(batch, own, textCheckFor(field, value));
    return;
  }
  dropExpectation(batch, own);
  recordChange(batch);
  await verify(batch, tracked, labelsOf(own, values), baseline);
}

async function verify(batch: Batch, tracked: TrackedCell, values: string[], baseline: Baseline) {
  await settle(batch, baseline, "value");
  // A grid shows the value at once, and takes it back if its server refuses.
  const pending = batch.tab.activity.work.pending(batch.agent.id);
  if (pending.some(({ request, since }) => request && since >= baseline.at))
    await awaitLateEffect(batch, baseline, "the edit");
  let cell = (await tracked.now()) ?? (await tracked.seek());
  if (!cell) {
    const cause = "was edited, and its row then left the grid, so its value was not seen.";
    throw new BridgeError("outcome_unknown", `${tracked.name} ${cause}`);
  }
  const isKept = await poll(RENDER_TIMEOUT_MS, async () => {
    if (shows(cell as TreeNode, values)) return true;
    cell = (await tracked.now()) ?? cell;
  });
  const text = cellText(cell);
  recordCellText(batch, tracked.textBefore, text);
  if (isKept) return;
  const shown = text ? `shows "${clip(text, 100)}"` : "is empty";
  throw new BridgeError("value_not_kept", `${tracked.name} did not keep the value. It ${shown}.`);
}

function tickIn(cell: TreeNode): string | undefined {
  const text = cellText(cell);
  if (isOnCanvas(cell) && BOOLEAN.test(text)) return text === "true" ? "[x]" : "[ ]";
  return findAll(cell, tickOf).map(tickOf)[0];
}

function shows(cell: TreeNode, values: string[]): boolean {
  const [value = ""] = values;
  const tick = tickIn(cell);
  if (tick) return tick === (meansOn(value) ? "[x]" : "[ ]");
  const text = cellText(cell);
  if (values.length > 1) return values.every((each) => text.includes(each));
  // A mask hides the text from us too.
  return compareText(value, text) !== "lost" || text.includes(MASK) || isSameDay(value, text);
}

/** A cell does not say in which order it shows day and month. The editor took them in ISO order. */
function isSameDay(value: string, text: string): boolean {
  const numbers = (date: string) => date.match(/\d+/g)?.map(Number).sort().join();
  return /^\d{4}-\d\d-\d\d$/.test(value) && numbers(value) === numbers(text);
}
