// Masks the secrets in a file that is read as lines.

import { findSecrets, MASK, maskSpans, merged } from "../../protocol/find-secrets.ts";
import { fitsLabel, type Span } from "../../protocol/secret-values.ts";
import { kindOfName } from "../../protocol/secret-words.ts";

export function maskLines(lines: string[]): string[] {
  const text = lines.join("\n");
  const spans = withColumns(lines, findSecrets(text));
  return spans.length ? maskSpans(text, spans, MASK).split("\n") : lines;
}

/** In comma-separated values, such as a password manager's export, the first line has the labels. */
function withColumns([header = "", ...rows]: string[], found: Span[]): Span[] {
  const separator = /[,;\t]/.exec(header)?.[0];
  if (!separator || /[{=:]/.test(header)) return found;
  const cell = new RegExp(`(?<=^|${separator})(?:"((?:[^"]|"")*)"|([^${separator}]*))`, "dg");
  const names = [...header.matchAll(cell)].map(([, quoted, bare]) => quoted ?? bare ?? "");
  const kinds = names.map(kindOfName);
  if (!kinds.some(Boolean)) return found;
  const spans: Span[] = [];
  const ids = new Set<number>();
  let offset = header.length + 1;
  for (const row of rows) {
    const cells = [...row.matchAll(cell)];
    for (const [column, { indices }] of cells.length === names.length ? cells.entries() : []) {
      const [start = 0, end = 0] = indices?.[1] ?? indices?.[2] ?? [];
      const [kind, value] = [kinds[column], row.slice(start, end)];
      if (kind === "id" && /^\d+$/.test(value)) ids.add(offset + start);
      else if (kind && fitsLabel(kind, value, "assigned"))
        spans.push({ start: offset + start, end: offset + end, name: names[column] ?? "" });
    }
    offset += row.length + 1;
  }
  return merged([...found.filter(({ start }) => !ids.has(start)), ...spans]);
}
