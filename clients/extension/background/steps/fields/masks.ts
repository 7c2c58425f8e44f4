// Finds the way to get a value through an input mask. A mask may ignore text that comes all at once,
// want a comma before decimals, or fill an amount from its cents as a till does. What the field
// shows after each try decides.

import type { Field } from "../../../content/fields/index.ts";
import {
  amountOf,
  DECIMAL_MARKS,
  type DecimalMark,
  decimalMarkIn,
  otherMark,
  PLAIN_NUMBER,
  readingsOf,
} from "../../../protocol/amounts.ts";
import { isEmptyMask } from "../../../protocol/same-value.ts";
import type { Batch, Expectation } from "../../engine/batch/batch.ts";
import { awaitField, fieldNow } from "../../engine/field-values.ts";
import { beginObserving, settle } from "../../engine/settle.ts";
import type { Control } from "../../engine/targets/targets.ts";
import { ignoreFrameGone } from "../../tab/frame.ts";
import { likelyMark, textCheckFor } from "./text-check.ts";
import { retypeText } from "./typing.ts";

/** Text that has gone into a field, which has not been checked or left yet. */
export interface Entry {
  /** With the field as it stood before. */
  target: Control;
  text: string;
  /** As the agent wrote it. */
  given: string;
  staysFocused: boolean;
  /** The count of the tab's requests before the text went in. */
  requests: number;
  /** The field that was left just before, which the page may answer only now. */
  follows?: Entry;
  /** What the field was seen to put before decimals. */
  mark?: DecimalMark;
}

// What input masks are for: phone numbers, dates, amounts and short codes.
const MASKABLE = /^(?=.*\d)[^\n]{1,40}$/;
const NUMERIC = /^[\d\s\p{Sc}%'()+.,/:-]{1,32}$/u;
/** A point before three digits, which a field may take for the separator of thousands. */
export const TWO_WAY_NUMBER = /^-?[1-9]\d{0,2}\.\d{3}$/;

export function checkOf({ target, text, given, mark }: Entry): Expectation["check"] {
  return textCheckFor(target.field, text, given, mark);
}

export function isNumeric(field: Field, text: string): boolean {
  return NUMERIC.test(text) && mayBeMasked(field, text);
}

export function mayBeMasked(field: Field, text: string): boolean {
  return !field.multiline && !field.secret && field.type !== "number" && MASKABLE.test(text);
}

/**
 * Call with the field as it stands after the text went in. Gives it as it stands after the last try.
 * `wasLeft`: it lost the text as it lost the focus.
 */
export async function passMask(
  batch: Batch,
  entry: Entry,
  first: Field,
  wasLeft = false,
): Promise<Field | undefined> {
  const { target, text } = entry;
  if (!mayBeMasked(target.field, text)) return first;
  let now: Field | undefined = first;
  const isHeld = () => !now || checkOf(entry)(now) !== "lost";
  const retype = async (keys: string) => {
    if (!now) return "";
    await target.frame.call("focus", now.id);
    await retypeText(batch, { ...target, id: now.id, field: now }, keys);
    now = await fieldNow(target);
    entry.mark ??= now && decimalMarkIn(now.value);
    return now?.value ?? "";
  };
  // `2,125` is two thousand in one field and two in another. With a digit less, it is neither.
  const settleMark = async () => {
    const mark = now && !entry.mark && doubtfulMark(entry, now.value);
    if (!mark) return;
    await retype(text.slice(0, -1));
    entry.mark ??= otherMark(mark);
    await retype(text);
  };
  if (!wasLeft && batch.step.action !== "undo") await settleMark();
  if (isHeld()) return now;
  if (isUnchanged(entry, first) ? !(await wasIgnored(batch, entry)) : wasLeft || first.suggests)
    return fieldNow(target);
  const shown = await retype(text);
  await settleMark();
  for (const keys of isHeld() ? [] : spellingsOf(text, shown, entry.mark)) {
    const spelled = await retype(keys);
    entry.mark ??= DECIMAL_MARKS.find((mark) => keys.includes(mark) && spelled.includes(keys));
    if (isHeld()) break;
  }
  return now;
}

/** The separator in an amount that may or may not be the one that was given. */
function doubtfulMark({ target, text }: Entry, shown: string): DecimalMark | undefined {
  const readings = readingsOf(shown);
  if (!PLAIN_NUMBER.test(text) || readings.length < 2) return undefined;
  const separator = shown.includes(".") ? "." : ",";
  const isUsual = !text.includes(".") && likelyMark(target.field) !== separator;
  return readings.includes(Number(text)) && !isUsual ? separator : undefined;
}

export function isUnchanged({ target }: Entry, { value }: Field): boolean {
  return value === target.field.value || isEmptyMask(value);
}

/** A page that took a code, sent it and emptied the field must not get it twice. */
async function wasIgnored(batch: Batch, entry: Entry): Promise<boolean> {
  const { target, text, requests } = entry;
  if (
    !NUMERIC.test(text) ||
    (await target.frame.call("takeRedrawn").catch(ignoreFrameGone)) !== false
  )
    return false;
  const baseline = await beginObserving(batch.tab);
  if (await awaitField(target, (now) => checkOf(entry)(now) !== "lost")) return false;
  const reacted = await settle(batch, baseline, "value");
  return !reacted && batch.tab.traffic.requests === requests;
}

/** Other keys for the same amount. One that can be read in two ways is never respelled. */
function spellingsOf(text: string, shown: string, mark: DecimalMark | undefined): string[] {
  const [amount, other] = readingsOf(text);
  const plain = String(amount);
  if (other !== undefined || !PLAIN_NUMBER.test(plain) || /^0\d|\p{L}|\d{16}/u.test(text))
    return [];
  const [whole = "", decimals = ""] = plain.split(".");
  const hasDecimals = mark && amountOf(shown, mark) !== undefined;
  const places = (hasDecimals && new RegExp(`\\${mark}(\\d+)`).exec(shown)?.[1]?.length) || 0;
  const inCents =
    places && places >= decimals.length ? whole + decimals.padEnd(places, "0") : plain;
  return [...new Set([inCents, plain, plain.replace(".", ",")])].filter((keys) => keys !== text);
}
