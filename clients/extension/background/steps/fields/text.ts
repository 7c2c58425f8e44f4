// Each file in this folder sets one kind of form control, and checks that the page kept the value.
// This one sets text in inputs, text areas and rich editors: it enters the text, and then commits
// it, which is to check it, leave the field and check it again.

import type { Field } from "../../../content/fields/index.ts";
import { decimalMarkIn, PLAIN_NUMBER } from "../../../protocol/amounts.ts";
import { isEmptyMask } from "../../../protocol/same-value.ts";
import type { Batch } from "../../engine/batch/batch.ts";
import { DATE, expectValue, fieldNow, newlineRefusal } from "../../engine/field-values.ts";
import { describeState } from "../../engine/kept-values.ts";
import {
  type Control,
  elementError,
  hasTarget,
  type Target,
} from "../../engine/targets/targets.ts";
import { recordFieldChange } from "../../engine/undo.ts";
import { ignoring } from "../../lib/errors.ts";
import { ignoreFrameGone } from "../../tab/frame.ts";
import { fillBoxes, partsFor, spansBoxes, withoutSeparators } from "./boxes.ts";
import { editCode } from "./code.ts";
import { DATE_SAMPLES, dateFor, ISO_DATE } from "./date-format.ts";
import { clearEntries, typedInto } from "./handover.ts";
import { setMarkdown } from "./markdown.ts";
import {
  checkOf,
  type Entry,
  isNumeric,
  isUnchanged,
  mayBeMasked,
  passMask,
  TWO_WAY_NUMBER,
} from "./masks.ts";
import { replaceText, retypeText, undoAdditions } from "./typing.ts";

export { textCheckFor } from "./text-check.ts";

const UNKNOWN_ORDER =
  "does not say in which order it takes day and month. Give the date as the page writes it.";
const POINT_FOR_THOUSANDS =
  "takes the point for a separator of thousands. Give a whole number without it, or decimals after a comma.";

/** `whileFocused` runs once the text is in. It gives true if it has finished the field itself. */
export async function setText(
  batch: Batch,
  named: Control,
  given: string,
  whileFocused?: () => Promise<boolean>,
): Promise<void> {
  if (await editCode(batch, named, "all", textFor(named.field, given))) return;
  const control = await typedInto(named);
  const { frame, id, field } = control;
  await assertFits(control, given);
  await clearEntries(batch, named, control);
  const wasFocused = (await frame.call("focus", id)) && control === named;
  // Any other field takes Markdown as the text that it is.
  if (batch.step.format === "markdown" && field.kind === "rich" && !field.mayBeCode && given.trim())
    return setMarkdown(batch, control, given, () => recordTextChange(batch, control));
  const text = await inFieldsFormat(control, textFor(field, given));
  const target = DATE.test(text) ? await withoutOldVerdict(batch, control) : control;
  const entry = entryFor(batch, target, text, given, wasFocused);
  const parts = spansBoxes(field, text) && partsFor(field, text);
  if (parts) await fillBoxes(batch, target, parts);
  else if (needsKeys(entry)) await retypeText(batch, target, text);
  else await replaceText(batch, target, text);
  if (await whileFocused?.()) return;
  recordTextChange(batch, control);
  if (!parts) return commitText(batch, entry);
  await expectValue(batch, target, checkOf(entry));
  if (!entry.staysFocused) await leave(target);
}

async function assertFits(target: Control, given: string): Promise<void> {
  const { frame, id, node, field } = target;
  const text = textFor(field, given);
  if (field.isTerminal && /[\r\n]/.test(given)) throw newlineRefusal(node);
  if (field.type === "number" && text && !(await frame.call("sanitized", id, text)))
    throw elementError("value_not_kept", node, "takes a plain number, such as 1234.5.");
  if (spansBoxes(field, text)) {
    if (partsFor(field, text)) return;
    throw elementError(
      "value_not_kept",
      node,
      "begins a row of boxes that this does not fit. Fill each by itself.",
    );
  }
  // A mask may drop the separators.
  const needed = isNumeric(field, text) ? withoutSeparators(text) : text;
  if (
    needed.length > (field.maxLength ?? Infinity) &&
    field.type !== "number" &&
    !ISO_DATE.test(text)
  )
    throw elementError("value_not_kept", node, `takes at most ${field.maxLength} characters.`);
}

