// A cell's value in one plain form, with what its number format says that it is.

import { format, getFormatInfo, tokenize } from "numfmt";

type Token = ReturnType<typeof tokenize>[number];

const DAY_MS = 86_400_000;
// A time with more days than this is a moment whose date the format leaves out.
const MAX_DURATION_DAYS = 10_000;
// As many as Excel shows, which hides the error of binary fractions.
const DIGITS = 15;
const LENIENT = { throws: false };
const PLACEHOLDERS = new Set(["ZERO", "HASH", "QMARK", "DIGIT", "GENERAL", "TEXT"]);
const LITERALS = new Set(["STRING", "ESCAPED", "CHAR", "CURRENCY", "SPACE", "MINUS", "SLASH"]);
const CURRENCY = /[A-Z]{0,2}\p{Sc}|\b[A-Z]{3}\b/u;

/** A format such as `;;;` shows nothing. */
export function isBlanked(value: number | string, pattern: string): boolean {
  return pattern !== "General" && !format(pattern, value, LENIENT).trim();
}

/** In ISO form, since 03/04/26 can be read in three ways. */
export function dateText(date: Date, pattern: string, epoch: number): string {
  const ms = Math.round(date.getTime() / 1000) * 1000;
  const [calendar = "", clock = ""] = new Date(ms).toISOString().split(/[T.]/);
  // Excel counts a 29 February 1900, which there never was.
  const leapDay = epoch < Date.UTC(1900, 0) && ms >= Date.UTC(1900, 2) ? 1 : 0;
  const days = (date.getTime() - epoch) / DAY_MS + leapDay;
  const codes = tokensOf(pattern).filter(({ type }) => type === "DATETIME" || type === "DURATION");
  const has = (code: RegExp) => codes.some(({ raw }) => code.test(raw));
  // Beside hours or seconds, "mm" is minutes and not a month.
  const showsTime = has(/[hs]/i);
  const isTimeOnly = showsTime && !has(/[dy]|mmm/i);
  if (has(/^\[/) || (isTimeOnly && days < MAX_DURATION_DAYS)) {
    const fraction = /s\]?(\.0{1,3})/i.exec(pattern)?.[1] ?? "";
    return format(`[hh]:mm:ss${fraction}`, days);
  }
  return showsTime || clock !== "00:00:00" ? `${calendar} ${clock}` : calendar;
}

/** Not rounded or grouped. */
export function numberText(value: number, pattern: string): string {
  const section = pattern === "General" ? [] : sectionFor(value, pattern);
  if (!section.length) return plain(value);
  const shown = format(pattern, value, LENIENT).trim();
  const first = section.findIndex(({ type }) => PLACEHOLDERS.has(type));
  const last = section.findLastIndex(({ type }) => PLACEHOLDERS.has(type));
  // Words in the number's place, as with "Yes";;"No".
  if (first < 0) return /\p{L}/u.test(shown) ? `${shown} (${plain(value)})` : plain(value);
  const { isPercent, scale } = getFormatInfo(section.map(({ raw }) => raw).join(""));
  // A postcode, an article's number or a telephone number.
  const isCode = /^\D*0\d|\d-\d/.test(shown);
  if (isCode && Number.isInteger(value) && scale === 1) return shown;
  // The "k" of thousands is not true of the whole number.
  if (!isPercent && scale !== 1) return `${plain(value)} ${CURRENCY.exec(shown)?.[0] ?? ""}`.trim();
  const [before, after] = [labelOf(section.slice(0, first)), labelOf(section.slice(last + 1))];
  const number = isPercent ? `${plain(value * 100)}%` : plain(value);
  const isCurrency = (label: string) => CURRENCY.exec(label)?.[0] === label.trim();
  const unit = isCurrency(after) ? ` ${after.trim()}` : after;
  return (isCurrency(before) ? `${number} ${before.trim()}${unit}` : before + number + unit).trim();
}

function plain(number: number): string {
  return String(Number.isInteger(number) ? number : Number(number.toPrecision(DIGITS)));
}

/** The text on one side of the digits. The number has its own sign. */
function labelOf(tokens: Token[]): string {
  const texts = tokens.map(({ type, value }) => {
    if (type === "LOCALE") return String(value).split("-")[0];
    return LITERALS.has(type) ? value : "";
  });
  const label = texts.join("").replace(/^[-−+(]+(?!.*\))|(?<!\(.*)\)$|(?<=\p{Sc}\s*)-$/gu, "");
  return /[^\s\-−+()]/.test(label) ? label : "";
}

/** A format has sections for signs or conditions. With their numbers as texts, it names the one. */
function sectionFor(value: number, pattern: string): Token[] {
  const sections: Token[][] = [[]];
  for (const token of tokensOf(pattern)) {
    if (token.type === "BREAK") sections.push([]);
    else sections.at(-1)?.push(token);
  }
  const numbered = sections.map((tokens, index) => {
    const condition = tokens.find(({ type }) => type === "CONDITION")?.raw ?? "";
    return tokens.some(({ type }) => type === "TEXT") ? "@" : `${condition}"§${index}"`;
  });
  const index = /§(\d)/.exec(format(numbered.join(";"), value, LENIENT))?.[1];
  return sections[Number(index)] ?? [];
}

/** A pattern that cannot be parsed says nothing about the value. */
function tokensOf(pattern: string): Token[] {
  try {
    getFormatInfo(pattern);
    return tokenize(pattern);
  } catch {
    return [];
  }
}
