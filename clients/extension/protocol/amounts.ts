// Reads an amount as a field shows it: with a currency, groups of digits, and a point or a comma
// before its decimals.

export type DecimalMark = "." | ",";

export const DECIMAL_MARKS: DecimalMark[] = [".", ","];
export const PLAIN_NUMBER = /^-?\d+(\.\d+)?$/;

const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0xff10];
const SIGNS: Record<string, string> = { "−": "-", "’": "'", "٫": ".", "٬": "'" };

/** Arabic, Indic, Thai and full-width digits become 0 to 9. */
export function withAsciiDigits(text: string): string {
  return text.replace(/[\p{Nd}−’٫٬]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const zero = ZEROS.find((start) => code >= start && code <= start + 9);
    return zero ? String(code - zero) : (SIGNS[character] ?? character);
  });
}

/** The amount, if the text is one that has this mark before any decimals. */
export function amountOf(text: string, mark: DecimalMark): number | undefined {
  const whole = withAsciiDigits(text)
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^([^\p{L}\d]?)(?=[.,]\d)/u, (start) => `${start}0`);
  const [, before = "", digits = "", after = ""] =
    /^(\D{0,6}?)(\d[\d.,' ]*)(\D{0,6})$/.exec(whole) ?? [];
  const gap = `[${otherMark(mark)}' ]`;
  const shape = `^(\\d+|[1-9]\\d{0,2}(${gap}\\d{2,3})*${gap}\\d{3})([${mark}]\\d*)?$`;
  if (!new RegExp(shape).test(digits.trim())) return undefined;
  // Accountants bracket a negative amount. A phone mask does the same to an area code.
  const isBracketed = before.includes("(") && after.includes(")") && !/^\(\d{3}\)/.test(whole);
  const isNegative =
    before.includes("-") || isBracketed || (after === "-" && /[.,]\d+$/.test(digits));
  const size = Number(digits.replace(new RegExp(gap, "g"), "").replace(mark, "."));
  return isNegative ? -size : size;
}

/** What the text may mean. Only one like `2,125` has two meanings, and `mark` settles that. */
export function readingsOf(text: string, mark?: DecimalMark): number[] {
  const readings = [...new Set(DECIMAL_MARKS.flatMap((each) => amountOf(text, each) ?? []))];
  return mark && readings.length > 1 ? [amountOf(text, mark) as number] : readings;
}

/** The mark before the decimals of an amount that can be read in one way only. */
export function decimalMarkIn(text: string): DecimalMark | undefined {
  const [only, other] = DECIMAL_MARKS.filter((mark) => amountOf(text, mark) !== undefined);
  return other ? undefined : only;
}

export function otherMark(mark: DecimalMark): DecimalMark {
  return mark === "." ? "," : ".";
}
