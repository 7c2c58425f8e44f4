// Finds the secrets in a text, by their shape or by the label before or above them. A page, a file
// and a message all come here as lines. Every pattern takes linear time.

import { labelledSecrets } from "./labelled-secrets.ts";
import type { Span } from "./secret-values.ts";
import { ANY_SHAPE, isCardNumber, mentionsIn, SHAPES } from "./secret-words.ts";
import { urlSecrets } from "./url-secrets.ts";

/** It also tells the agent how to ask for the value. */
export const MASK = "[secret, reveal:true]";

const SHAPE_PATTERNS = Object.entries(SHAPES).map(
  ([name, source]) => [name, new RegExp(source, "dg")] as const,
);
const URLS = /\bhttps?:\/\/[^\s"'<>)\]]{0,8000}[^\s"'<>)\].,;]/g;
const DIGIT_GROUPS =
  /(?<![\w#/+-]|\d[.,])(?:\d{14,19}|\d{4}([\s-])(?:\d{6}\1\d{4,5}|\d{4}\1\d{4}\1\d{4}))(?![\w/]|[.,-]\d)/g;

/** In order, and without overlaps. */
export function findSecrets(text: string): Span[] {
  return merged([
    ...byShape(text),
    ...cardNumbers(text),
    ...inUrls(text),
    ...labelledSecrets(text),
  ]);
}

export function maskText(text: string, mask = MASK): string {
  // Most names and titles are a few plain words.
  if (text.length < 16 && !/[\d:=：]/.test(text)) return text;
  return maskSpans(text, findSecrets(text), mask);
}

/** For a text in which labels have been dealt with, such as an address. */
export function maskShapes(text: string, mask: string): string {
  return maskSpans(text, merged(byShape(text)), mask);
}

export function maskSpans(text: string, spans: Span[], mask = MASK): string {
  let [result, copied] = ["", 0];
  for (const { start, end } of spans) {
    result += text.slice(copied, start) + mask;
    copied = end;
  }
  return result + text.slice(copied);
}

/** A text of the same length, in which no passage can match a part of these values. */
export function blankSecrets(text: string, values: string[]): string {
  return values.reduce(
    (rest, value) => rest.replaceAll(value, "\uffff".repeat(value.length)),
    text,
  );
}

export function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.sort((one, other) => one.start - other.start)) {
    const last = result.at(-1);
    if (!last || span.start >= last.end) result.push({ ...span });
    else {
      // A label says more than a shape.
      if (span.start === last.start) last.name = span.name;
      last.end = Math.max(last.end, span.end);
    }
  }
  return result;
}

function byShape(text: string): Span[] {
  if (!ANY_SHAPE.test(text)) return [];
  return SHAPE_PATTERNS.flatMap(([name, pattern]) =>
    [...text.matchAll(pattern)].map(({ indices }) => {
      const [start = 0, end = 0] = indices?.[1] ?? indices?.[0] ?? [];
      return { start, end, name };
    }),
  );
}

function inUrls(text: string): Span[] {
  return [...text.matchAll(URLS)].flatMap(({ 0: url, index }) =>
    urlSecrets(url)
      // A manual has blanks to fill in.
      .filter(({ start, end }) => !/^([[<{$…*]|[A-Z]+(_[A-Z]+)+$)/.test(url.slice(start, end)))
      .map(({ start, end, name }) => ({ start: index + start, end: index + end, name })),
  );
}

/** One id in forty passes for a card's number, so what stands before it has a say. */
function cardNumbers(text: string): Span[] {
  return [...text.matchAll(DIGIT_GROUPS)].flatMap(({ 0: digits, 1: gap, index: start }) => {
    if (!isCardNumber(digits)) return [];
    const end = start + digits.length;
    const before = text.slice(Math.max(0, start - 40), start);
    const label = mentionsIn(before.trimEnd().split("\n").at(-1) ?? "").at(-1);
    const goesOn =
      /\b(\d{4}|[A-Z]{2}\d\d|[A-Z]{2}\d\d [A-Z]{4})[ \u00a0]$/.test(before) ||
      /^[ \u00a0](?!20[2-4])\d{4}(?![\d/])/.test(text.slice(end, end + 6));
    // Few ids are written in a card's groups, so there the word has to be their very label.
    const between = gap ? /^ (n\S* |id |code |[^a-z\d]{0,8})$/ : /^\D{0,15}$/;
    const isId =
      (label?.kind === "id" && between.test(label.rest)) || (gap ? goesOn : digits.length > 16);
    return isId && label?.kind !== "card" ? [] : { start, end, name: "card number" };
  });
}
