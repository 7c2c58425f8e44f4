// Cuts a view into pages that fit a budget of tokens, and of bytes if the caller has one.

import { head } from "../privacy/clip.ts";
import { maskFlowSecrets } from "../privacy/flow-secret-mask.ts";
import { type Entry, formatEntry } from "./lines.ts";
import {
  byteCost,
  costWithin,
  countTokens,
  jsonSize,
  prefixWithin,
  prefixWithinBytes,
} from "./tokens.ts";

export interface View {
  entries: Entry[];
  /** The first page stops after this many entries, even if it has room for more. */
  firstPage?: number;
}

/** An entry, and a place in its text. */
export interface Position {
  index: number;
  offset: number;
}

export interface Page {
  text: string;
  next?: Position;
}

export interface Budget {
  tokens: number;
  bytes?: number;
}

export const START: Position = { index: 0, offset: 0 };

// A passage is split rather than leave more room than this unused.
const MAX_UNUSED_TOKENS = 100;
// A result still gains its error's tab and the masks of secrets after it has been fitted.
const SPARE_BYTES = 500;

/** A page always moves on, by one character at the least. */
export function pageOf({ entries, firstPage }: View, from: Position, budget: Budget): Page {
  const end = from.index === 0 && firstPage ? firstPage : entries.length;
  const texts: string[] = [];
  let { index, offset } = from;
  let { tokens: left, bytes: bytesLeft = Number.POSITIVE_INFINITY } = budget;
  for (; index < end; index++, offset = 0) {
    const entry = entries[index] as Entry;
    const isPassage = typeof entry === "string" || entry.kind === "text";
    const mark = offset && typeof entry !== "string" ? "> …" : "";
    const rest = maskFlowSecrets(formatEntry(entry)).slice(offset);
    const cost = costWithin(`\n${mark}${rest}`, left);
    const bytes = cost <= left ? byteCost(`\n${mark}${rest}`) : 0;
    if (cost <= left && bytes <= bytesLeft) {
      texts.push(mark + rest);
      left -= cost;
      bytesLeft -= bytes;
      continue;
    }
    const room = Math.min(left, bytesLeft / 4);
    if (!texts.length || (isPassage && room > MAX_UNUSED_TOKENS && rest.length > room * 6)) {
      const bytesForPart = bytesLeft - byteCost(`\n${mark}`);
      const part = prefixWithinBytes(prefixWithin(rest, left - 3), bytesForPart) || head(rest, 2);
      texts.push(mark + part);
      offset += part.length;
      if (part.length === rest.length) [index, offset] = [index + 1, 0];
    }
    break;
  }
  return { text: texts.join("\n"), next: index < entries.length ? { index, offset } : undefined };
}

/** What a result of this JSON leaves for a page's text. */
export function bytesLeftBy(json: string, maxBytes: number | undefined): number | undefined {
  return maxBytes && maxBytes - SPARE_BYTES - jsonSize(json);
}

/** Tokens merge across lines, so only counting the finished result proves that it fits. */
export function fitPage<Result>(
  view: View,
  from: Position,
  limit: Budget,
  finish: (page: Page) => Result,
  jsonOf: (result: Result) => string,
): Result {
  const empty = jsonOf(finish({ text: "", next: from }));
  const bytes = bytesLeftBy(empty, limit.bytes);
  let tokens = limit.tokens - countTokens(empty);
  for (;;) {
    const result = finish(pageOf(view, from, { tokens, bytes }));
    const excess = countTokens(jsonOf(result)) - limit.tokens;
    if (excess <= 0 || tokens <= 0) return result;
    tokens -= excess + 1;
  }
}
