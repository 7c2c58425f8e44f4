// Masks and shortens what the receipt keeps of a page.

import { maskText } from "../../../protocol/find-secrets.ts";
import { HIDDEN_VALUE } from "../../../protocol/receipt.ts";
import { MAY_BE_A_TOKEN } from "../../../protocol/secret-values.ts";
import { isCardNumber } from "../../../protocol/secret-words.ts";
import { clip } from "../../privacy/clip.ts";
import { maskFlowSecrets } from "../../privacy/flow-secret-mask.ts";
import { cutAtWord, redactUrl } from "../../privacy/redact.ts";
import { URL_MASK } from "../../privacy/urls.ts";

const MAX_LENGTH = 300;
const LEAD_LENGTH = 40;
// Only this much of a text is searched for secrets, with as much again before a change.
const MAX_SEARCHED = 4000;

export function shownText(text: string, maxLength = MAX_LENGTH): string {
  return clip(masked(cutAtWord(text, MAX_SEARCHED)), maxLength);
}

export function shownUrl(url: string): string {
  return clip(maskFlowSecrets(redactUrl(cutAtWord(url, MAX_SEARCHED))), MAX_LENGTH);
}

/** A token is masked once a form has sent it. Masked from the start, it leaves a page one address. */
export function shownPageUrl(url: string): string {
  const masked = url.replace(/(?<=[?&])([^=&#]+)=[^&#]+/g, (pair, name) => {
    const [value = ""] = new URLSearchParams(pair).values();
    return MAY_BE_A_TOKEN.test(value) ? `${name}=${URL_MASK}` : pair;
  });
  return shownUrl(masked);
}

/** Of two long texts, it keeps the part where they begin to differ. */
export function shownChange(before: string, after: string): [before: string, after: string] {
  const search = (text: string) => masked(cutAtWord(text, 2 * MAX_SEARCHED));
  const [wideBefore, wideAfter] = fromDifference(before, after, MAX_SEARCHED);
  const texts = [search(wideBefore), search(wideAfter)] as const;
  const isShort = texts.every(({ length }) => length <= MAX_LENGTH);
  const [first, second] = isShort ? texts : fromDifference(...texts, LEAD_LENGTH);
  return [clip(first, MAX_LENGTH), clip(second, MAX_LENGTH)];
}

function fromDifference(one: string, other: string, lead: number): [string, string] {
  let same = 0;
  while (same < one.length && one[same] === other[same]) same++;
  if (same <= lead) return [one, other];
  // Never within a word, which may be a secret that is only recognised whole.
  const start = same - lead + one.slice(same - lead, same).search(/\s|$/);
  return [`…${one.slice(start)}`, `…${other.slice(start)}`];
}

function masked(text: string): string {
  return isCardNumber(text) ? HIDDEN_VALUE : maskFlowSecrets(maskText(text, HIDDEN_VALUE));
}
