// Finds the secrets in a URL: in its path, its query and its fragment.

import { looksRandom, type Span, UUID } from "./secret-values.ts";
import {
  ANY_SHAPE,
  isCardNumber,
  isSecretKind,
  kindOfName,
  LINK_WORDS,
  namesCredential,
  RANDOM_LOGIN_PARAMETER,
} from "./secret-words.ts";

/** What a form sent. Without a value, any value under that name is private. */
export type SentField = [name: string, value?: string];

const PARAMETER = /[?&#;]([^=&#?;]{1,200})=([^&#]+)/dg;
const PATHS = /^(?:\w+:\/\/[^/?#]*)?([^?#]*)|#!?(\/[^?]*)/dg;
// These also name what is no secret, as in `code=US`, so the value decides.
const PLAIN_VALUE = /^([A-Za-z][a-z]{0,14}|[A-Z]{1,5}|\d{1,3})$/;
const MAX_LINK_WORD_LENGTH = 25;
const MAX_DEPTH = 3;

export function urlSecrets(url: string, sent: SentField[] = [], depth = 0): Span[] {
  const spans = linkTokens(url);
  for (const { 1: rawName = "", 2: rawValue = "", indices } of url.matchAll(PARAMETER)) {
    const [name, value] = [decoded(rawName), decoded(rawValue)];
    const [start = 0, end = 0] = indices?.[2] ?? [];
    const wasSent = sent.some((field) => field[0] === name && (field[1] ?? value) === value);
    if (wasSent || isPrivate(name, value, depth)) spans.push({ start, end, name });
  }
  return spans;
}

function isPrivate(name: string, value: string, depth: number): boolean {
  const kind = kindOfName(name);
  if (isSecretKind(kind)) return true;
  if (!PLAIN_VALUE.test(value) && namesCredential(name)) return true;
  if (RANDOM_LOGIN_PARAMETER.test(name) && looksRandom(value)) return true;
  if (isCardNumber(value)) return kind !== "id" && value.replace(/\D/g, "").length <= 16;
  if (value.length < 8) return false;
  // A value may be another address, with parameters of its own.
  return (
    ANY_SHAPE.test(value) || (depth < MAX_DEPTH && urlSecrets(value, [], depth + 1).length > 0)
  );
}

/** As in `/reset/TOKEN` and `/reset/USER/TOKEN`. */
function linkTokens(url: string): Span[] {
  if (!LINK_WORDS.test(url) && !/token|secret|key/i.test(url)) return [];
  return [...url.matchAll(PATHS)].flatMap(({ indices }) => {
    let [start = 0, end = 0] = indices?.[1] ?? indices?.[2] ?? [];
    const segments = url.slice(start, end).split("/");
    return segments.flatMap((segment, at) => {
      const span = { start, end: start + segment.length, name: "the token of a link" };
      start = span.end + 1;
      return isToken(segment, segments[at - 1], segments[at - 2]) ? span : [];
    });
  });
}

function isToken(segment: string, before = "", earlier = ""): boolean {
  if (!looksRandom(segment) || /\.[a-z]{2,4}$/.test(segment)) return false;
  const isLinkWord = (word: string) => word.length < MAX_LINK_WORD_LENGTH && LINK_WORDS.test(word);
  if (isLinkWord(before)) return true;
  // After a plural, such as `tokens`, comes the id of one.
  const isAnnounced = isLinkWord(earlier) || (!before.endsWith("s") && namesCredential(before));
  return isAnnounced && !UUID.test(segment);
}

function decoded(part: string): string {
  return /[%+]/.test(part) ? (new URLSearchParams(`v=${part}`).get("v") ?? "") : part;
}
