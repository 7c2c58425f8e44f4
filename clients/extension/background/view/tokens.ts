// Token counts by the real o200k vocabulary: no estimate holds in every script.

import { GptEncoding } from "gpt-tokenizer/GptEncoding";
import { Cached } from "../lib/cached.ts";
import { head } from "../privacy/clip.ts";
import { maskFlowSecrets } from "../privacy/flow-secret-mask.ts";

const UTF8 = new TextEncoder();
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };
// No budget is filled from more characters than this, which keeps counting cheap.
const CHARACTERS_PER_TOKEN = 10;

let encoding: GptEncoding | undefined;

/** The vocabulary is 2 MB, so a worker that never connects never loads it. */
const loading = new Cached(async () => {
  const response = await fetch(chrome.runtime.getURL("o200k.json"));
  useVocabulary(await response.json());
});

export function loadTokenizer(): Promise<void> {
  return loading.get();
}

export function useVocabulary(ranks: (string | number[])[]): void {
  encoding = GptEncoding.getEncodingApi("o200k_base", () => ranks);
  // The cache holds pieces of page text.
  encoding.setMergeCacheSize(5000);
}

export function countTokens(text: string): number {
  if (!encoding) throw new Error("The tokenizer is not loaded.");
  return encoding.countTokens(text, AS_PLAIN_TEXT);
}

/** What a text costs inside a JSON string. */
export function tokenCost(text: string): number {
  return countTokens(JSON.stringify(text).slice(1, -1));
}

/** The cost, or just over the limit for a text that is plainly too long to be worth counting. */
export function costWithin(text: string, limit: number): number {
  return text.length > limit * CHARACTERS_PER_TOKEN ? limit + 1 : tokenCost(text);
}

/** In UTF-8 bytes, once a client has put this JSON in a JSON string of its own, as Codex may. */
export function jsonSize(json: string): number {
  return UTF8.encode(JSON.stringify(json)).length - 2;
}

/** What a text adds to the `jsonSize` of a result. */
export function byteCost(text: string): number {
  return jsonSize(JSON.stringify(text).slice(1, -1));
}

export function resultJson(data: object): string {
  return JSON.stringify({ ok: true, data });
}

/** What the agent pays for a result with this data. */
export function resultCost(data: object): number {
  return countTokens(resultJson(data));
}

/** The longest start of the text that costs at most this, ending at a space if one is near. */
export function prefixWithin(text: string, tokens: number): string {
  return prefixOf(text, tokens * CHARACTERS_PER_TOKEN, tokens, tokenCost);
}

export function prefixWithinBytes(text: string, bytes: number): string {
  return prefixOf(text, bytes, bytes, byteCost);
}

function prefixOf(text: string, length: number, limit: number, costOf: typeof tokenCost): string {
  let start = head(text, Math.max(0, Math.min(length, text.length)));
  for (let cost = costOf(start); start && cost > limit; cost = costOf(start)) {
    start = head(start, Math.min(start.length - 1, Math.floor((start.length * limit) / cost)));
  }
  if (start.length === text.length) return text;
  const space = start.search(/\s\S{0,30}$/);
  return space > 0 ? start.slice(0, space + 1) : start;
}

export function clipToTokens(whole: string, tokens: number): string {
  const text = maskFlowSecrets(whole);
  const start = prefixWithin(text, tokens);
  return start.length === text.length ? text : `${start.trimEnd()}…`;
}
