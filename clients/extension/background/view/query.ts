// Finds controls and passages anywhere on the page, best first.

import { HIDDEN } from "../../protocol/hidden-text.ts";
import { clip } from "../privacy/clip.ts";
import { maskFlowSecrets } from "../privacy/flow-secret-mask.ts";
import { type Line, markDuplicateNames } from "./lines.ts";
import { hasRole, Match, matcherFor } from "./match.ts";
import { closest, isField, proseOf, type TreeNode } from "./nodes.ts";
import { contentOf, MAX_BUTTONS } from "./outline/content.ts";
import type { View } from "./paging.ts";
import { NO_REGEX_MATCH, type Pattern } from "./pattern.ts";
import { hasUnloadedRows } from "./table.ts";

export const NO_MATCH = "Nothing matches. Try fewer or other words";
const SNIPPET_LENGTH = 240;
const MAX_LEAD_LENGTH = 1000;
const WEAKER_MATCHES_SHOWN = 4;
const MAX_PARTS = 12;
const MAX_MATCHES_OF_PART = 4;
const MAX_OF_ROLE = 25;
const MAX_CONTROLS_PER_MATCH = 6;
// Scores between the `Match` levels: all words found, though not as one phrase, or only most.
const ALL_WORDS_SCORE = 1.5;
const SOME_WORDS_SCORE = 0.5;

/** What an `observe` looks for. With neither, it wants everything. */
export interface Search {
  query?: string;
  pattern?: Pattern;
}

interface Finder {
  score(line: Line): number;
  /** The part of a passage that shows the match. */
  snippet(body: string): string;
  noMatch: string;
}

export function withRole(lines: Line[], role: string): Line[] {
  const wanted = role.toLowerCase();
  if (wanted === "heading") return lines.filter((line) => line.level);
  return lines.filter(({ kind, node }) =>
    kind === "text" ? wanted === "text" || node.role === wanted : hasRole(node.role, wanted),
  );
}

/** Commas part several things to find, unless one line has all the words. */
export function search(lines: Line[], query: string, controlsOnly: boolean): View {
  const parts = query.split(/[,，、،]/).flatMap((part) => part.trim() || []);
  const score = scorerFor(query);
  const isList = parts.length > 1 && !lines.some((line) => score(line) >= Match.inWord);
  if (isList) return searchEach(lines, parts.slice(0, MAX_PARTS), controlsOnly);
  const view = searchOne(lines, query, controlsOnly);
  const ofRole = isNoMatch(view) ? namedByRole(lines, query.trim()) : [];
  return ofRole.length ? { entries: markDuplicateNames(ofRole) } : view;
}

/** The lines of the role that a word names. Fields come with the buttons of the main form. */
function namedByRole(lines: Line[], word: string): Line[] {
  // A styled slider or checkbox is an invisible input, so those only come last.
  const found = withRole(lines, word)
    .filter(({ kind, node }) => kind === "control" || (kind !== "text" && !node.unseen))
    .sort((one, other) => Number(!!one.node.unseen) - Number(!!other.node.unseen));
  if (!found.some(({ node }) => isField(node))) return found;
  return found.toSpliced(MAX_OF_ROLE - MAX_BUTTONS, 0, ...contentOf(lines).buttons);
}

export function isNoMatch({ entries }: View): boolean {
  return entries.every((entry) => typeof entry === "string");
}

/** The best matches of each part come first. A part that is a role finds the lines of that role. */
function searchEach(lines: Line[], parts: string[], controlsOnly: boolean): View {
  const results = parts.map((part) => {
    const ofRole = namedByRole(lines, part);
    const view = searchOne(lines, part, controlsOnly, MAX_MATCHES_OF_PART);
    const found = view.entries.filter((entry) => typeof entry !== "string");
    // A note in the view says that no line has all the words.
    const count = (view.firstPage ?? 0) - (view.entries.length - found.length);
    const best = [...found.slice(0, Math.max(count, 0)), ...ofRole.slice(0, MAX_OF_ROLE)];
    return { part, best, all: [...found, ...ofRole] };
  });
  const keys = new Set<string>();
  const once = (some: Line[]) => some.filter(({ key }) => !keys.has(key) && keys.add(key));
  const best = once(results.flatMap((result) => result.best));
  const rest = once(results.flatMap(({ all }) => all));
  const missing = results.flatMap(({ part, all }) => (all.length ? [] : clip(part, 40)));
  if (!best.length) return { entries: [`${NO_MATCH}.`] };
  const first = [...best, ...(missing.length ? [`Nothing matches: ${missing.join(", ")}`] : [])];
  return { entries: [...first, ...rest], firstPage: first.length };
}

