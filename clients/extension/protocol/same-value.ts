// Whether two texts say the same, as a value does before and after an input mask has formatted it.

import { type DecimalMark, PLAIN_NUMBER, readingsOf, withAsciiDigits } from "./amounts.ts";
import { normalizeSpace } from "./tree.ts";

/** The languages whose words for months and for the parts of a date are looked up in `Intl`. */
export const LANGUAGES =
  "en de fr es pt it nl sv da nb fi et lv lt pl cs sk sl hr hu ro bg sr ru uk el tr id ms vi th hi ar fa he ja ko zh".split(
    " ",
  );

const DATE_OR_TIME =
  /^(\d{4}([./-])\d\d?\2\d\d?|\d\d?([./-])\d\d?\3(\d\d|\d{4})|\d{4}[/-][01]\d|\d\d?\/(\d\d|\d{4}))([T ]\d\d?(:\d\d){1,2})?$|^\d\d?(:\d\d){1,2}$/;

/** `mark` is what the field puts before decimals, where that is known. */
export function saysTheSame(given: string, shown: string, mark?: DecimalMark): boolean {
  const wanted = withAsciiDigits(normalizeSpace(given));
  const held = withAsciiDigits(normalizeSpace(shown));
  if (wanted.toLowerCase() === held.toLowerCase()) return true;
  if (!wanted) return isEmptyMask(held);
  if (DATE_OR_TIME.test(wanted)) return isSameDate(wanted, held);
  return isSameAmount(wanted, held, mark) ?? hasSameCharacters(wanted, held);
}

/** Such as `0.00`, `+1 (___) ___-____` or `dd/mm/yyyy`. */
export function isEmptyMask(text: string): boolean {
  if (/^(\p{L})\1+([./-](\p{L})\3+){2}$/u.test(text)) return true;
  return !/[\p{L}1-9]/u.test(text.replace(/^\+\d{1,3}(?=\D*__)/, ""));
}

/** A mask that moves a digit from the month to the day keeps every character, and not the date. */
function isSameDate(wanted: string, held: string): boolean {
  const [given, shown] = [wanted.match(/\d+/g) ?? [], held.match(/\d+/g) ?? []];
  const [one, other] = [given.map(Number), shown.map(Number)];
  if (/\d_|_\d/.test(held)) return false;
  // The hour is the first number of the time.
  const at = other.length - held.split(":").length;
  const period = /\d ?([ap])\.?m\b/i.exec(held)?.[1]?.toLowerCase();
  if (period) other[at] = ((other[at] ?? 0) % 12) + (period === "p" ? 12 : 0);
  if (shown.length === 1)
    return given.every((part) => part.length > 1) && shown[0] === given.join("");
  if (one.join() === other.join()) return true;
  // A date picker shows an ISO date in its own way. That counts where it can be no other day.
  if (!/^\d{4}-\d\d-\d\d$/.test(wanted)) return false;
  const [year = 0, month = 0, day = 0] = one;
  const has = (...parts: number[]) => parts.sort().join() === other.toSorted().join();
  if (has(year, month, day)) return day > 12 || day === month;
  return has(year, day) && namesMonth(held, month);
}

function namesMonth(text: string, month: number): boolean {
  const words = new Set(text.toLowerCase().match(/[\p{L}\p{M}]+/gu));
  const monthsIn = (locale: string) =>
    (["short", "long"] as const).flatMap((length) => {
      const format = new Intl.DateTimeFormat(locale, { day: "numeric", month: length });
      const parts = format.formatToParts(new Date(2000, month - 1, 15));
      return parts.find(({ type }) => type === "month")?.value.replace(".", "") ?? [];
    });
  return LANGUAGES.flatMap(monthsIn).some((name) => words.has(name.toLowerCase()));
}

/** Undefined where the two are not amounts. A sign, a point or a leading zero is never noise. */
function isSameAmount(wanted: string, held: string, mark?: DecimalMark): boolean | undefined {
  const meant = PLAIN_NUMBER.test(wanted) ? [Number(wanted)] : readingsOf(wanted, mark ?? ".");
  const isCode = /^0\d{2,}$|\p{L}|\d{16}/u.test(wanted);
  if (!meant.length || isCode) return undefined;
  // A separator that the page has added to a whole number parts its thousands.
  const shown = readingsOf(held, mark ?? (/^-?\d+$/.test(wanted) ? undefined : "."));
  if (shown.some((amount) => meant.includes(amount))) return true;
  return shown.length || /^-|[.,]/.test(wanted) ? false : undefined;
}

function hasSameCharacters(wanted: string, held: string): boolean {
  // In an address, every sign counts.
  if (/@|:\/\//.test(wanted)) return false;
  const noise = /\p{L}/u.test(wanted) ? /[\s\-_()]/g : /[^\p{L}\p{N}]/gu;
  const [one, other] = [wanted, held].map((text) => text.toLowerCase().replace(noise, ""));
  if (!one || !other) return false;
  if (one === other) return true;
  const mayHaveCountryCode = held.startsWith("+") && !wanted.startsWith("+") && one.length >= 7;
  return mayHaveCountryCode && other.endsWith(one) && other.length - one.length <= 3;
}
