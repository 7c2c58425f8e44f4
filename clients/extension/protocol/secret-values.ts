// Whether a value could be the secret that its label names. "Password: required" and
// `password = input()` hold none.

import { namesSecret, type WordKind } from "./secret-words.ts";

/** A secret's place in a text. */
export interface Span {
  start: number;
  end: number;
  /** Its label, or else what its shape says that it is. */
  name: string;
}

/**
 * How closely a label is tied to a value.
 * - `assigned`: in quotes after it, or as in `NAME=value`.
 * - `alone`: the value is all that follows the label's colon.
 * - `direct`: the value comes next, in the line or below it.
 * - `near`: other words are between them.
 */
export type Proximity = "assigned" | "alone" | "direct" | "near";

export const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
export const HASH = /^([\da-f]{32}|[\da-f]{40}|[\da-f]{64})$/i;

const DATE_OR_TIME = /^(\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{2,4}$|\d\d?:\d\d)/;
const ADDRESS =
  /^(\w{1,20}:\/\/|[.~]{0,2}\/[\w.-]+\/|[\w.+-]+@[\w-]+\.[a-z.]{2,}$|0x[\da-f]{40}$)/i;
// A variable, a call, a blank to fill in, or the page's own mask.
const PLACEHOLDER =
  /^(\$\{|\$[A-Za-z_]+$|\{\{|%\(|%\w+%$|<|\[)|^[a-z_$][\w$]*(\.[a-z_$][\w$]*)*[([]|^[a-z_$]+(\.[a-z_$]+)+$|\*{3}|x{4}|\.{3}|[…•]/i;
const KEYWORD =
  /^(true|false|null|none|undefined|string|text|varchar|required|optional|hidden|enabled|disabled|empty|unchanged|never|invalid|incorrect|missing|expired|weak|strong|await|value)$/i;
const GROUPS = /^[A-Z\d]{4,6}([ -][A-Z\d]{4,6}){2,15}$/;
// A version, a range or a fraction.
const FIGURES = /^v?\d+(\.\d+)+$|^\d\d?[-/+]\d{0,3}$/;
const CAPITALISED_WORDS = /^[A-Z][a-z]{2,7}( [A-Z][a-z]{2,7}){5,}$/;
const LOWER_CASE_WORDS = /^[\p{Ll}\p{sc=Hiragana}]+(\s+[\p{Ll}\p{sc=Hiragana}]+){3,}$/u;

/** Made by a machine: letters and digits that take turns, or many changes of case. */
export function looksRandom(value: string, shortest = 16): boolean {
  if (value.length < shortest || !/^[\w.~+/=%|:\\-]+$/.test(value) || ADDRESS.test(value))
    return false;
  const turns = value.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0;
  const humps = value.match(/[a-z][A-Z]/g)?.length ?? 0;
  return (turns > 2 || humps > value.length / 5) && !DATE_OR_TIME.test(value);
}

export function fitsLabel(kind: WordKind, value: string, proximity: Proximity): boolean {
  if (kind === "id" || kind === "ordinary") return false;
  if (kind === "phrase")
    return proximity !== "near" && (LOWER_CASE_WORDS.test(value) || CAPITALISED_WORDS.test(value));
  if (kind === "card") return proximity !== "near" && /^\d([ -]?\d){11,18}$/.test(value);
  if (kind !== "loose" && proximity !== "near" && GROUPS.test(value)) return true;
  if (kind === "code") return isCode(value, proximity);
  if (looksRandom(value) && !PLACEHOLDER.test(value))
    return proximity !== "near" || kind === "key" || !(UUID.test(value) || HASH.test(value));
  if (kind === "loose" || proximity === "near" || value.length < (kind === "key" ? 8 : 4))
    return false;
  if ([PLACEHOLDER, KEYWORD, DATE_OR_TIME, FIGURES, ADDRESS].some((pattern) => pattern.test(value)))
    return false;
  if (proximity === "direct" && /^[a-z_]+\d$/i.test(value) && namesSecret(value.slice(0, -1)))
    return false;
  if (/\d/.test(value)) return proximity === "assigned" || /^(\S+|[\d ]+)$/.test(value);
  // As in `password=new_password`, `YOUR_API_KEY`, or a translation of the label.
  if (namesSecret(value)) return false;
  if (proximity === "assigned") return true;
  if (/\s/.test(value)) return false;
  const hasSigns = /[!#$%&*+@^~]|[a-z]-[a-z]+-[a-z]/.test(value);
  if (hasSigns || proximity !== "alone") return hasSigns;
  return (kind === "password" ? /^[a-z][a-zA-Z-]{5,}$|^[A-Z][a-zA-Z]{7,}$/ : /^[a-z]{20,}$/i).test(
    value,
  );
}

function isCode(value: string, proximity: Proximity): boolean {
  if (DATE_OR_TIME.test(value)) return false;
  if (proximity === "near")
    return (
      /^(\d{5,8}|\d{3}[ -]\d{3}|\d{4} \d{4}|[a-z\d]{4,6}-[a-z\d]{4,6})$/i.test(value) &&
      /\d\D*\d/.test(value)
    );
  if (/^\d+([ -]\d+)*$/.test(value)) return /\d{3}/.test(value) || /^(\d ){3}/.test(value);
  return /^[a-z\d-]{6,40}$/i.test(value) && /\d/.test(value) && !/^\d+-[a-z]+$/.test(value);
}

/** Of a form's hidden values. Others, such as `Special:Search` or `2`, only say which page is wanted. */
export const MAY_BE_A_TOKEN = /^(?=\S{8,}$)(?=.*\d)(?=.*[a-z])|^\S{32,}$/i;
