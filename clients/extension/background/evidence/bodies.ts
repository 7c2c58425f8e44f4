// What is kept of a body: the shape of its JSON, and the start of one that failed.

import { isObject } from "../../protocol/json.ts";
import { normalizeSpace } from "../../protocol/tree.ts";
import { ignoring } from "../lib/errors.ts";
import { cutAtWord, looksLikeToken } from "../privacy/redact.ts";

export const MAX_BODY_BYTES = 1_000_000;

/** In `received`, for a body that is no JSON, and in `error`, for one that should not be as it is. */
export const HTML_PAGE = "HTML page";
export const SIGN_IN_PAGE = "HTML page that asks for a password";
export const INVALID_JSON = "invalid JSON";
export const ERROR_IN_BODY = "error in body";

const MAX_SNIPPET_LENGTH = 1200;
const MAX_SHAPE_LENGTH = 600;
const MAX_KEYS = 12;
const MAX_DEPTH = 3;
const GRAPHQL = /^\s*(?:(?:query|mutation|subscription)\b\s*(\w+)?[^{]{0,1000})?\{\s*(\w+)/;
const PASSWORD_FIELD = /<input\b[^<>]{0,1000}\btype=["']?password/i;
const METADATA_KEY =
  /total|count|page|next|prev|cursor|limit|offset|size|more|skip|^(ok|success|status|code|message|msg|meta|links|object|url|query|q|sort|took|errors?|warnings|__typename)$/i;

interface BodySummary {
  json?: unknown;
  received?: string;
  snippet?: string;
  rows?: number;
  error?: string;
}

export function parseJson(text: string): unknown {
  try {
    // Some servers put a guard before their JSON.
    return JSON.parse(text.replace(/^(\uFEFF|\)\]\}',?|while ?\(1\);|for ?\(;;\);)/, ""));
  } catch (error) {
    return ignoring(SyntaxError)(error);
  }
}

export function isTextType(mimeType: string): boolean {
  return /json|^text\/(html|plain|xml)|^$/.test(mimeType);
}

export function summarizeBody(text: string, mimeType: string, status: number): BodySummary {
  if (!text.trim()) return {};
  const json = parseJson(text);
  const isPage = /^\s*<(!doctype|html|head|body)/i.test(text);
  const snippet = () => {
    const isMarkup = json === undefined && (isPage || /html/.test(mimeType));
    const plain = isMarkup ? textOfHtml(text) : text.slice(0, 10_000);
    return cutAtWord(normalizeSpace(plain), MAX_SNIPPET_LENGTH);
  };
  if (json !== undefined) {
    const summary = { json, received: shapeOf(json), rows: rowsOf(json) };
    if (status >= 400) return { ...summary, snippet: snippet() };
    return reportsError(json) ? { ...summary, snippet: snippet(), error: ERROR_IN_BODY } : summary;
  }
  const asksForPassword = /html/.test(mimeType) && PASSWORD_FIELD.test(text);
  const received = asksForPassword ? SIGN_IN_PAGE : isPage ? HTML_PAGE : undefined;
  if (status >= 400) return { received, snippet: snippet() };
  const isJsonLines = text.includes("\n") && parseJson(text.split("\n", 1)[0] ?? "");
  if (/[/+]json/.test(mimeType) && !isJsonLines)
    return { received, snippet: snippet(), error: INVALID_JSON };
  return isPage
    ? { received, snippet: cutAtWord(snippet(), 100) }
    : { ...(received && { received }) };
}

/** What tells apart the calls of an API that has one address. */
export function operationOf(json: unknown): string | undefined {
  if (!isObject(json)) return undefined;
  const { operationName, query, jsonrpc, method } = json;
  const [, named, firstField] = (typeof query === "string" && GRAPHQL.exec(query)) || [];
  const name = jsonrpc ? method : operationName || named || firstField;
  return typeof name === "string" && /^[\w./]{1,60}$/.test(name) ? name : undefined;
}

export function shapeOf(json: unknown): string {
  return cutAtWord(shapeAt(json, 0), MAX_SHAPE_LENGTH);
}

function shapeAt(value: unknown, depth: number): string {
  if (Array.isArray(value))
    return value.length
      ? `[${value.length}× ${depth > MAX_DEPTH ? "…" : shapeAt(value[0], depth + 1)}]`
      : "[]";
  if (!isObject(value)) return value === null ? "null" : typeof value;
  if (depth > MAX_DEPTH) return "{…}";
  const entries = Object.entries(value);
  const shown = entries.slice(0, MAX_KEYS);
  const shapes = shown.map(([, child]) => shapeAt(child, depth + 1));
  // Records that are all alike are filed under names or ids, which are data.
  const isMap =
    shapes.length > 1 && shapes.every((shape) => shape === shapes[0] && /^{./.test(shape));
  const fields = shown.map(([key], at) => `${isMap || isData(key) ? "*" : key}: ${shapes[at]}`);
  return `{${[...new Set(fields)].join(", ")}${entries.length > MAX_KEYS ? ", …" : ""}}`;
}

function isData(key: string): boolean {
  const isName = /^[A-Za-z_$@][A-Za-z_$-]{0,30}\d{0,2}$/.test(key);
  return !isName || looksLikeToken(key);
}

/** The longest list in an answer. 0 only if the answer has nothing else to say. */
function rowsOf(json: unknown): number | undefined {
  const lengths: number[] = [];
  let hasOtherData = false;
  const visit = (value: unknown, depth: number): void => {
    if (Array.isArray(value)) lengths.push(value.length);
    else if (!isObject(value) || depth > MAX_DEPTH) hasOtherData = true;
    else {
      for (const [key, child] of Object.entries(value).slice(0, 100)) {
        const isList = Array.isArray(child) && !/^(errors?|warnings|links|sort)$/i.test(key);
        if (isList || !METADATA_KEY.test(key)) visit(child, depth + 1);
      }
    }
  };
  visit(json, 0);
  const longest = Math.max(-1, ...lengths);
  return longest > 0 || (longest === 0 && !hasOtherData) ? longest : undefined;
}

function reportsError(json: unknown): boolean {
  if (!isObject(json)) return false;
  const { ok, success, status, error, errors } = json;
  const hasMessage = (value: unknown): boolean =>
    value && typeof value === "object"
      ? Object.values(value).flat().some(Boolean)
      : typeof value === "string" && value !== "";
  // A list of records with no message may be what was asked for, as on a page of logged errors.
  const areRecords = Array.isArray(errors) && isObject(errors[0]) && !("message" in errors[0]);
  const hasErrorFlag =
    ok === false || success === false || status === "error" || status === "fail" || error === true;
  return hasErrorFlag || hasMessage(error) || (hasMessage(errors) && !areRecords);
}

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

function textOfHtml(html: string): string {
  return html
    .slice(0, 50_000)
    .replace(/<(script|style|template|textarea)\b.*?(<\/\1\s*>|$)|<!--.*?(-->|$)/gis, " ")
    .replace(/<[a-z/!](?:[^>"]|"[^"]*(?:"|$))*(?:>|$)/gi, " ")
    .replace(/&(#x?)?(\w{1,6});/g, (entity, mark, name) => {
      if (!mark) return ENTITIES[name] ?? entity;
      return String.fromCharCode(Number.parseInt(name, mark === "#" ? 10 : 16));
    });
}
