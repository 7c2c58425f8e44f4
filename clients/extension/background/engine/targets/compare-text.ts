// Whether the text that a field shows still says what it was given.

import { normalizeSpace } from "../../../protocol/tree.ts";

export type TextMatch = "as given" | "reformatted" | "lost";

const PLAIN_NUMBER = /^-?\d+(\.\d+)?$/;

export function compareText(given: string, shown: string): TextMatch {
  if (given === shown) return "as given";
  return saysTheSame(normalizeSpace(given), normalizeSpace(shown)) ? "reformatted" : "lost";
}

function saysTheSame(wanted: string, held: string): boolean {
  if (wanted.toLowerCase() === held.toLowerCase()) return true;
  if (!wanted) return isEmptyMask(held);
  return isSameAmount(wanted, held) ?? hasSameCharacters(wanted, held);
}

/** Such as `0.00` or `+1 (___) ___-____`. */
function isEmptyMask(text: string): boolean {
  return !/[\p{L}1-9]/u.test(text.replace(/^\+\d{1,3}(?=\D*__)/, ""));
}

/** Undefined where the two are not amounts. A sign, a point or a leading zero is never noise. */
function isSameAmount(wanted: string, held: string): boolean | undefined {
  const meant = PLAIN_NUMBER.test(wanted) ? [Number(wanted)] : readingsOf(wanted);
  const isCode = /^0\d{2,}$|\p{L}|\d{16}/u.test(wanted);
  if (!meant.length || isCode) return undefined;
  const shown = readingsOf(held);
  if (shown.some((amount) => meant.includes(amount))) return true;
  return shown.length || /^-|[.,]/.test(wanted) ? false : undefined;
}

/** What an amount may mean, with a point or with a comma for decimals. */
function readingsOf(text: string): number[] {
  const whole = text.replace("−", "-").replace(/^([^\p{L}\d]?)(?=[.,]\d)/u, (start) => `${start}0`);
  const [, sign, digits = ""] =
    /^[^\d-]{0,4}(-?)[^\d-]{0,2}(\d[\d.,' ]*)[^\d]{0,4}$/.exec(whole) ?? [];
  const reading = (separator: string, point: string) => {
    const gap = `[${separator}' ]`;
    const shape = new RegExp(
      `^(\\d+|[1-9]\\d{0,2}(${gap}\\d{2,3})*${gap}\\d{3})([${point}]\\d*)?$`,
    );
    if (!shape.test(digits.trim())) return [];
    return [Number(sign + digits.replace(new RegExp(gap, "g"), "").replace(point, "."))];
  };
  return [...reading(",", "."), ...reading(".", ",")];
}

function hasSameCharacters(wanted: string, held: string): boolean {
  const noise = /\p{L}/u.test(wanted) ? /[\s\-_()]/g : /[^\p{L}\p{N}]/gu;
  const [one, other] = [wanted, held].map((text) => text.toLowerCase().replace(noise, ""));
  if (!one || !other) return false;
  if (one === other) return true;
  const mayHaveCountryCode = held.startsWith("+") && !wanted.startsWith("+") && one.length >= 7;
  return mayHaveCountryCode && other.endsWith(one) && other.length - one.length <= 3;
}

export function meansOn(value: string): boolean {
  return /^(true|yes|on|checked|1)$/i.test(value);
}