/** The lines with a text, a name, a value or an option that the pattern matches. */
function linesMatching(lines: Line[], pattern: Pattern): Promise<Line[]> {
  return pattern.filter(lines, (line) => [...textsOf(line), ...valuesOf(line)]);
}

/** In the order of the page. A query searches what is found, with the controls beside it. */
export async function searchByPattern(
  lines: Line[],
  pattern: Pattern,
  controlsOnly: boolean,
  query?: string,
): Promise<View> {
  const found = new Set(await linesMatching(lines, pattern));
  const starts = new Map<string, number>();
  for (const { body } of found)
    if (body.length > SNIPPET_LENGTH) starts.set(body, await pattern.indexIn(body));
  const finder: Finder = {
    score: (line) => (found.has(line) ? Match.exact : 0),
    snippet: (body) => snippetAt(maskFlowSecrets(body), starts.get(body) ?? 0),
    noMatch: NO_REGEX_MATCH,
  };
  const view = matchesOf(lines, finder, controlsOnly);
  if (!query || isNoMatch(view)) return view;
  const keys = new Set(view.entries.map((entry) => typeof entry !== "string" && entry.key));
  return search(
    lines.filter(({ key }) => keys.has(key)),
    query,
    controlsOnly,
  );
}

function searchOne(lines: Line[], query: string, controlsOnly: boolean, maxShown?: number): View {
  const finder: Finder = {
    score: scorerFor(query),
    snippet: (body) => snippetOf(body, query),
    noMatch: NO_MATCH,
  };
  return matchesOf(lines, finder, controlsOnly, maxShown);
}

function matchesOf(
  lines: Line[],
  { score, snippet, noMatch }: Finder,
  controlsOnly: boolean,
  maxShown = Number.POSITIVE_INFINITY,
): View {
  const scored = lines
    .map((line) => ({ line, score: score(line) }))
    .filter((match) => match.score > 0);
  const top = scored.reduce((most, match) => Math.max(most, match.score), 0);
  if (!top) {
    const isPartial = lines.some(({ node }) => hasUnloadedRows(node));
    const orScroll = isPartial ? ", or scroll the list that has unloaded rows" : "";
    return { entries: [`${noMatch}${orScroll}.`] };
  }

  const ranked = scored
    .filter((match) => top < Match.inWord || match.score >= Match.inWord)
    .sort((one, other) => other.score - one.score);
  const strongScore = Math.min(Math.floor(top), Match.exact);
  const strong = ranked.filter((match) => match.score >= strongScore).length;
  const controlsByCard = Map.groupBy(
    lines.filter((line) => line.kind === "control"),
    (line) => closest(line.node.parent, (at) => at.item),
  );
  // A row with blocks in it has no line of its own, so its link stands for it.
  const rowOf = ({ node }: Line) => closest(node, (at) => at.role === "row");
  let controlsByRow: Map<TreeNode | undefined, Line[]> | undefined;
  const controlsInRow = (line: Line) => {
    if (line.node.role !== "link" || line.parent || !rowOf(line)) return [];
    controlsByRow ??= Map.groupBy(
      lines.filter(({ node }) => node.control && node.role !== "link"),
      rowOf,
    );
    return controlsByRow.get(rowOf(line))?.slice(0, MAX_CONTROLS_PER_MATCH) ?? [];
  };
  const found = new Set<Line>();
  let firstPage = 0;
  for (const [index, { line }] of ranked.entries()) {
    // In a row, the match is often the way to the buttons beside it.
    const isControl = line.kind === "control";
    const row =
      line.parent?.node.item && isControl && line.node.role === "link" ? line.parent : line;
    const standsAlone = controlsOnly && isControl && row === line;
    const group = standsAlone
      ? [line]
      : [row, ...controlsBeside(row, controlsByCard), line, ...controlsInRow(line)];
    for (const member of group) found.add(member);
    if (index < Math.min(strong + WEAKER_MATCHES_SHOWN, maxShown)) firstPage = found.size;
  }
  const entries = markDuplicateNames([...found]).map((line) => {
    if (line.kind === "text") return { ...line, body: snippet(line.body) };
    if (line.parent && found.has(line.parent)) return { ...line, needsContext: false };
    const inRow = line.kind === "control" && closest(line.node.parent, (at) => at.role === "row");
    return inRow ? { ...line, needsContext: true } : line;
  });
  const note = top < Match.inWord ? ["No line has all the words. The closest:"] : [];
  return { entries: [...note, ...entries], firstPage: note.length + firstPage };
}

