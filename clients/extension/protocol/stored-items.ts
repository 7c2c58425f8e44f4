// What may be told of a cookie or a stored item: never its value.

import { maskName } from "./key-names.ts";

export interface StoredItem {
  name: string;
  bytes: number;
  /** The earliest expiry of a JWT in the value, in ms since 1970. */
  jwtExpires?: number;
  /** The same for a field such as `expires_at`. */
  fieldExpires?: number;
}

/** `null` for a store that the browser keeps closed. */
export interface Stores {
  cookies: StoredItem[] | null;
  local: StoredItem[] | null;
  session: StoredItem[] | null;
  databases: string[] | null;
  caches: string[] | null;
}

const SEARCHED_CHARACTERS = 100_000;
const JWT_CLAIMS = /eyJ[\w-]{4,2000}\.(eyJ[\w-]+)\./g;
// Quotes may be escaped, since stores keep JSON in JSON.
const EXPIRY_FIELD =
  /(?:"exp|expir(?:es|y|ation|e)(?:[_-]?(?:at|on|time|date))?|valid_?until)\\{0,7}"\s*:\s*(?:\\{0,7}")?(\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)|\d+)/gi;
const PLAUSIBLE = { from: Date.UTC(2001, 0), to: Date.UTC(2100, 0) };

export function describeItem(name: string, value: string): StoredItem {
  const text = unwrapped(value.slice(0, SEARCHED_CHARACTERS));
  const claims = [...text.matchAll(JWT_CLAIMS)].map(([, body = ""]) => fromBase64Url(body));
  return {
    name: maskName(name),
    bytes: new TextEncoder().encode(value).length,
    jwtExpires: earliest(claims.map((json) => /"exp"\s*:\s*(\d+)/.exec(json)?.[1])),
    // The item may be such a field itself.
    fieldExpires: earliest([...`"${name}":${text}`.matchAll(EXPIRY_FIELD)].map(([, time]) => time)),
  };
}

function unwrapped(value: string): string {
  const text = value.replace(/%([2-7][\da-f])/gi, (_, hex) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  const [, encoded] = /^(?:base64-)?(eyJ[\w+/-]+)=*$/.exec(text) ?? [];
  return encoded ? fromBase64Url(encoded) : text;
}

function fromBase64Url(text: string): string {
  const whole = text.length % 4 === 1 ? text.slice(0, -1) : text;
  return atob(whole.replaceAll("-", "+").replaceAll("_", "/"));
}

function earliest(times: (string | undefined)[]): number | undefined {
  const plausible = times
    .map((time = "") => {
      if (!/^\d+$/.test(time)) return Date.parse(time);
      return Number(time) * (time.length > 11 ? 1 : 1000);
    })
    .filter((time) => time > PLAUSIBLE.from && time < PLAUSIBLE.to);
  return plausible.length ? Math.min(...plausible) : undefined;
}
