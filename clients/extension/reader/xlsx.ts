// A workbook as Markdown: a heading and a table for each sheet.

import type { Cell, CellValue, Sheet } from "hucre";
import { readXlsx } from "hucre/xlsx";
import { tableLines } from "./table.ts";
import { Unreadable } from "./unreadable.ts";
import { dateText, isBlanked, numberText } from "./xlsx-formats.ts";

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
      const cell = sheet.cells?.get(`${row},${column}`);
      const pattern = cell?.style?.numFmt ?? "General";
      const text = cellText(value, cell, pattern, epoch);
      if (!text.trim()) return text;
      const isHidden =
        sheet.rowDefs?.get(row)?.hidden ||
        sheet.columns?.[column]?.hidden ||
        ((typeof value === "number" || typeof value === "string") && isBlanked(value, pattern));
      const marked = cell?.style?.font?.strikethrough ? `~~${text.trim()}~~` : text;
      return isHidden ? `[hidden] ${marked}` : marked;
    });
    const used = texts.slice(0, texts.findLastIndex(Boolean) + 1);
    return used.length ? [used] : [];
  });
  return `${heading}\n${tableLines(rows).join("\n") || "(This sheet is empty.)"}`;
}

function cellText(
  value: CellValue,
  cell: Cell | undefined,
  pattern: string,
  epoch: number,
): string {
  if (value instanceof Date) return dateText(value, pattern, epoch);
  if (typeof value === "number") return numberText(value, pattern);
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  // A program that writes a formula may leave it to Excel to work out.
  return value ?? (cell?.formula ? `=${cell.formula}` : "");
}
