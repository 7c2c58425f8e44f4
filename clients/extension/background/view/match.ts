// How well a text of the page matches what an agent wrote.

import { withoutMarks } from "../../protocol/hidden-text.ts";
import { FIELD_ROLES, normalizeSpace, type PageNode, textOf } from "../../protocol/tree.ts";
import { isDecorated } from "./decoration.ts";

export const Match = { none: 0, inWord: 1, wordStart: 2, words: 3, exact: 4, sameCase: 5 } as const;

// Scripts without spaces have a word boundary anywhere.
const WORD_CHARACTER =
  /[^\P{L}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Hangul}]|\p{N}/u;

// Vowel marks in Arabic and Hebrew are optional, and these others have no width.
const OPTIONAL_MARKS = /[\u0591-\u05c7\u064b-\u065f\u0670]|[\u0640\u200c-\u200f]/g;
// A view cuts a name no shorter than this.
const SHORTEST_CUT_NAME = 28;

export function normalize(text: string): string {
  const simple = /[^ -}]/.test(text)
    ? text
        .normalize("NFKC")
        .replace(/[‘’]/g, "'")
        .replace(/[“”]/g, '"')
        .replace(OPTIONAL_MARKS, "")
        .replaceAll("~~", "")
    : text;
  const spaced = normalizeSpace(withoutMarks(simple));
  if (spaced[0] !== "*" && !"*:.".includes(spaced.at(-1) ?? "")) return spaced;
  // Marks for "required", and the dots of a text that we cut, are no part of a name.
  return spaced.replace(/^\* ?|( ?[*:]| ?\.\.\.)+$/g, "") || spaced;
}

export type Matcher = (text: string | undefined) => number;

/** For looking, where any part of a text will do. */
export function matcherFor(wanted: string): Matcher {
  const cased = normalize(wanted);
  const lower = cased.toLowerCase();
  return (text) => {
    if (!text || !lower || text.length * 4 < lower.length) return Match.none;
    const candidate = normalize(text);
    if (candidate === cased) return Match.sameCase;
    const haystack = candidate.toLowerCase();
    if (haystack === lower) return Match.exact;
    let best: number = Match.none;
    let at = haystack.indexOf(lower);
    while (at >= 0 && best < Match.words) {
      best = Math.max(best, substringScore(haystack, lower, at));
      at = haystack.indexOf(lower, at + 1);
    }
    return best;
  };
}

/** For acting. A part of a text scores `words` if the rest cannot change its meaning, else nothing. */
export function strictMatcherFor(wanted: string): Matcher {
  const match = matcherFor(wanted);
  const part = normalize(wanted).toLowerCase();
  const wasCut = wanted.endsWith("…") && wanted.length > SHORTEST_CUT_NAME;
  return (text) => {
    const score = match(text);
    if (score === Match.none || score >= Match.exact) return score;
    const whole = normalize(text ?? "").toLowerCase();
    const at = whole.indexOf(part);
    const isEnough = (wasCut && at === 0) || isDecorated(whole, at, at + part.length);
    return isEnough ? Match.words : Match.none;
  };
}

/** For the row of a target. `bug` is no word of "bug-triage", nor `100` of "1,100". */
export function wordMatcherFor(wanted: string): Matcher {
  const match = matcherFor(wanted);
  const part = normalize(wanted).toLowerCase();
  const isJoined = (before: string, after: string) =>
    /[\p{L}\p{N}][-‐‑_'/]$/u.test(before) ||
    /^[-‐‑_][\p{L}\p{N}]|^\/\d/u.test(after) ||
    (/^\d/.test(part) && /\d[,:]$/.test(before)) ||
    (/\d$/.test(part) && /^[,:]\d/.test(after));
  return (text = "") => {
    const score = match(text);
    if (score !== Match.words) return score;
    const around = normalize(text).toLowerCase().split(part);
    const standsAlone = around
      .slice(1)
      .some((after, index) => !isJoined(around[index] ?? "", after));
    return standsAlone && !isQualified(wanted, text) ? score : Match.none;
  };
}

/** For acting on an element, which goes by its name, by the text that it shows, or by a whole part. */
export function nameMatcherFor(wanted: string): (node: PageNode) => number {
  const match = strictMatcherFor(wanted);
  return (node) => {
    const shown = FIELD_ROLES.has(node.role) ? "" : textOf(node.children ?? []);
    return Math.max(match(node.name), match(shown), partScore(node, match));
  };
}

/** A part counts for less than a whole name. */
export function partScore({ parts = [] }: PageNode, match: Matcher): number {
  return parts.some(match) ? Match.words : Match.none;
}

/**
 * Whether a phrase that was written to open a sentence follows one short word in `text`, as "Saved"
 * does in "Not saved". That is where many languages put a negation.
 */
export function isQualified(wanted: string, text: string): boolean {
  const phrase = normalize(wanted);
  const [, rest] = /^\P{L}*\p{L}[\p{L}']{0,4} (\p{Ll}.*)/u.exec(normalize(text)) ?? [];
  if (!rest || !/^\p{Lu}/u.test(phrase) || text.includes(phrase)) return false;
  return rest.toLowerCase().startsWith(phrase.toLowerCase());
}

function substringScore(text: string, part: string, at: number): number {
  const before = text.slice(Math.max(0, at - 2), at);
  const after = text.slice(at + part.length, at + part.length + 2);
  // A dot or an @ between letters is inside a word, as in an address or an amount.
  const [left, right] = [before.replace(/[.@]$/, "").at(-1), after.replace(/^[.@]/, "")[0]];
  if (isInsideWord(left, part[0])) return Match.inWord;
  if (!isInsideWord(part.at(-1), right)) return Match.words;
  // "Row 1" is not the start of "Row 12", nor one address of another.
  return /\d/.test(right ?? "") || part.includes("@") ? Match.inWord : Match.wordStart;
}

function isInsideWord(left: string | undefined, right: string | undefined): boolean {
  return !!left && !!right && WORD_CHARACTER.test(left) && WORD_CHARACTER.test(right);
}

/** The items that share the best score, if that is at least `minScore`. */
export function bestMatches<T>(
  items: T[],
  score: (item: T) => number,
  minScore: number = Match.wordStart,
): T[] {
  let top = minScore;
  let found: T[] = [];
  for (const item of items) {
    const value = score(item);
    if (value > top) [top, found] = [value, []];
    if (value === top) found.push(item);
  }
  return found;
}

const ROLE_FAMILIES: Record<string, string[]> = {
  field: [...FIELD_ROLES],
  textbox: ["searchbox", "spinbutton"],
  button: ["clickable", "file"],
  checkbox: ["switch", "menuitemcheckbox"],
  menuitem: ["menuitemcheckbox", "menuitemradio"],
  dialog: ["alertdialog"],
  cell: ["columnheader", "rowheader"],
  gridcell: ["cell"],
  grid: ["table"],
  img: ["icon"],
  image: ["img", "icon"],
  select: ["combobox", "listbox"],
};

/** Agents name roles loosely, and pages state them loosely. */
export function hasRole(role: string, wanted: string): boolean {
  const name = wanted.toLowerCase();
  return (
    role === name || (Object.hasOwn(ROLE_FAMILIES, name) && !!ROLE_FAMILIES[name]?.includes(role))
  );
}
