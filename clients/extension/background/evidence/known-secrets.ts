// The secrets that a tab was seen to hold, so that an echo of one is known in any wording.
// They are never stored.

import { cookiesIn, namesCredential } from "../../protocol/secret-words.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { maskFlowSecrets } from "../privacy/flow-secret-mask.ts";
import { looksLikeToken, redactText, redactUrl } from "../privacy/redact.ts";
import { URL_MASK } from "../privacy/urls.ts";
import { parseJson } from "./bodies.ts";

const MIN_LENGTH = 3;
const MAX_LENGTH = 4000;
// A shorter one is masked only where it is a word of its own.
const MIN_SUBSTRING_LENGTH = 6;
const MAX_VALUES = 500;
const PLAIN = /^([A-Z]?[a-z]{0,9}|[\d.-]{0,7}|[a-z]{2}[_-][A-Z]{2}|(\/|https?:).*)$/s;
const FORM_PART = /; name="([^"]{1,100})"\r\n\r\n(.*)/g;
const NO_SECRET = /^(true|false|null|undefined|none|bearer|basic)$/i;

export class KnownSecrets {
  // Apart, so that no flood of cookies pushes a password out.
  private readonly fieldValues = new BoundedMap<string, string[]>(100);
  private readonly others = new BoundedMap<string, string[]>(1000);
  private longestFirst: string[] | undefined;

  addField(value: string): void {
    this.add(value, this.fieldValues);
  }

  /** What is masked in the page's text. */
  addMasked(values: string[]): void {
    for (const value of values.slice(0, MAX_VALUES)) this.add(value);
  }

  /** A cookie, a stored value or a hidden input. `dark` and `true` are not worth hiding. */
  addStored(name: string, value: string): void {
    const json = /^[[{"]/.test(value) ? parseJson(value) : undefined;
    if (typeof json === "string") this.addStored(name, json);
    else if (json !== undefined) this.addJson(json, isOpaque, name);
    else if (namesCredential(name) || !PLAIN.test(value)) this.add(value);
  }

  addHeaders(headers: Record<string, string>): void {
    for (const [name, value] of Object.entries(headers)) {
      if (name === "cookie") this.addCookies(value);
      else if (name === "set-cookie") this.addCookies(value.replace(/;.*/g, ";"));
      else if (namesCredential(name) && !name.startsWith("access-control"))
        this.add(value.replace(/^\w+ /, ""));
    }
  }

  /** A query string, a form or JSON that the page sent. */
  addSent(text: string): void {
    const json = parseJson(text);
    if (json !== undefined) this.addJson(json, () => false);
    else {
      const parts = [...text.matchAll(FORM_PART)].map(
        ([, name = "", value = ""]) => [name, value] as const,
      );
      for (const [name, value] of /\s/.test(text) ? parts : new URLSearchParams(text))
        if (namesCredential(name) && !/^\d{1,3}$/.test(value)) this.add(value);
    }
  }

  /** Under `password`, a response more often has an error message than a password. */
  addReceived(json: unknown): void {
    for (const { value, isNamed } of leavesOf(json, ""))
      if (isNamed && isOpaque(value)) this.add(value);
  }

  mask(text: string): string {
    return maskAll(text, this.all);
  }

  /** For the many parts of a long JSON text. It looks only for the secrets that the whole has. */
  maskerFor(json: string): (part: string) => string {
    const present = this.all.filter((secret) => json.includes(JSON.stringify(secret).slice(1, -1)));
    return (part) => maskAll(part, present);
  }

  redactText(text: string): string {
    return redactText(this.mask(text));
  }

  /** The origin stays, since grants are judged by it. */
  redactUrl(url: string): string {
    const masked = url.replace(/(?<=^\w+:\/\/[^/?#]*)[/?#].*/s, (rest) => this.mask(rest));
    return withSegmentsOf(url, redactUrl(masked));
  }

  private get all(): string[] {
    this.longestFirst ??= [...this.fieldValues.values(), ...this.others.values()]
      .flat()
      .sort((one, other) => other.length - one.length);
    return this.longestFirst;
  }

  private addCookies(line: string): void {
    for (const [name, value] of cookiesIn(line)) this.addStored(name, value);
  }

  private addJson(json: unknown, isPrivate: (value: string) => boolean, name = ""): void {
    for (const { value, isNamed } of leavesOf(json, name))
      if ((isNamed && !/^\d{1,3}$/.test(value)) || isPrivate(value)) this.add(value);
  }

  private add(value: string, pool = this.others): void {
    if (value.trim().length < MIN_LENGTH || value.length > MAX_LENGTH || NO_SECRET.test(value))
      return;
    if (!pool.has(value)) this.longestFirst = undefined;
    pool.set(value, pool.get(value) ?? encodingsOf(value.toWellFormed()));
  }
}

function maskAll(text: string, secrets: string[]): string {
  let result = maskFlowSecrets(text);
  for (const secret of secrets) {
    if (!result.includes(secret)) continue;
    result = result.replaceAll(secret, (_, at: number, all: string) => {
      const isInWord = /[a-z\d]/i.test((all[at - 1] ?? "") + (all[at + secret.length] ?? ""));
      return isInWord && secret.length < MIN_SUBSTRING_LENGTH ? secret : URL_MASK;
    });
  }
  return result;
}

/** One mask may have taken several segments of a path, which would then look like another route. */
function withSegmentsOf(url: string, redacted: string): string {
  const path = /(?<=^\w+:\/\/[^/?#]*)\/[^?#]*/;
  const segments = path.exec(url)?.[0].split("/") ?? [];
  return redacted.replace(path, (shown) => {
    const left = shown.split("/");
    const lost = segments.length - left.length;
    if (lost <= 0) return shown;
    const first = left.findIndex((segment) => segment.includes(URL_MASK));
    const last = left.findLastIndex((segment) => segment.includes(URL_MASK));
    if (first < 0) return shown;
    const hidden = Array(last - first + 1 + lost).fill(URL_MASK);
    return [...left.slice(0, first), ...hidden, ...left.slice(last + 1)].join("/");
  });
}

function isOpaque(value: string): boolean {
  const isMixed = /^[\w.~+/=-]{8,}$/.test(value) && /\d/.test(value) && /[a-z]/i.test(value);
  return (isMixed && !PLAIN.test(value)) || looksLikeToken(value);
}

function leavesOf(json: unknown, name: string): { value: string; isNamed: boolean }[] {
  const leaves: { value: string; isNamed: boolean }[] = [];
  const queue: [string, unknown][] = [[name, json]];
  for (const [key, value] of queue) {
    if (typeof value === "string" || typeof value === "number")
      leaves.push({ value: String(value), isNamed: namesCredential(key) });
    else if (value && typeof value === "object") {
      for (const [inner, child] of Object.entries(value).slice(0, MAX_VALUES - queue.length))
        queue.push([Array.isArray(value) ? key : inner, child]);
    }
  }
  return leaves;
}

function encodingsOf(value: string): string[] {
  const inJson = JSON.stringify(value).slice(1, -1);
  const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const bytes = String.fromCharCode(...new TextEncoder().encode(value));
  const encodings = [
    value,
    value.replace(/\s+/g, " ").trim(),
    inJson,
    inJson.replace(/[^ -~]/g, escaped),
    inJson.replaceAll("/", "\\/"),
    encodeURI(value),
    encodeURIComponent(value),
    new URLSearchParams({ v: value }).toString().slice(2),
    ...(value.length >= MIN_SUBSTRING_LENGTH ? [btoa(bytes).replace(/=+$/, "")] : []),
  ];
  return [...new Set(encodings)];
}
