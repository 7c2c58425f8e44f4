// Masks the secrets in a file's text, one stretch at a time.

import { findSecrets, MASK, maskSpans, merged } from "../../protocol/find-secrets.ts";
import { fitsLabel, type Span } from "../../protocol/secret-values.ts";
import { kindOfName } from "../../protocol/secret-words.ts";

// A secret and its label may begin before a stretch, and end after it. A private key is the longest.
const CONTEXT_LENGTH = 16_384;
// A title may stand above a table's header.
const MAX_TITLE_ROWS = 10;
const TABLE_CELL = /(?<=(?:^| )\| )((?:\\\||[^|])*?)(?= \|)/dg;

interface Line {
  text: string;
  start: number;
}

/** The text from `start` to `end`, masked as it would be within the whole. */
export function maskStretch(whole: string, start: number, end: number): string {
  const from = Math.max(0, start - CONTEXT_LENGTH);
  const text = whole.slice(from, end + CONTEXT_LENGTH);
  const spans = withColumns(whole, from, text, secretsIn(text))
    .filter((span) => span.end > start - from && span.start < end - from)
    .map((span) => ({
      ...span,
      start: Math.max(0, from + span.start - start),
      end: from + span.end - start,
    }));
  return maskSpans(whole.slice(start, end), spans, MASK);
}

/** Markdown's marks must not part a label from its value, and a value may also hold stars. */
function secretsIn(text: string): Span[] {
  const plain = text.replace(/(\*{1,3})([^*\n]{1,500})\1/g, (_, marks, words) => {
    const blank = " ".repeat(marks.length);
    return blank + words + blank;
  });
  return plain === text ? findSecrets(text) : [...findSecrets(text), ...findSecrets(plain)];
}

/** In a table, such as a password manager's export, the header has the labels. */
function withColumns(whole: string, from: number, text: string, found: Span[]): Span[] {
  const spans: Span[] = [];
  const ids = new Set<number>();
  const csv = csvColumns(whole);
  let table: Columns | undefined;
  let start = 0;
  for (const row of text.split("\n")) {
    table =
      row.startsWith("| ") || row.startsWith("|---")
        ? (table ?? tableColumns(whole, from + start))
        : undefined;
    const columns = table ?? csv;
    const isBody = columns?.kinds.some(Boolean) && from + start > columns.headerStart;
    const cells = columns && isBody ? [...row.matchAll(columns.cell)] : [];
    for (const [column, { indices }] of cells.length === columns?.names.length
      ? cells.entries()
      : []) {
      const [left = 0, right = 0] = indices?.[1] ?? indices?.[2] ?? [];
      const [kind, value] = [columns?.kinds[column], row.slice(left, right)];
      if (kind === "id" && /^\d+$/.test(value)) ids.add(start + left);
      else if (kind && fitsLabel(kind, value, "assigned"))
        spans.push({ start: start + left, end: start + right, name: columns?.names[column] ?? "" });
    }
    start += row.length + 1;
  }
  return merged([...found.filter((span) => !ids.has(span.start)), ...spans]);
}

interface Columns {
  cell: RegExp;
  headerStart: number;
  names: string[];
  kinds: ReturnType<typeof kindOfName>[];
}

function csvColumns(whole: string): Columns | undefined {
  const candidates = linesFrom(whole, 0).flatMap((line) => {
    const separator = /[,;\t|]/.exec(line.text)?.[0];
    if (!separator || /[{=:]|^\|/.test(line.text)) return [];
    const cell = `(?<=^|[${separator}])(?:"((?:[^"]|"")*)"|([^${separator}]*))`;
    return columnsOf(line, new RegExp(cell, "dg"));
  });
  return headerAmong(candidates);
}

/** Of the Markdown table that has a row at `position`. */
function tableColumns(whole: string, position: number): Columns | undefined {
  const rule = whole.lastIndexOf("\n|---", whole.indexOf("\n", position) >>> 0);
  const lines = linesFrom(whole, rule < 0 ? position : whole.lastIndexOf("\n", rule - 1) + 1);
  const end = lines.findIndex(({ text }) => !text.startsWith("|"));
  return headerAmong(
    lines.slice(0, end < 0 ? undefined : end).map((line) => columnsOf(line, TABLE_CELL)),
  );
}

/** The first row that is not a title, which fills only one cell or few of many. */
function headerAmong(candidates: Columns[]): Columns | undefined {
  const filled = ({ names }: Columns) => names.filter((name) => name.trim()).length;
  const most = Math.max(...candidates.map(filled));
  return candidates.find((columns) => filled(columns) > most / 2);
}

function columnsOf({ text, start }: Line, cell: RegExp): Columns {
  const names = [...text.matchAll(cell)].map(([, quoted, bare]) => quoted ?? bare ?? "");
  const kinds = names.map((name) => kindOfName(name.replaceAll("*", "")));
  return { cell, headerStart: start, names, kinds };
}

function linesFrom(whole: string, position: number): Line[] {
  let start = position;
  const texts = whole.slice(position, position + CONTEXT_LENGTH).split("\n", MAX_TITLE_ROWS);
  return texts.map((text) => {
    start += text.length + 1;
    return { text, start: start - text.length - 1 };
  });
}
