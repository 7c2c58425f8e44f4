// A workbook as Markdown: a heading and a table for each sheet.

import type { Cell, CellValue, Sheet } from "hucre";
import { readXlsx } from "hucre/xlsx";
import { format, getFormatDateInfo, getFormatInfo } from "numfmt";
import { tableLines } from "./table.ts";
import { Unreadable } from "./unreadable.ts";

const DAY_MS = 86_400_000;
// As many as Excel shows, which hides the error of binary fractions.
const DIGITS = 15;
const LENIENT = { throws: false };

export async function readWorkbook(bytes: Uint8Array): Promise<string> {
  const { sheets, dateSystem } = await readXlsx(bytes, { readStyles: true }).catch((error) => {
    throw /cells\), over the/.test(error.message)
      ? new Unreadable({ cause: "too many cells" })
      : error;
  });
  const epoch = dateSystem === "1904" ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 31);
  return sheets.map((sheet) => sheetText(sheet, epoch)).join("\n\n");
}

function sheetText(sheet: Sheet, epoch: number): string {
  const heading = `## ${sheet.name}${sheet.hidden || sheet.veryHidden ? " [hidden]" : ""}`;
  const rows = sheet.rows.flatMap((values, row) => {
    const texts = values.map((value, column) => {
      const text = cellText(value, sheet.cells?.get(`${row},${column}`), epoch);
      const isHidden = sheet.rowDefs?.get(row)?.hidden || sheet.columns?.[column]?.hidden;
      return text && isHidden ? `[hidden] ${text}` : text;
    });
    const used = texts.slice(0, texts.findLastIndex(Boolean) + 1);
    return used.length ? [used] : [];
  });
  return `${heading}\n${tableLines(rows).join("\n") || "(This sheet is empty.)"}`;
}

function cellText(value: CellValue, cell: Cell | undefined, epoch: number): string {
  const pattern = cell?.style?.numFmt ?? "General";
  if (value instanceof Date) return dateText(value, pattern, epoch);
  if (typeof value === "number") return numberText(value, pattern);
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  // A program that writes a formula may leave it to Excel to work out.
  return value ?? (cell?.formula ? `=${cell.formula}` : "");
}

/** In ISO form, since 03/04/26 can be read in three ways. */
function dateText(date: Date, pattern: string, epoch: number): string {
  const ms = Math.round(date.getTime() / 1000) * 1000;
  const { year, month, day, hours, minutes, seconds } = getFormatDateInfo(pattern);
  const showsTime = hours || minutes || seconds;
  const [calendar = "", clock = ""] = new Date(ms).toISOString().split(/[T.]/);
  if (/\[(h+|m+|s+)\]/i.test(pattern)) {
    // Excel counts a 29 February 1900, which there never was.
    const leapDay = epoch < Date.UTC(1900, 0) && ms >= Date.UTC(1900, 2) ? 1 : 0;
    return format("[h]:mm:ss", (ms - epoch) / DAY_MS + leapDay);
  }
  if (showsTime && !year && !month && !day && ms - epoch < DAY_MS) return clock;
  return showsTime || clock !== "00:00:00" ? `${calendar} ${clock}` : calendar;
}

/** Not rounded or grouped, but with what its format says that it is. */
function numberText(value: number, pattern: string): string {
  const plain = (number: number) =>
    String(Number.isInteger(number) ? number : Number(number.toPrecision(DIGITS)));
  if (pattern === "General") return plain(value);
  if (getFormatInfo(pattern).isPercent) return `${plain(value * 100)}%`;
  const shown = format(pattern, value, LENIENT);
  // A postcode or an article's number.
  if (Number.isInteger(value) && /^0\d/.test(shown)) return shown;
  const currency = /[A-Z]{0,2}\p{Sc}|\b[A-Z]{3}\b/u.exec(shown)?.[0];
  return currency ? `${plain(value)} ${currency}` : plain(value);
}
