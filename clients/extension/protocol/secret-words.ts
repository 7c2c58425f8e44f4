// Whether a label, or the name of a field or a parameter, names a secret. The words are in a data
// file, which `browserbridge_shared/secret_words.py` reads by the same rules.

import data from "../../../shared/browserbridge_shared/secret_words.json" with { type: "json" };

export type SecretKind = "password" | "code" | "card" | "key" | "phrase";
/** The data file says what each means. */
export type WordKind = SecretKind | "loose" | "id" | "ordinary";

export interface Mention {
  kind: WordKind;
  /** The words that follow it, folded. */
  rest: string;
}

const KINDS: WordKind[] = ["password", "code", "card", "key", "phrase", "loose", "ordinary", "id"];
const MAX_LABEL_LENGTH = 300;
const MAX_KNOWN_NAMES = 200;
const MAX_KNOWN_NAME_LENGTH = 40;
// Thai, kana, Han and Hangul, in which a word may begin at any character.
const UNSPACED = /[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]/g;
const ACCENTS = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]/g;
const CREDENTIAL_NAMES = new RegExp(data.credentialNames);

export const SHAPES = data.shapes;
export const ANY_SHAPE = new RegExp(Object.values(SHAPES).join("|"));
/** In the path of a link that signs in whoever has it. */
export const LINK_WORDS = new RegExp(data.linkWords, "i");
/** In a path, before a segment that may be a token. */
export const BEFORE_A_TOKEN = new RegExp(`${data.linkWords}|${data.tokenPathWords}`, "i");
export const LOGIN_PARAMETER = new RegExp(`^(?:${data.loginParameters})$`, "i");
/** In a page's URL, these are secret only if their value looks random. */
export const RANDOM_LOGIN_PARAMETER = new RegExp(`^(?:${data.randomLoginParameters})$`, "i");
export const AUTH_SCHEMES = `${data.authSchemes}|${data.rareAuthSchemes}`;
const CARD_NUMBERS = new RegExp(data.cardNumbers);

/** Lower-case words without accents, with a space before and after each. */
function fold(text: string): string {
  const words = text.replace(/([a-z])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, "$1$3 $2$4").toLowerCase();
  if (!/[^ -~]/.test(words)) return ` ${words} `.replace(/[^a-z\d]+/g, " ");
  const plain = words.normalize("NFKD").replace(ACCENTS, "").normalize("NFC").toLowerCase();
  return ` ${plain.replaceAll("ı", "i").replace(UNSPACED, " $& ")} `.replace(
    /[^\p{L}\p{M}\p{N}]+/gu,
    " ",
  );
}

function listed(kind: WordKind | "is"): string[] {
  const languages: Record<string, string>[] = Object.values(data.languages);
  return languages.flatMap((words) => words[kind]?.split(", ") ?? []);
}

const patternOf = (word: string) => fold(word).trim().replaceAll(" ", " ?");
const keyOf = (word: string) => fold(word).replaceAll(" ", "");

function compile() {
  const entries = KINDS.flatMap((kind) => listed(kind).map((word) => ({ kind, word })))
    .filter(({ word }) => !word.includes("%"))
    .map((entry) => ({ ...entry, key: keyOf(entry.word) }))
    .sort((one, other) => other.key.length - one.key.length);
  const anyOf = (inCompound: boolean) =>
    entries
      .filter(({ word }) => word.startsWith("*") === inCompound)
      .map(({ word }) => patternOf(word) + (word.endsWith("*") ? "" : "(?= )"))
      .join("|");
  const beside = (test: RegExp) =>
    listed("ordinary")
      .filter((word) => test.test(word))
      .map(patternOf)
      .join("|");
  return {
    byKey: new Map(entries.map((entry) => [entry.key, entry])),
    words: new RegExp(`(?: (${anyOf(false)})|(${anyOf(true)}))[^ ]*`, "g"),
    excuseAfter: new RegExp(`^ (?:${beside(/^%/)}) `),
    excuseBefore: new RegExp(` (?:${beside(/%$/)}) ?$`),
    is: new RegExp(`^ (?:${listed("is").map(patternOf).join("|")}) `),
  };
}

// Most documents that get the content script have no field to ask about.
let compiled: ReturnType<typeof compile> | undefined;
const vocabulary = () => (compiled ??= compile());

/** The listed words in a text, in its order. */
export function mentionsIn(text: string): Mention[] {
  const { byKey, words, excuseAfter, excuseBefore } = vocabulary();
  const folded = fold(text.slice(0, MAX_LABEL_LENGTH));
  const mentions: Mention[] = [];
  for (let match = words.exec(folded); match; match = words.exec(folded)) {
    const entry = byKey.get((match[1] ?? match[2] ?? "").replaceAll(" ", ""));
    if (!entry || (entry.word.startsWith("=") && /[\p{L}\d]\s+[\p{L}\d]/u.test(text))) continue;
    const rest = folded.slice(words.lastIndex);
    const isExcused =
      entry.kind !== "id" &&
      (excuseAfter.test(rest) || excuseBefore.test(folded.slice(0, match.index)));
    mentions.push({ kind: isExcused ? "ordinary" : entry.kind, rest });
  }
  return mentions;
}

// Each row of a long list has the same fields, and each of its links the same parameters.
const knownNames = new Map<string, WordKind | undefined>();

/** The most secret thing that it names. */
export function kindOfName(name: string): WordKind | undefined {
  if (knownNames.has(name)) return knownNames.get(name);
  const mentions = mentionsIn(name);
  const found = KINDS.find((kind) => mentions.some((mention) => mention.kind === kind));
  if (knownNames.size >= MAX_KNOWN_NAMES) knownNames.clear();
  if (name.length <= MAX_KNOWN_NAME_LENGTH) knownNames.set(name, found);
  return found;
}

export function isSecretKind(kind: WordKind | undefined): kind is SecretKind {
  return /^(password|code|card|key|phrase)$/.test(kind ?? "");
}

export function namesSecret(name: string): boolean {
  return isSecretKind(kindOfName(name));
}

/** For the name of a header, a parameter or a key, where programs keep their secrets too. */
export function namesCredential(name: string): boolean {
  const kind = kindOfName(name);
  return isSecretKind(kind) || (kind !== "ordinary" && CREDENTIAL_NAMES.test(fold(name)));
}

/** What follows a word such as "is" at the start of the text, if one is there. */
export function afterIs(text: string): string | undefined {
  const folded = fold(text);
  const is = vocabulary().is.exec(folded);
  return is ? folded.slice(is[0].length) : undefined;
}

/** It has an issuer's prefix, that issuer's length, and a right check digit. */
export function isCardNumber(value: string): boolean {
  const number = value.length < 40 ? value.replace(/[\s-]/g, "") : "";
  if (!CARD_NUMBERS.test(number)) return false;
  const digits = [...number].reverse().map(Number);
  const luhn = digits.map((digit, place) => (place % 2 ? digit * 2 - (digit > 4 ? 9 : 0) : digit));
  return luhn.reduce((sum, digit) => sum + digit) % 10 === 0;
}

export function cookiesIn(line: string): [name: string, value: string][] {
  return [...line.matchAll(/([^=;\s]+)=([^;]*)/g)].map(([, name = "", value = ""]) => {
    try {
      return [name, decodeURIComponent(value)];
    } catch (error) {
      if (!(error instanceof URIError)) throw error;
      return [name, value];
    }
  });
}