async function inFieldsFormat({ frame, id, node, field }: Control, text: string): Promise<string> {
  if (!ISO_DATE.test(text) || field.multiline || field.secret || field.boxes) return text;
  const date = dateFor(text, await frame.call("formatHints", id, DATE_SAMPLES));
  if (date === undefined) throw elementError("value_not_kept", node, UNKNOWN_ORDER);
  return date;
}

/** If the mark on an invalid field goes with its old date, a new mark is about the new date. */
async function withoutOldVerdict(batch: Batch, target: Control): Promise<Control> {
  if (!target.field.invalid || !target.field.value) return target;
  await replaceText(batch, target, "");
  const field = (await fieldNow(target)) ?? target.field;
  return { ...target, id: field.id, field };
}

export function entryFor(
  batch: Batch,
  target: Control,
  text: string,
  given: string,
  wasFocused: boolean,
  isLast = true,
): Entry {
  const { field } = target;
  const next = batch.steps[batch.index + 1];
  const keyFollows = isLast && next?.action === "press" && (!hasTarget(next) || !batch.step.fields);
  // An inline editor opens with the focus, and closes when it loses it.
  const staysFocused =
    keyFollows ||
    (field.suggests && field.valueBehind === undefined) ||
    field.kind === "rich" ||
    (wasFocused && !field.inForm);
  return { target, text, given, staysFocused, requests: batch.tab.traffic.requests };
}

/** Some masks show a number that came all at once, and drop it only when the field is left. */
export function needsKeys({ target, text, staysFocused }: Entry): boolean {
  return staysFocused && !target.field.suggests && isNumeric(target.field, text);
}

/** Gives whether the field was left, which it is only if it held exactly the text, and the field. */
export function leaveIfHeld({ target, text, staysFocused }: Entry) {
  const { frame, id } = target;
  const leaving =
    !staysFocused &&
    !TWO_WAY_NUMBER.test(text) &&
    frame.call("leaveField", { id, text }).catch(ignoreFrameGone);
  return Promise.all([leaving, fieldNow(target)]);
}

/** It makes no request of its own for a field that kept exactly its text. */
export async function commitText(
  batch: Batch,
  entry: Entry,
  leaving = leaveIfHeld(entry),
): Promise<void> {
  const { target } = entry;
  let [wasLeft, now] = await leaving;
  if (!wasLeft && now && (await wasDrawnOver(batch, entry, now))) {
    const again = { ...target, id: now.id, field: now };
    // Chromium fires `change` as it removes a field, so a further redraw may bring the text back.
    await again.frame
      .call("focus", again.id)
      .then(() => replaceText(batch, again, entry.text))
      .catch(ignoring("stale_ref", "target_obscured"));
    batch.markSent();
    return commitText(batch, { ...entry, target: again, follows: undefined });
  }
  if (wasLeft) target.frame.lastFilledId = target.id;
  else now = await holdAndLeave(batch, entry, await withoutAdditions(entry, now), false);
  if (now && !entry.staysFocused && checkOf(entry)(now) === "lost" && isUnchanged(entry, now))
    now = await holdAndLeave(batch, entry, now, true);
  else if (now && isMisreadOnLeaving(entry, now)) now = await respellAndLeave(batch, entry, now);
  await expectValue(batch, target, checkOf(entry), now);
}

/**
 * The page's late answer to the field before has replaced this one, and the text with it. A page
 * that took the text instead would have sent it, or emptied the whole form.
 */
