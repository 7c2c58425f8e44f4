// Writes an ISO date in the format that a text field declares. The words and letters for year, month
// and day come from `Intl`, so `TT.MM.JJJJ` and `дд.мм.гггг` are read as `DD.MM.YYYY` is.

import type { FormatHints } from "../../../content/fields/format-hints.ts";
import { LANGUAGES } from "../../../protocol/same-value.ts";

type Unit = "year" | "month" | "day";
type DateValues = Partial<Record<Unit, string>>;

/** A date, or a month. */
export const ISO_DATE = /^(\d{4})-(0[1-9]|1[0-2])(?:-(0[1-9]|[12]\d|3[01]))?$/;

const UNITS: Unit[] = ["year", "month", "day"];
const ORDERS: Unit[][] = [
  ["year", "month", "day"],
  ["day", "month", "year"],
  ["month", "day", "year"],
  ["year", "month"],
  ["month", "year"],
];
const WORD = "[\\p{L}\\p{M}]+";
const GAP = "(?: ?[./-] ?| )";
// A lookahead lets the matches overlap, since the format may follow any word.
const THREE_WORDS = new RegExp(`(?<!${WORD})(?=(${WORD})(${GAP})(${WORD})(${GAP})(${WORD}))`, "gu");
const TWO_WORDS = new RegExp(`(?<!${WORD}[./-]?)(${WORD})([./-])(${WORD})(?![./-]?${WORD})`, "gu");
const SLOTS = /^[_#09*]{2}([./-])[_#09*]{2}\1[_#09*]{2,4}(?![\d_])/;
// Its day can be no month.
const SAMPLE = { year: "2019", month: "12", day: "31" };

/** To try against a field's `pattern`. */
export const DATE_SAMPLES = waysToWrite(SAMPLE, ORDERS);

/** The date as the field takes it. Undefined if the field has a format, but does not tell its order. */
export function dateFor(iso: string, { texts, allowed }: FormatHints): string | undefined {
  const [, year, month, day] = ISO_DATE.exec(iso) ?? [];
  const date = { year, month, day };
  const orders = ORDERS.filter((order) => order.includes("day") === !!day);
  for (const text of texts) {
    const written = byCjkUnits(text, date) ?? byWords(text, date, orders);
    if (written) return written;
  }
  const byPattern = allowedBy(allowed, date, orders);
  const digits = new Set(allowed.map((sample) => sample.replace(/\D/g, "")));
  if (byPattern.length && digits.size === 1) return byPattern[0];
  const example = texts.map((text) => byExample(text, date)).find(Boolean);
  if (example || !day) return example ?? iso;
  if (byPattern.includes(iso)) return iso;
  return byPattern.length || texts.some((text) => SLOTS.test(text)) ? undefined : iso;
}

/** Such as `YYYY年MM月DD日`, where the units stand behind the numbers. */
function byCjkUnits(text: string, { year, month, day }: DateValues): string | undefined {
  const found = /[a-z_\d]+([年년] ?)[a-z_\d]+([月월] ?)(?:[a-z_\d]+([日일]))?/i.exec(text);
  if (!found || !found[3] !== !day) return undefined;
  return `${year}${found[1]}${month}${found[2]}${day ? day + found[3] : ""}`;
}

function byWords(text: string, date: DateValues, orders: Unit[][]): string | undefined {
  const parted = date.day ? THREE_WORDS : TWO_WORDS;
  const candidates = [
    ...[...text.matchAll(parted)].map((found) => found.slice(1)),
    // Such as `DDMMYYYY`.
    ...(text.match(/\p{L}{6,8}/gu) ?? []).map((word) =>
      (word.match(/(.)\1+|./g) ?? []).flatMap((run, index) => (index ? ["", run] : run)),
    ),
  ];
  for (const pieces of candidates) {
    const words = pieces.filter((_, index) => index % 2 === 0);
    const hasGaps = pieces.some((piece, index) => index % 2 && piece.trim());
    // Without separators, any three words of a sentence could be initials.
    if (!hasGaps && !words.every((word) => /^(.)\1+$/u.test(word))) continue;
    const [order, other] = orders.filter((each) => isNamedBy(each, words));
    if (!order || other) continue;
    const fill = (word: string, index: number) => partFor(order[index] as Unit, word, date);
    return pieces.map((piece, index) => (index % 2 ? piece : fill(piece, index / 2))).join("");
  }
  return undefined;
}

function partFor(unit: Unit, word: string, date: DateValues): string {
  const value = date[unit] ?? "";
  if (unit === "year") return /^(.)\1$/u.test(word) ? value.slice(2) : value;
  if (unit === "day" || !/^m{3}$/i.test(word)) return value;
  return new Date(2000, Number(value) - 1).toLocaleString("en", { month: "short" });
}

/** Whether these are the words for the units in one language, or runs of their first letters. */
function isNamedBy(order: Unit[], words: string[]): boolean {
  const stands = (word: string, unit: Unit, name: string) => {
    if (word === name || (unit === "year" && word === "연도".normalize("NFD"))) return true;
    const longest = unit === "year" ? 4 : word[0] === "m" ? 3 : 2;
    return word.length <= longest && [...word].every((letter) => letter === name[0]);
  };
  return (
    order.length === words.length &&
    unitNames().some((names) =>
      order.every((unit, index) => stands(folded(words[index] ?? ""), unit, names[unit] ?? "")),
    )
  );
}

let names: DateValues[] | undefined;

function unitNames(): DateValues[] {
  names ??= LANGUAGES.map((language) => {
    const fields = new Intl.DisplayNames(language, { type: "dateTimeField" });
    const entries = UNITS.map((unit) => [unit, folded(fields.of(unit) ?? "").replace(/^ال/, "")]);
    return Object.fromEntries(entries);
  });
  return names;
}

function folded(word: string): string {
  return word.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
}

/** The date in each way that the field's `pattern` allows for the sample. */
function allowedBy(samples: string[], date: DateValues, orders: Unit[][]): string[] {
  const written = waysToWrite(date, orders);
  return waysToWrite(SAMPLE, orders).flatMap((sample, index) =>
    samples.includes(sample) ? (written[index] as string) : [],
  );
}

function waysToWrite(date: DateValues, orders: Unit[][]): string[] {
  return orders.flatMap((order) =>
    ["-", "/", ".", ""].map((gap) => order.map((unit) => date[unit]).join(gap)),
  );
}

/** A date that the field shows or suggests, such as `31/12/2020`, whose day can be no month. */
function byExample(text: string, { year, month, day }: DateValues): string | undefined {
  const [, first, gap = "", second] = /\b(\d\d?)([./-])(\d\d?)\2\d{4}\b/.exec(text) ?? [];
  if (!day || Number(first) > 12 === Number(second) > 12) return undefined;
  return (Number(first) > 12 ? [day, month, year] : [month, day, year]).join(gap);
}
