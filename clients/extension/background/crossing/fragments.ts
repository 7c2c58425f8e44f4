// crossing/ notices when an agent enters on one site what it read on another. This file cuts a text
// into the fragments that are compared: codes, and passages long enough not to recur by chance.
// Shape and length decide, never a list of words. Case, spaces and punctuation do not count.

import { type Checksums, extended } from "./checksum.ts";

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const LOWER = String.raw`(?:(?!${UNSPACED})[\p{Ll}\p{Lo}\p{Lm}\p{M}])`;
const TOKEN = new RegExp(
  String.raw`${UNSPACED}|\p{N}+|\p{Lu}?${LOWER}+|\p{Lu}+(?!\p{Ll})|\p{Lu}`,
  "gu",
);
const WORD = String.raw`(?:(?!${UNSPACED})[\p{L}\p{M}\p{N}])+`;
const WORDS = new RegExp(WORD, "gu");
const JOINED_WORDS = new RegExp(`${WORD}(?:[-‐–_.@+]${WORD})*`, "gu");
const GROUPS = /\b(?=[A-Z]{0,4}\d)[A-Z\d]{2,5}(?: (?=[A-Z]{0,4}\d)[A-Z\d]{2,5}\b)+/g;
const DIGIT_GROUPS = /\b\d{1,4}(?: \d{1,4}\b)+/g;
const DATE = /^(\d{4}[-.]\d\d?[-.]\d\d?|\d\d?[-.]\d\d?[-.](\d\d|\d{4})|\d{4}[-–]20\d\d)$/;
const DECIMAL_OR_ROUND = /^(\d+\.\d\d?|\d\d?[0 .]+)$/;
const CAPITALS = /^\p{Lu}{7,}$/u;

/** In letters of an alphabet: about six words. */
const PASSAGE_LENGTH = 28;
const MIN_CODE_LENGTH = 6;
// A longer one is a passage anyway.
const MAX_CODE_LENGTH = 100;
export const MIN_SECRET_LENGTH = 4;

/** A fragment of a text, and the characters that it was made from. */
export interface Candidate {
  fragment: string;
  start: number;
  end: number;
}

interface Token {
  text: string;
  length: number;
  start: number;
  end: number;
}

/** Only the letters and digits of a normalized text. Each of its fragments is a part of this. */
export function compact(text: string): string {
  return lowerCase(text.replace(/[^\p{L}\p{M}\p{N}]+/gu, ""));
}

/** What is remembered of a normalized text. A passage does not run over the end of a line. */
export function fragmentsOf(text: string): Set<string> {
  const fragments = new Set<string>();
  for (const line of text.split("\n")) {
    const tokens = tokensOf(line);
    for (const index of tokens.keys()) {
      const passage = runFrom(tokens, index);
      if (passage.isPassage) fragments.add(passage.fragment);
    }
    for (const pattern of [WORDS, JOINED_WORDS, GROUPS, DIGIT_GROUPS]) {
      for (const [word] of line.matchAll(pattern)) {
        if (isCode(word)) fragments.add(wholeFragmentOf(word));
        else if (CAPITALS.test(word)) fragments.add(word);
      }
    }
  }
  return fragments;
}

/** A value as one fragment, whatever its shape. Of a long one, that is its start. */
export function wholeFragmentOf(value: string): string {
  return runFrom(tokensOf(value), 0).fragment;
}

/** Whatever in a normalized text could be one of the known fragments, however it is spaced here. */
export function* candidatesIn(text: string, known: Checksums): Generator<Candidate> {
  const tokens = tokensOf(text);
  for (const [index, { start, end }] of tokens.entries()) {
    for (const last of endsOfKnownRuns(tokens, index, known)) {
      const { fragment } = runFrom(tokens, index, last);
      if (fragment.length >= MIN_SECRET_LENGTH)
        yield { fragment, start, end: (tokens[last] as Token).end };
    }
    // In capitals, a word may be a code. In any other case it is only a word.
    const word = text.slice(start, end);
    if (CAPITALS.test(word)) yield { fragment: word, start, end };
  }
}

/** It builds no strings, since it runs for every token of every reading. */
function endsOfKnownRuns(tokens: Token[], first: number, known: Checksums): number[] {
  const ends = [];
  let checksum = known.seed;
  let length = 0;
  for (let index = first; index < tokens.length && length < PASSAGE_LENGTH; index++) {
    const token = tokens[index] as Token;
    checksum = extended(checksum, token.text, charactersUsed(token, length));
    length += token.length;
    if (known.has(checksum)) ends.push(index);
  }
  return ends;
}

function isCode(word: string): boolean {
  if (word.length > MAX_CODE_LENGTH) return false;
  if (word.length < MIN_CODE_LENGTH || compact(word).length < MIN_CODE_LENGTH) return false;
  if (/\p{N}/u.test(word)) return !DATE.test(word) && !DECIMAL_OR_ROUND.test(word);
  const isRandomCase = /(\p{Ll}\p{Lu}.*){3}/u.test(word.slice(0, PASSAGE_LENGTH));
  return (
    word.includes("@") || isRandomCase || /^\p{Lu}{3,}(-\p{Lu}{3,})+$|(-[^-]{3,}){3}/u.test(word)
  );
}

/** The tokens from `first` on, joined until they are as long as a passage or `last` is reached. */
function runFrom(tokens: Token[], first: number, last = tokens.length - 1) {
  let fragment = "";
  let length = 0;
  for (let index = first; index <= last && length < PASSAGE_LENGTH; index++) {
    const token = tokens[index] as Token;
    fragment += token.text.slice(0, charactersUsed(token, length));
    length += token.length;
  }
  return { fragment, isPassage: length >= PASSAGE_LENGTH };
}

/** A passage can end within its last token. */
function charactersUsed({ text }: Token, lengthBefore: number): number {
  return Math.min(text.length, Math.ceil(PASSAGE_LENGTH - lengthBefore));
}

/** Words, numbers and the parts of `camelCase`. In a script without spaces, each character. */
function tokensOf(text: string): Token[] {
  return Array.from(text.matchAll(TOKEN), ({ 0: token, index }) => {
    const lower = lowerCase(token);
    return { text: lower, length: lengthOf(lower), start: index, end: index + token.length };
  });
}

/** A character that stands for a word or a syllable says as much as several letters. */
function lengthOf(token: string): number {
  if (token < "\u1100") return token.length;
  if (/[\p{sc=Han}\p{sc=Hangul}]/u.test(token)) return 2.5;
  return /[\p{sc=Hiragana}\p{sc=Katakana}]/u.test(token) ? 1.5 : token.length;
}

/** The small sigma depends on where its word ends. */
function lowerCase(text: string): string {
  return text.toLowerCase().replaceAll("ς", "σ");
}
