// Each file in this folder sets one kind of form control, and checks that the page kept the value.
// This one sets text in inputs, text areas and rich editors.

import type { Field } from "../../../content/fields/index.ts";
import { normalizeSpace } from "../../../protocol/tree.ts";
import type { Batch, Expectation } from "../../engine/batch/batch.ts";
import { awaitField, expectValue, fieldNow } from "../../engine/field-values.ts";
import { beginObserving, settle } from "../../engine/settle.ts";
import { compareText } from "../../engine/targets/compare-text.ts";
import {
  type Control,
  elementError,
  hasTarget,
  type Target,
} from "../../engine/targets/targets.ts";
import { recordFieldChange } from "../../engine/undo.ts";
import { ignoreFrameGone } from "../../tab/frame.ts";
import { replaceText, retypeText } from "./typing.ts";

// What input masks are for: phone numbers, dates, amounts.
const MASKABLE = /^[\d ()+.,/:-]{1,32}$/;

export async function setText(batch: Batch, target: Control, given: string): Promise<void> {
  const { frame, id, field } = target;
  const text = textFor(field, given);
  if (field.type === "number" && text && !(await frame.call("sanitized", id, text))) {
    throw elementError("value_not_kept", target.node, "takes a plain number, such as 1234.5.");
  }
  const check = textCheckFor(field, text, given);
  const wasFocused = await frame.call("focus", id);
  const overflows = field.maxLength !== undefined && text.length > field.maxLength;
  if (overflows && field.acrossBoxes !== undefined) await retypeText(batch, target, text);
  else await enterText(batch, target, text);
  recordTextChange(batch, target);
  await expectValue(batch, target, check);
  if (!staysFocused(batch, field, wasFocused))
    await Promise.all([leave(target), expectValue(batch, target, check)]);
}

/** All at once, and key by key for a mask that ignores anything else. */
async function enterText(batch: Batch, target: Control, text: string): Promise<void> {
  const { field } = target;
  const { requests } = batch.tab.traffic;
  await replaceText(batch, target, text);
  // A page that took a code, sent it and emptied the field must not get it twice.
  if (field.multiline || field.secret || !MASKABLE.test(text)) return;
  const now = await fieldNow(target);
  const wasIgnored = ({ value }: Field) => value === field.value || !/[1-9]/.test(value);
  const isHeld = (shown: Field) => textCheckFor(field, text)(shown) !== "lost";
  if (!now || isHeld(now) || !wasIgnored(now)) return;
  const baseline = await beginObserving(batch.tab);
  if (await awaitField(target, isHeld)) return;
  const reacted = await settle(batch, baseline, "value");
  if (!reacted && batch.tab.traffic.requests === requests && now.id === target.id)
    await retypeText(batch, { ...target, field: now }, text);
}

/** Leaving the field is what makes the page check the value and fire `change`. */
export async function leave({ frame, id }: Target): Promise<void> {
  await frame.call("blur", id).catch(ignoreFrameGone);
  frame.lastFilledId = id;
}

export function recordTextChange(batch: Batch, target: Control): void {
  const { kind, value, acrossBoxes } = target.field;
  // Rewriting an editor from its plain text would lose its formatting.
  const isReversible = kind === "rich" ? !value : acrossBoxes === undefined;
  const restore = (later: Batch, now: Control) => setText(later, now, value);
  recordFieldChange(batch, target, isReversible ? restore : undefined);
}

/** A newline in a single line would submit the form. */
export function textFor(field: Field, given: string): string {
  return given.replace(/\r\n?|\n/g, field.multiline ? "\n" : " ");
}

function staysFocused(batch: Batch, field: Field, wasFocused: boolean): boolean {
  const next = batch.steps[batch.index + 1];
  const keyFollows = next?.action === "press" && (!hasTarget(next) || !batch.step.fields);
  // An inline editor opens with the focus, and closes when it loses it.
  return keyFollows || field.suggests || field.kind === "rich" || (wasFocused && !field.inForm);
}

/** Whether the text, or each entry of it, now stands beside the field once more than before. */
function becameChips(text: string, before: string[] = [], now: string[] = []): boolean {
  const isNew = (entry: string) => {
    const count = (texts: string[]) =>
      texts.filter((other) => other.toLowerCase() === normalizeSpace(entry).toLowerCase()).length;
    return count(now) > count(before);
  };
  const entries = text.split(/[,;\n]/).filter((entry) => entry.trim());
  return isNew(text) || (entries.length > 0 && entries.every(isNew));
}

/** `text` went into the field that stood as `before`. `given` is the same with its newlines. */
export function textCheckFor(before: Field, text: string, given = text): Expectation["check"] {
  return ({ value, kind, type, acrossBoxes, textsBeside }) => {
    // Nobody could tell the agent how a password was changed.
    if (type === "password" && acrossBoxes === undefined && !/^\d+$/.test(text))
      return value === text ? "as given" : "lost";
    if (acrossBoxes && acrossBoxes !== value && compareText(text, acrossBoxes) !== "lost")
      return "reformatted";
    // A field for tags or recipients turns its text into a chip.
    if (!value && becameChips(text, before.textsBeside, textsBeside)) return "reformatted";
    const shown = kind === "rich" && !text.endsWith("\n") ? value.replace(/\n+$/, "") : value;
    const verdict = compareText(text, shown);
    const lostItsLines = text !== given.replaceAll("\r\n", "\n");
    return verdict === "as given" && lostItsLines ? "reformatted" : verdict;
  };
}
