// Decides which of a request's values were typed into the page. A typed value is data, so a kind
// covers any value in its place. But an agent chooses what it types, and could type the name of an
// operation. So a short value does not count as typed just because someone typed the same.

import { type Field, wordsOf } from "./parameter.ts";
import { isFlag } from "./variable-parts.ts";

/** What the page tells about the values in its requests. */
export interface WriteContext {
  /** Texts that were entered in the page. */
  entered: string[];
  /** Those of them that the last step entered. A search as one types sends their beginnings. */
  typing?: string[];
  /** Values of the page's secret fields. */
  secrets: string[];
  /** Values of its other text fields, which an agent can read. */
  unmasked?: string[];
  /** The page's text fields, once under each of their names. */
  fields?: [name: string, value: string][];
}

export interface Match {
  /** What is left of the value without the typed text. Undefined if nothing is. */
  rest?: [before: string, after: string];
  /** False if the value could as well be the page's own word for an operation. */
  isCertain: boolean;
}

const MAX_TEXTS = 200;
const MIN_PART_LENGTH = 3;
const LONG_TEXT = 200;
// As an identifier or a button's label: up to four words, without the signs of an address or a sentence.
const NAME_LIKE = /^(?=.{1,60}$)[^\s@,;?]+( [^\s@,;?]+){0,3}$/su;
const FORMATTING =
  /<\/?(p|br|div|span|b|i|u|s|em|strong|a|ul|ol|li|h[1-6]|blockquote|pre|code)(\s[^<>]*)?\/?>|&#?\w{2,8};/gi;

export function normalize(text: string): string {
  return text.replace(/\s+/g, " ").trim().toLowerCase();
}

/** The fields that hold typed text. */
export function findTyped(fields: Field[], context: WriteContext): Map<Field, Match> {
  const typed = new TypedTexts(context);
  const found = new Map<Field, Match>();
  for (const field of fields) {
    const match = field.identity === undefined && typed.match(field);
    if (match) found.set(field, match);
  }
  // With nothing else typed, a lone word is what a search sends.
  const filled = [...found].filter(([{ value }]) => value !== "");
  const [only] = filled;
  if (only && filled.length === 1 && typed.maySendAlone(only[0], fields)) only[1].isCertain = true;
  const [begun, ...others] = fields.filter((field) => typed.isBeginning(field));
  if (!only && begun && others.length === 0 && typed.maySendAlone(begun, fields))
    found.set(begun, { isCertain: true });
  return found;
}

class TypedTexts {
  private readonly entered: string[];
  private readonly typing: string[];
  private readonly texts: Set<string>;
  private readonly longestFirst: string[];
  private readonly words: Set<string>;
  private readonly byName = new Map<string, Set<string>>();

  constructor({ entered, typing = [], secrets, fields = [] }: WriteContext) {
    this.typing = typing.map(normalize);
    const all = [...entered, ...secrets, ...fields.map(([, value]) => value)].map(normalize);
    this.entered = [...entered, ...secrets].map(normalize).filter(Boolean);
    this.texts = new Set(all.filter(Boolean));
    this.longestFirst = [...this.texts]
      .filter((text) => text.length >= MIN_PART_LENGTH)
      .slice(0, MAX_TEXTS)
      .sort((a, b) => b.length - a.length);
    this.words = new Set([...this.texts].flatMap(wordsOf));
    for (const [name, value] of fields) {
      const key = wordsOf(name).join("");
      if (key) this.byName.set(key, (this.byName.get(key) ?? new Set()).add(normalize(value)));
    }
  }

  match({ name, value, isTyped }: Field): Match | undefined {
    const text = normalize(value);
    if (isTyped || this.valuesNamed(name)?.has(text)) return { isCertain: true };
    if (this.texts.has(text)) return { isCertain: !NAME_LIKE.test(text) };
    // An editor sends its text with markup, or in pieces.
    const plain = normalize(text.replace(FORMATTING, " "));
    const words = wordsOf(plain);
    const isProse = plain !== text || (plain.includes(" ") && !NAME_LIKE.test(plain));
    if (isProse && words.length > 0 && words.every((word) => this.words.has(word))) {
      return { isCertain: true };
    }
    for (const part of this.longestFirst) {
      const at = indexOfWords(text, part);
      if (at < 0) continue;
      // A document, of which the page shows only a part.
      if (name && text.length > LONG_TEXT && text.includes(" ")) return { isCertain: true };
      const rest: Match["rest"] = [text.slice(0, at), text.slice(at + part.length)];
      return { rest, isCertain: !NAME_LIKE.test(part) };
    }
  }

  isBeginning({ value, identity }: Field): boolean {
    const text = normalize(value);
    return identity === undefined && text !== "" && this.typing.some((all) => all.startsWith(text));
  }

  maySendAlone(field: Field, all: Field[]): boolean {
    const { name, value } = field;
    const text = normalize(value);
    // A pager's "1" equals many a flag. And a form sends typed values under its fields' names.
    const isCode = isFlag(text) || /^\d\d?$/.test(text);
    const isFormsOwn = !this.valuesNamed(name) && all.some((other) => this.valuesNamed(other.name));
    const isEntered = this.entered.some((part) => text.includes(part)) || this.isBeginning(field);
    return !isCode && !isFormsOwn && isEntered;
  }

  private valuesNamed(name: string): Set<string> | undefined {
    return this.byName.get(wordsOf(name).join(""));
  }
}

/** Where the part first stands, unless that is inside a word. */
function indexOfWords(text: string, part: string): number {
  const at = text.indexOf(part);
  const neighbours = (text[at - 1] ?? "") + (text[at + part.length] ?? "");
  return /[a-z\d]/.test(neighbours) ? -1 : at;
}
