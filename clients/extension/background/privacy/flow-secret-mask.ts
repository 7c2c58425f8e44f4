// Takes the secrets that flows have typed out of a text. Call it before a text is cut: a match on
// part of a secret would let an agent guess the rest, one character at a time.

import { toBase64 } from "../../protocol/base64.ts";
import { MASK } from "../../protocol/find-secrets.ts";
import type { Span } from "../../protocol/secret-values.ts";

type Range = Omit<Span, "name">;

/** The ways to spell one character, or one run of spaces. */
type Encodings = RegExp[];

interface Secret {
  parts: Encodings[];
  /** Finds where it may begin. A pattern for all of it could backtrack without end. */
  start: RegExp;
  /** Between the digits of a card's number, which a page shows in groups. */
  gap?: Encodings;
}

export const SECRET_MASK = "[secret]";
// A shorter one, such as a card's security code, counts only as a word of its own.
const MIN_SUBSTRING_LENGTH = 6;
// A longer one may have been cut in the page, so whatever follows this much of it is hidden too.
const CONCLUSIVE_PREFIX_LENGTH = 48;
const MAX_PARTIAL_MATCHES = 8;
const SPACE = String.raw`(?:\s|\+|⏎|\\[nrt]|%(?:25)?(?:20|0A|0D|09))`;

// Stop does not clear this, since a page may still show a secret after Resume.
let secrets: Secret[] = [];

export function setFlowSecrets(values: string[]): void {
  const known = new Map<string, Encodings>();
  const encodings = (part: string) =>
    known.get(part) ?? (known.set(part, encodingsOf(part)).get(part) as Encodings);
  const longestFirst = values
    .flatMap((value) => [value.trim(), ...inBase64(value)])
    .sort((a, b) => b.length - a.length);
  secrets = longestFirst.filter(Boolean).map((value) => {
    const parts = (value.match(/\s+|\S/gu) ?? []).map(encodings);
    const start = parts.slice(0, 3).map((part) => `(?:${part.map((at) => at.source).join("|")})`);
    const gap = /^\d{12,}$/.test(value) ? [/[ -]?/y] : undefined;
    return { parts, start: new RegExp(start.join(""), "gi"), gap };
  });
}

function inBase64(value: string): string[] {
  const bytes = new TextEncoder().encode(value);
  return bytes.length < MIN_SUBSTRING_LENGTH ? [] : base64Spellings(bytes);
}

/** Within a longer text, such as `user:secret`, it can begin at any of three bytes of a group. */
export function base64Spellings(bytes: Uint8Array): string[] {
  return [0, 1, 2].map((before) => {
    const encoded = toBase64(Uint8Array.from([...Array(before).fill(0), ...bytes]));
    const end = Math.floor(((before + bytes.length) * 4) / 3);
    return encoded.slice(Math.ceil((before * 4) / 3), end);
  });
}

export function hasFlowSecrets(): boolean {
  return secrets.length > 0;
}

export function maskFlowSecrets(text: string): string {
  if (!secrets.length) return text;
  // The marks are not searched, since a secret may be a part of one.
  const maskPart = (part: string) => {
    let pieces = part.split(SECRET_MASK);
    for (const secret of secrets) pieces = pieces.flatMap((piece) => splitAt(secret, piece));
    return pieces.join(SECRET_MASK);
  };
  return text.split(MASK).map(maskPart).join(MASK);
}

/** For masking a tree. A short secret would take common words from targets, so it is left out. */
export function flowSecretSpans(text: string): Range[] {
  return secrets
    .filter(({ parts }) => parts.length >= MIN_SUBSTRING_LENGTH)
    .flatMap((secret) => rangesOf(secret, text));
}

/** A copy of any JSON value with its secrets hidden. */
export function maskFlowSecretsIn<T>(value: T): T {
  if (!secrets.length || !value) return value;
  if (typeof value === "string") return maskFlowSecrets(value) as T;
  if (Array.isArray(value)) return value.map(maskFlowSecretsIn) as T;
  if (typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, entry]) => [name, maskFlowSecretsIn(entry)]),
  ) as T;
}

function splitAt(secret: Secret, text: string): string[] {
  const found = rangesOf(secret, text);
  return [0, ...found.map(({ end }) => end)].map((from, at) => text.slice(from, found[at]?.start));
}

function rangesOf(secret: Secret, text: string): Range[] {
  const { start } = secret;
  const ranges = [];
  start.lastIndex = 0;
  for (let found = start.exec(text); found; found = start.exec(text)) {
    const end = endOf(secret, text, found.index);
    if (end !== undefined) ranges.push({ start: found.index, end });
    start.lastIndex = end ?? found.index + 1;
  }
  return ranges;
}

/** Where the secret ends, if it begins here. */
function endOf({ parts, gap }: Secret, text: string, begin: number): number | undefined {
  let ends = [begin];
  for (const [index, part] of parts.entries()) {
    const next = endsAfter(part, text, gap && index ? endsAfter(gap, text, ends) : ends);
    if (!next.length)
      return index < CONCLUSIVE_PREFIX_LENGTH ? undefined : endsAfter([/\S*/y], text, ends)[0];
    ends = next;
  }
  if (parts.length >= MIN_SUBSTRING_LENGTH) return Math.max(...ends);
  const before = text.slice(Math.max(0, begin - 3), begin);
  if (/[a-z0-9]$/i.test(before) && !/%[0-9a-f]{2}/i.test(before)) return undefined;
  return ends.find((end) => !/[a-z0-9]/i.test(text[end] ?? ""));
}

function endsAfter(encodings: Encodings, text: string, starts: number[]): number[] {
  const ends = new Set<number>();
  for (const start of starts) {
    for (const encoding of encodings) {
      encoding.lastIndex = start;
      if (encoding.test(text)) ends.add(encoding.lastIndex);
    }
  }
  return [...ends].slice(0, MAX_PARTIAL_MATCHES);
}

/** As it is, or escaped for JSON, for Markdown, for an address or for HTML. */
function encodingsOf(part: string): Encodings {
  const sticky = (...sources: string[]) => sources.map((source) => new RegExp(source, "iy"));
  if (/^[a-z0-9]$/i.test(part)) return sticky(part);
  if (!part.trim()) return sticky(`${SPACE}{1,${part.length}}`, SPACE, `${SPACE}{1,8}`);
  const hex = (number: number, digits: number) => number.toString(16).padStart(digits, "0");
  const units = part.split("").map((unit) => `\\u${hex(unit.charCodeAt(0), 4)}`);
  const bytes = [...new TextEncoder().encode(part)];
  return sticky(
    units.join(""),
    `\\\\${units.join("")}`,
    `\\\\{3}${units.join("")}`,
    units.map((unit) => `\\${unit}`).join(""),
    bytes.map((byte) => `%(?:25)?${hex(byte, 2)}`).join(""),
    String.raw`&#?\w{2,8};`,
  );
}