async function wasDrawnOver(batch: Batch, entry: Entry, now: Field): Promise<boolean> {
  const { target, follows, requests } = entry;
  if (!follows || now.id === target.id || now.value !== target.field.value) return false;
  const earlier = await fieldNow(follows.target);
  return earlier?.value === follows.text && batch.tab.traffic.requests === requests;
}

async function withoutAdditions({ target, text }: Entry, now: Field | undefined) {
  if (now?.type !== "textarea" || now.value === text) return now;
  return (await Promise.all([undoAdditions(target, text, text.length), fieldNow(target)]))[1];
}

function isMisreadOnLeaving(entry: Entry, now: Field): boolean {
  const isAmount = PLAIN_NUMBER.test(entry.text) && isNumeric(now, entry.text);
  return (
    isAmount &&
    !entry.staysFocused &&
    checkOf(entry)(now) === "lost" &&
    entry.text.includes(".") &&
    decimalMarkIn(now.value) === ","
  );
}

/** Some fields format an amount only as they are left, and only then show their decimal comma. */
async function respellAndLeave(
  batch: Batch,
  entry: Entry,
  misread: Field,
): Promise<Field | undefined> {
  const target = { ...entry.target, id: misread.id, field: misread };
  entry.mark = ",";
  await target.frame.call("focus", target.id);
  await retypeText(batch, target, entry.text.replace(".", ","));
  const [, left] = await Promise.all([leave(target), fieldNow(target)]);
  return left;
}

async function holdAndLeave(
  batch: Batch,
  entry: Entry,
  first: Field | undefined,
  wasLeft: boolean,
): Promise<Field | undefined> {
  const { target } = entry;
  const now = first && (await passMask(batch, entry, first, wasLeft));
  if (now?.value === entry.text && entry.mark === "," && TWO_WAY_NUMBER.test(entry.text))
    await setBack(batch, entry, now, POINT_FOR_THOUSANDS);
  const isMisread =
    now && checkOf(entry)(now) === "lost" && !isUnchanged(entry, now) && !now.suggests;
  if (isMisread && mayBeMasked(now, entry.text)) {
    const changed = `turned this into another value, ${describeState(target, now)}.`;
    await setBack(batch, entry, now, ISO_DATE.test(entry.text) ? UNKNOWN_ORDER : changed);
  }
  await expectValue(batch, target, checkOf(entry), now);
  if (entry.staysFocused) return now;
  void target.frame.call("takeRedrawn").catch(ignoreFrameGone);
  const [, left] = await Promise.all([leave(target), fieldNow(target)]);
  return left;
}

/** Another number or date must not stay in the field, where a later step could send it. */
async function setBack(
  batch: Batch,
  { target }: Entry,
  misread: Field,
  cause: string,
): Promise<never> {
  await retypeText(
    batch,
    { ...target, id: misread.id, field: misread },
    isEmptyMask(target.field.value) ? "" : target.field.value,
  );
  const now = (await fieldNow(target)) ?? misread;
  throw elementError(
    "value_not_kept",
    target.node,
    `${cause} It is now ${describeState(target, now)}.`,
  );
}

/** Leaving the field is what makes the page check the value and fire `change`. */
export async function leave({ frame, id }: Target): Promise<void> {
  await frame.call("blur", id).catch(ignoreFrameGone);
  frame.lastFilledId = id;
}

export function recordTextChange(batch: Batch, target: Control): void {
  const { kind, value, boxes } = target.field;
  // Rewriting an editor from its plain text would lose its formatting.
  const isReversible = kind === "rich" ? !value : !boxes;
  const restore = (later: Batch, now: Control) => setText(later, now, value);
  recordFieldChange(batch, target, isReversible ? restore : undefined);
}

/** A newline in a single line would submit the form. */
export function textFor(field: Field, given: string): string {
  return given.replace(/\r\n?|\n/g, field.multiline ? "\n" : " ");
}
