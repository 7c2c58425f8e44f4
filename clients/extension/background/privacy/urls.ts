// Masks the secrets that a form or a login has put into a URL.

import { maskShapes, maskSpans, maskText, merged } from "../../protocol/find-secrets.ts";
import { type SentField, urlSecrets } from "../../protocol/url-secrets.ts";
import { BoundedMap } from "../lib/bounded-map.ts";

/** The mask of an address, and of evidence. */
export const URL_MASK = "…";

// No shorter part of an address is a secret by its shape.
const MAY_HOLD_SECRET = /[=@]|[A-Za-z\d]{12}|[\da-f]{8}-/;

// By the form's action. Stop does not clear this, since a tab may still be at such a URL.
const sentFields = new BoundedMap<string, SentField[]>(200);

export function rememberPrivateParameters(action: string, fields: SentField[]): void {
  sentFields.set(withoutQuery(action), fields.slice(0, 100));
}

export function maskUrl(address: string): string {
  if (!MAY_HOLD_SECRET.test(address)) return address;
  const url = address.replace(/^(\w+:\/\/)[^/?#]*@/, "$1");
  const spans = merged(urlSecrets(url, sentFields.get(withoutQuery(url))));
  return maskShapes(maskSpans(url, spans, URL_MASK), URL_MASK);
}

/** A tab's title, masked. The browser gives a page without a title its URL as one. */
export function titleWithoutAddress(title: string, url: string): string {
  const address = withoutQuery(url).replace(/^https?:\/\/(www\.)?/, "");
  const hasMore = /[?#]/.test(url) || maskUrl(url) !== url;
  return hasMore && title.includes(address) ? "" : maskText(title);
}

function withoutQuery(url: string): string {
  return url.replace(/[?#].*/s, "");
}
