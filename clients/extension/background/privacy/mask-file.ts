// Masks the secrets in a file's text, one stretch at a time.

import { findSecrets, MASK, maskSpans, merged } from "../../protocol/find-secrets.ts";
import { fitsLabel, type Span } from "../../protocol/secret-values.ts";
import { isSecretKind, kindOfName } from "../../protocol/secret-words.ts";

// A secret and its label may begin before a stretch, and end after it. A private key is the longest.
const CONTEXT_LENGTH = 16_384;
// A title may stand above a table's header.
const MAX_TITLE_ROWS = 10;
const MAX_RECORD_LINES = 30;
const TABLE_CELL = /(?<=(?:^| )\| )((?:\\\||[^|])*?)(?= \|)/dg;

interface Columns {
  cell: RegExp;
  headerStart: number;
  names: string[];
  kinds: ReturnType<typeof kindOfName>[];
}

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

/** Spaces in place of bold, struck and hidden text's marks, so that positions stay. */
function unmarked(text: string): string {
  const blank = (marks: string) => " ".repeat(marks.length);
  const bare = (_: string, marks: string, words: string) => blank(marks) + words + blank(marks);
  return text
    .replace(/(?<=\s)\[hidden\](?= )/g, blank)
    .replace(/(~~)([^\n]{1,500}?)\1/g, bare)
    .replace(/(\*{1,3})([^*\n]{1,500})\1/g, bare);
}

/** Marks and bars must not part a label from its value. A value may also hold some. */
function secretsIn(text: string): Span[] {
  const plain = unmarked(text.replaceAll(" | ", " \t "));
  return plain === text ? findSecrets(text) : [...findSecrets(text), ...findSecrets(plain)];
}

/** In a table, such as a password manager's export, the header has the labels. */
function withColumns(whole: string, from: number, text: string, found: Span[]): Span[] {
  const spans: Span[] = [];
  const harmless = new Set<string>();
  const csv = csvColumns(whole);
  const lines = text.split("\n");
  let table: Columns | undefined;
  let next = 0;
  for (const [index, line] of lines.entries()) {
    const start = next;
    next += line.length + 1;
    table = /^\|( |---)/.test(line) ? (table ?? tableColumns(whole, from + start)) : undefined;
    const columns = table ?? csv;
    if (!columns?.kinds.some(Boolean) || from + start <= columns.headerStart) continue;
    for (const row of new Set([line, table ? line : recordAt(lines, index)])) {
      const cells = [...row.matchAll(columns.cell)];
      if (cells.length !== columns.names.length) continue;
      // The header's last name is not the label of the whole row below it.
      harmless.add(`${start} ${start + row.length}`);
      for (const [column, { indices }] of cells.entries()) {
        const [left = 0, right = 0] = indices?.[1] ?? indices?.[2] ?? [];
        const [kind, value] = [columns.kinds[column], row.slice(left, right)];
        const span = { start: start + left, end: start + right, name: columns.names[column] ?? "" };
        if (kind === "id" && /^\d+$/.test(value)) harmless.add(`${span.start} ${span.end}`);
        else if (
          kind &&
          [value, unmarked(` ${value}`).trim()].some((at) => fitsLabel(kind, at, "assigned"))
        )
          spans.push(span);
      }
    }
  }
  return merged([...found.filter(({ start, end }) => !harmless.has(`${start} ${end}`)), ...spans]);
}

/** The line, with the following ones if it ends within a quoted cell. */
function recordAt(lines: string[], index: number): string {
  let record = lines[index] ?? "";
  for (let more = 1; more < MAX_RECORD_LINES && record.split('"').length % 2 === 0; more++)
    record += `\n${lines[index + more] ?? ""}`;
  return record;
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
  const namesSecrets = (columns: Columns) =>
    filled(columns) > 1 && columns.kinds.some(isSecretKind);
  return candidates.find((columns) => filled(columns) > most / 2 || namesSecrets(columns));
}

function columnsOf({ text, start }: Line, cell: RegExp): Columns {
  const names = [...text.matchAll(cell)].map(([, quoted, bare]) => quoted ?? bare ?? "");
  const kinds = names.map((name) => kindOfName(unmarked(` ${name}`).replaceAll("*", "").trim()));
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
