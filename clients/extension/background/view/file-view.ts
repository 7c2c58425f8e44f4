// A file's text as the lines of a view. A file may have 50 MiB, so it is masked and searched in
// stretches, and the worker answers other requests in between.

import { sleep } from "../lib/time.ts";
import { maskFlowSecrets } from "../privacy/flow-secret-mask.ts";
import { maskStretch } from "../privacy/mask-file.ts";
import { NO_REGEX_MATCH } from "./pattern.ts";
import { blockScorerFor, NO_MATCH, type Search } from "./query.ts";

export interface FileText {
  /** Not yet masked. */
  text: string;
  /** What is missing or doubtful in it. Every view of the file begins with these. */
  notes: string[];
  /** Unless it is UTF-8. */
  charset?: string;
  charsetNote?: string;
}

interface Found {
  line: string;
  score: number;
  /** The heading and the header of its table, if it is a row. */
  context: string;
}

const STRETCH_LENGTH = 250_000;
const MAX_PAGED_LENGTH = 5_000_000;
const MAX_MATCHES = 2000;
// A longer line, such as minified JSON, is searched and shown in overlapping pieces.
const PIECE_LENGTH = 2000;
const OVERLAP = 300;

export async function linesOfFile({ text: whole, notes }: FileText): Promise<string[]> {
  const text = whole.trimEnd();
  let [masked, reached] = ["", 0];
  for await (const [start, end] of stretchesOf(text)) {
    if (start >= MAX_PAGED_LENGTH) break;
    masked += maskStretch(text, start, end);
    reached = end;
  }
  const lines = (masked.trimEnd() || "(The file is empty.)").split("\n");
  if (reached === text.length) return [...notes, ...lines];
  const share = Math.floor((100 * reached) / text.length);
  const cut = `(The cursor reaches the first ${share}% of this file. query searches all of it, and GET /files/{id} gives it.)`;
  return [...notes, cut, ...lines, cut];
}

export async function searchFile(
  { text, notes }: FileText,
  { query, pattern }: Search,
): Promise<string[]> {
  const score = query ? blockScorerFor(query) : () => 1;
  const contextOf = contextTracker();
  let best: Found[] = [];
  for await (const [start, end] of stretchesOf(text)) {
    const from = start && text[start - 1] !== "\n" ? start - OVERLAP : start;
    const lines = text.slice(from, end).split("\n");
    const isGood = (piece: string) => score(piece) > (best[MAX_MATCHES]?.score ?? 0);
    // Masking takes longest, so a stretch is masked only if it has a good match or a table's header.
    const matters = (line: string) => /^(#+ |\|---)/.test(line) || piecesOf(line).some(isGood);
    // A pattern never meets the unmasked text: the time that it took there would tell of a secret.
    if (!pattern && !lines.some(matters)) continue;
    // What is masked must not be found, or a secret could be guessed.
    for (const whole of maskFlowSecrets(maskStretch(text, from, end)).split("\n")) {
      const context = contextOf(whole);
      for (const line of piecesOf(whole)) {
        const found = { line, score: score(line), context };
        if (found.score && (!pattern || (await pattern.indexIn(line)) >= 0)) best.push(found);
      }
    }
    best = best.sort((one, other) => other.score - one.score).slice(0, MAX_MATCHES + 1);
    // Without a query, no later match is better.
    if (!query && best.length > MAX_MATCHES) break;
  }
  const entries = best
    .slice(0, MAX_MATCHES)
    .flatMap(({ line, context }, index) =>
      context && context !== best[index - 1]?.context ? [context, line] : [line],
    );
  if (best.length > MAX_MATCHES)
    entries.unshift(`(More lines match than these best ${MAX_MATCHES}.)`);
  return [...notes, ...(best.length ? entries : [`${query ? NO_MATCH : NO_REGEX_MATCH}.`])];
}

/** Takes each line in order. A row means little without the names of its sheet and its columns. */
function contextTracker(): (line: string) => string {
  let [heading, previous, context] = ["", "", ""];
  return (line) => {
    if (/^#+ /.test(line)) heading = `${line}\n`;
    if (line.startsWith("|---")) context = heading + previous;
    else if (!line.startsWith("|") && line) context = "";
    previous = line;
    return line.startsWith("| ") ? context : "";
  };
}

function piecesOf(line: string): string[] {
  if (line.length <= PIECE_LENGTH) return [line];
  const step = PIECE_LENGTH - OVERLAP;
  return Array.from({ length: Math.ceil((line.length - OVERLAP) / step) }, (_, index) => {
    const [start, end] = [index * step, index * step + PIECE_LENGTH];
    return `${start ? "…" : ""}${line.slice(start, end).toWellFormed()}${end < line.length ? "…" : ""}`;
  });
}

/** Each ends with a line, if it has one. */
async function* stretchesOf(text: string): AsyncGenerator<[number, number]> {
  for (let start = 0; start < text.length; ) {
    if (start) await sleep(0);
    const rest = text.slice(start, start + STRETCH_LENGTH);
    const isLast = start + rest.length === text.length;
    const end = start + ((!isLast && rest.lastIndexOf("\n") + 1) || rest.length);
    yield [start, end];
    start = end;
  }
}
