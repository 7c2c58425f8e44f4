// Cuts a view into pages that fit a token budget.

import { head } from "../privacy/clip.ts";
import { maskFlowSecrets } from "../privacy/flow-secret-mask.ts";
import { type Entry, formatEntry } from "./lines.ts";
import { costWithin, prefixWithin } from "./tokens.ts";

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

export const START: Position = { index: 0, offset: 0 };

// A passage is split rather than leave more room than this unused.
const MAX_UNUSED_TOKENS = 100;

/** A page always moves on, by one character at the least. */
export function pageOf({ entries, firstPage }: View, from: Position, budget: number): Page {
  const end = from.index === 0 && firstPage ? firstPage : entries.length;
  const texts: string[] = [];
  let { index, offset } = from;
  let left = budget;
  for (; index < end; index++, offset = 0) {
    const entry = entries[index] as Entry;
    const isPassage = typeof entry === "string" || entry.kind === "text";
    const mark = offset && typeof entry !== "string" ? "> …" : "";
    const rest = maskFlowSecrets(formatEntry(entry)).slice(offset);
    const cost = costWithin(`\n${mark}${rest}`, left);
    if (cost <= left) {
      texts.push(mark + rest);
      left -= cost;
      continue;
    }
    if (!texts.length || (isPassage && left > MAX_UNUSED_TOKENS && rest.length > left * 6)) {
      const part = prefixWithin(rest, left - 3) || head(rest, 2);
      texts.push(mark + part);
      offset += part.length;
      if (part.length === rest.length) [index, offset] = [index + 1, 0];
    }
    break;
  }
  return { text: texts.join("\n"), next: index < entries.length ? { index, offset } : undefined };
}

/** Tokens merge across lines, so only counting the finished result proves that it fits. */
export function fitPage<Result>(
  view: View,
  from: Position,
  maxTokens: number,
  finish: (page: Page) => Result,
  costOfResult: (result: Result) => number,
): Result {
  let budget = maxTokens - costOfResult(finish({ text: "", next: from }));
  for (;;) {
    const result = finish(pageOf(view, from, budget));
    const excess = costOfResult(result) - maxTokens;
    if (excess <= 0 || budget <= 0) return result;
    budget -= excess + 1;
  }
}
