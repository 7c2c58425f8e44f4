// This folder keeps secrets out of the text that goes to an agent: URLs, files, evidence, and the
// values that flows have typed. This file redacts URLs and text that the page never displayed, so
// it goes further than the masks in a page: it removes any value under a credential's name, and any
// random-looking word.

import { maskShapes, maskText } from "../../protocol/find-secrets.ts";
import { HASH, UUID } from "../../protocol/secret-values.ts";
import {
  AUTH_SCHEMES,
  BEFORE_A_TOKEN,
  LOGIN_PARAMETER,
  namesCredential,
} from "../../protocol/secret-words.ts";
import { maskUrl, URL_MASK } from "./urls.ts";

const AUTH_SCHEME = new RegExp(`^(?:${AUTH_SCHEMES})$`, "i");
const AUTH_VALUE = new RegExp(String.raw`\b(${AUTH_SCHEMES}) +([\w.~+/=-]{6,})`, "gi");
// `stripeKey` may name a secret, and `sortKey` none, so the value decides.
const SOME_KEY = /[a-z]Key$|[_-](key|KEY)$/;
const OPAQUE_VALUE = /^\\?["']?(?=[\w+/=-]*\d)(?=[\w+/=-]*[A-Za-z])[\w+/=-]{8}/;
const NAMED_VALUE =
  /([\w.-]{1,60})((?:\\?["'])?\s{0,3}(?:=>?|:)\s{0,3})(\\"[^"]*"?|"(?:[^"\\]|\\.)*"?|'[^']*'?|\[[^\]]*\]?|[^\s,;&)}\]]+)/dg;

/** Random enough to be a key. A name, a slug, a UUID and a database id are not. */
export function looksLikeToken(word: string): boolean {
  if (maskShapes(word, URL_MASK) !== word) return true;
  const changes = (text: string) => text.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0;
  if (word.split(/[_-]/).some((run) => run.length > 24 && changes(run) > 1)) return true;
  const caseChanges = word.match(/[a-z][A-Z]/g)?.length ?? 0;
  const isMixed = caseChanges > 0 && (changes(word) > 2 || caseChanges > word.length / 5);
  return word.length >= 20 && isMixed;
}

export function redactUrl(url: string): string {
  const [, origin = "", path = "", rest = ""] =
    /^(\w+:\/\/[^/?#]*)?([^?#]*)(.*)$/s.exec(maskUrl(url)) ?? [];
  const segments = (path: string) =>
    path.split("/").map((segment, index, all) => {
      const before = all[index - 1] ?? "";
      const followsKeyword = BEFORE_A_TOKEN.test(before) || namesCredential(before);
      const isOpaque = /^[\w=.~-]{8,}$/.test(segment) && /\d/.test(segment);
      return followsKeyword && isOpaque && !/\.[a-z]{2,4}$/.test(segment) ? URL_MASK : segment;
    });
  const query = rest
    .replace(/#.*/s, (fragment) =>
      /^#!?\//.test(fragment)
        ? fragment.replace(/^[^?]*/, (route) => segments(route).join("/"))
        : "",
    )
    .replace(/([?&])([^=&#]*)=([^&#]+)/g, (pair, mark, name, value) => {
      // A value may be another address, with parameters of its own.
      const inner = new URLSearchParams(`v=${value}`).get("v") ?? "";
      const isPrivate =
        LOGIN_PARAMETER.test(name) || (!UUID.test(value) && redactWords(inner) !== inner);
      return isPrivate || namesCredential(name) ? `${mark}${name}=${URL_MASK}` : pair;
    });
  return (
    origin.replace(/\/\/.*@/, "//") + redactWords(segments(path).join("/")) + maskTokens(query)
  );
}

export function redactText(text: string): string {
  return redactWords(text.replace(/\b(?:https?|wss?):\/\/[^\s"'<>)\\]+/g, redactUrl));
}

function redactWords(text: string): string {
  const plain = maskShapes(text, URL_MASK)
    // A part of a multipart form, also inside a JSON string.
    .replace(/(; name=\\*"([^"\\]{1,100})\\*"(?:\s|\\+[rn]){1,4})[^\s\\]+/g, (part, head, name) =>
      namesCredential(name) ? head + URL_MASK : part,
    )
    .replace(/(:\/\/)[^\s/@]{1,300}@/g, "$1")
    .replace(/\b((?:set-)?cookie: ?)[^\s"=]+=[^\n"]*/gi, `$1${URL_MASK}`)
    .replace(AUTH_VALUE, (whole, scheme, value) =>
      /^[A-Z]?[a-z]{1,14}\.?$/.test(value) ? whole : `${scheme} ${URL_MASK}`,
    );
  return maskTokens(maskNamedValues(maskText(plain, URL_MASK)));
}

function maskNamedValues(text: string): string {
  const pattern = new RegExp(NAMED_VALUE);
  let [result, copied] = ["", 0];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const [, name = "", , value = ""] = match;
    const start = pattern.lastIndex - value.length;
    if (!namesCredential(name) && !(SOME_KEY.test(name) && OPAQUE_VALUE.test(value))) {
      // The value may hold pairs of its own.
      pattern.lastIndex = start;
      continue;
    }
    if (AUTH_SCHEME.test(value))
      pattern.lastIndex += /^ *[^\s,;]*/.exec(text.slice(pattern.lastIndex))?.[0].length ?? 0;
    result += text.slice(copied, start) + URL_MASK;
    copied = pattern.lastIndex;
  }
  return result + text.slice(copied);
}

function maskTokens(text: string): string {
  return text
    .replace(/\beyJ[\w-]{4,}(\.[\w-]*){0,4}/g, URL_MASK)
    .replace(/[\w+-]{14,}={0,2}/g, (word) =>
      looksLikeToken(word) && !HASH.test(word) ? URL_MASK : word,
    );
}

/** A cut must not leave the start of a secret, which nothing would recognise. */
export function cutAtWord(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  return text.slice(0, maxLength).replace(/[^\s,;&"'/]{0,300}$/, URL_MASK);
}