/** The controls of the passage itself, or else of the card that it is in. */
function controlsBeside(line: Line, byCard: Map<TreeNode | undefined, Line[]>): Line[] {
  if (line.kind === "region" || line.kind === "image") return [];
  const own = line.controls?.filter((inner) => inner.kind === "control") ?? [];
  if (line.node.item || line.kind === "control") return own.slice(0, MAX_CONTROLS_PER_MATCH);
  const card = closest(line.node, (at) => at.item);
  const inCard = card ? (byCard.get(card) ?? []) : [];
  if (inCard.length && inCard.length <= MAX_CONTROLS_PER_MATCH) return inCard;
  return own.length <= 2 ? own : [];
}

function textsOf({ kind, node, body }: Line): (string | undefined)[] {
  if (kind === "text") return [body];
  if (kind === "heading") return [body.slice(3)];
  return [node.name, node.placeholder];
}

function valuesOf({ kind, node }: Line): (string | undefined)[] {
  return kind === "control" ? [node.value, ...(node.options ?? [])] : [];
}

function scorerFor(query: string): (line: Line) => number {
  const phrase = matcherFor(query);
  const words = query
    .split(/[\s|]+/)
    .filter(Boolean)
    .slice(0, 12)
    .map(matcherFor);
  return (line) => {
    const { kind, node } = line;
    const texts = textsOf(line);
    const direct = Math.max(...texts.map(phrase));
    if (direct) return direct + (kind === "control" ? (node.unseen ? 0.1 : 0.2) : 0);
    if (valuesOf(line).some((text) => phrase(text) >= Match.words)) return Match.wordStart;
    if (words.length < 2) return 0;
    const own = `${texts.join(" ")} ${kind === "control" ? node.role : ""}`;
    const missing = words.filter((word) => word(own) < Match.wordStart);
    if (!missing.length) return ALL_WORDS_SCORE;
    if (missing.length === words.length) return 0;
    // "Delete Ada" means the Delete button in Ada's row.
    const row = kind === "control" && closest(node.parent, (at) => at.item && proseOf(at, 1));
    const around = row ? proseOf(row, SNIPPET_LENGTH) : "";
    if (missing.every((word) => word(around) >= Match.wordStart)) return ALL_WORDS_SCORE + 0.2;
    const share = 1 - missing.length / words.length;
    return share >= 0.5 ? SOME_WORDS_SCORE * share : 0;
  };
}

function snippetOf(whole: string, query: string): string {
  const text = maskFlowSecrets(whole);
  const lower = text.toLowerCase();
  const at =
    [query, ...query.split(/\s+/)]
      .map((part) => lower.indexOf(part.toLowerCase()))
      .find((index) => index >= 0) ?? 0;
  return snippetAt(text, at, query.length);
}

function snippetAt(text: string, at: number, matchLength = 0): string {
  if (text.length <= SNIPPET_LENGTH) return text;
  const start = Math.max(0, at - SNIPPET_LENGTH / 3);
  const rest = text.slice(start).replace(/^[\udc00-\udfff]/, "");
  const mark = text.lastIndexOf(HIDDEN, start - 1) >= 0 ? HIDDEN : "";
  const maxLength = Math.max(SNIPPET_LENGTH, matchLength + SNIPPET_LENGTH / 2);
  return (start ? `${mark}…` : "") + clip(rest, maxLength);
}

/** The same ranking for finished blocks of text. */
export function blockScorerFor(query: string): (block: string) => number {
  const phrase = matcherFor(query);
  const words = query.split(/\s+/).filter(Boolean).slice(0, 12).map(matcherFor);
  const hasAllWords = (block: string) =>
    words.length > 1 && words.every((word) => word(block) >= Match.wordStart);
  return (block) => phrase(block) || (hasAllWords(block) ? SOME_WORDS_SCORE : 0);
}

/** A long passage begins shortly before its first match. */
async function fromMatches(blocks: string[], pattern: Pattern): Promise<string[]> {
  const shown = [];
  for (const block of blocks) {
    const at = block.length > MAX_LEAD_LENGTH ? await pattern.indexIn(block) : 0;
    shown.push(at > MAX_LEAD_LENGTH ? snippetAt(maskFlowSecrets(block), at, block.length) : block);
  }
  return shown;
}

/** With both, the query ranks what the pattern has found. */
export async function searchBlocks(blocks: string[], { query, pattern }: Search): Promise<View> {
  const found = pattern ? await pattern.filter(blocks, (block) => [block]) : blocks;
  if (pattern && !found.length) return { entries: [`${NO_REGEX_MATCH}.`] };
  if (!query) return { entries: pattern ? await fromMatches(found, pattern) : found };
  const score = blockScorerFor(query);
  const ranked = found
    .map((block) => ({ block, score: score(block) }))
    .filter((match) => match.score)
    .sort((one, other) => other.score - one.score);
  return { entries: ranked.length ? ranked.map(({ block }) => block) : [`${NO_MATCH}.`] };
}
