// Reads a request's query, headers and body into parameters, within fixed limits.

import { fromBase64 } from "../../../protocol/base64.ts";
import { isObject, parseJson } from "../../../protocol/json.ts";
import type { RawWrite } from "../../../protocol/writes.ts";
import { counted } from "../../privacy/clip.ts";
import { graphqlLeaves } from "./graphql.ts";
import {
  ANY,
  type Leaf,
  MAX_DEPTH,
  MAX_NAME_LENGTH,
  MAX_PARAMETERS,
  type Parameter,
} from "./parameter.ts";
import { richTextOf } from "./rich-text.ts";
import { parseXml } from "./xml.ts";

export interface ParsedWrite {
  query: Parameter[];
  headers: Leaf[];
  body: Parameter[];
  /** False if a part is binary, missing or over a limit. */
  isWhole: boolean;
  /** It calls a stored GraphQL operation, whose id may be anywhere in the address. */
  isPersisted: boolean;
}

export const MAX_TEXT_LENGTH = 1_000_000;
const MAX_MULTIPART_BYTES = 20_000_000;

export const METHOD_OVERRIDE = /^(_method|x-(http-)?method(-override)?)$/i;
// These name the operation, even by a value that looks like a token.
const OPERATION_HEADER = /^(soapaction|x-amz-target|next-action)$/;
// The browser sets these, or their standard gives them another job.
const STANDARD_HEADER =
  /^((accept|sec|if|proxy)(-.*)?|authorization|baggage|cache-control|connection|content-(length|type)|cookie|dnt|host|origin|pragma|priority|referer|te|traceparent|tracestate|upgrade-insecure-requests|user-agent|x-requested-with)$/;
// Where GraphQL clients put the id of a stored operation, beside `variables` or `extensions`.
const OPERATION_ID = /^(id|(doc|document|query|operation)_?id|(query_?|sha256)?hash)$/i;
const CONTROL = /[^\P{Cc}\t\n\r\f]/u;
const FORM = /^[^\s=&]+=[^\s&]*(&[^\s&]*)*$/;
// A query string as a value. It takes two pairs, to tell it from text.
const INNER_FORM = /^[\w.%[\]-]+=[^\s&]*(&[\w.%[\]-]+=[^\s&]*)+$/;
// A JSON string, or a number outside one.
const JSON_SCALAR = /"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g;

export async function parseWrite(write: RawWrite): Promise<ParsedWrite> {
  const reader = new Reader();
  const query = reader.pairs([...new URL(write.url).searchParams]);
  const body = await reader.body(write);
  const { isWhole, isPersisted } = reader;
  const headers = headersOf(write);
  return { query, headers, body, isWhole: isWhole && !write.isPartial, isPersisted };
}

export function mediaType({ headers }: Pick<RawWrite, "headers">): string {
  return (headers["content-type"] ?? "").replace(/;.*/s, "").trim().toLowerCase();
}

/** Undefined for bytes that are not UTF-8 text. A cut may have split the last character. */
export function decodeText(bytes: Uint8Array): string | undefined {
  const text = new TextDecoder().decode(bytes, { stream: bytes.length >= MAX_TEXT_LENGTH });
  return text.includes("\uFFFD") || CONTROL.test(text) ? undefined : text;
}

function headersOf({ headers }: RawWrite): Leaf[] {
  // SOAP 1.2 names its action in the content type.
  const [, action] = /;\s*action=("[^"]*"|[^;]*)/i.exec(headers["content-type"] ?? "") ?? [];
  return Object.entries(action ? { ...headers, soapaction: action } : headers)
    .filter(([name]) => !STANDARD_HEADER.test(name))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) =>
      OPERATION_HEADER.test(name) || METHOD_OVERRIDE.test(name)
        ? { name, value, identity: value }
        : { name, value },
    );
}

class Reader {
  isWhole = true;
  isPersisted = false;
  private parametersLeft = MAX_PARAMETERS;
  private charactersLeft = 2 * MAX_TEXT_LENGTH;

  async body(write: RawWrite): Promise<Parameter[]> {
    const { body, headers } = write;
    if (!body?.length) return [];
    if (Array.isArray(body)) return this.pairs(body);
    const type = mediaType(write);
    if (type === "multipart/form-data" && body.length <= MAX_MULTIPART_BYTES) {
      const form = await parseMultipart(body, headers["content-type"] ?? "");
      if (form) return this.pairs([...form]);
    }
    const text = decodeText(body.subarray(0, MAX_TEXT_LENGTH));
    if (text === undefined || body.length > MAX_TEXT_LENGTH) this.isWhole = false;
    if (text === undefined) {
      return [{ name: "", value: `(${counted(body.length, "byte")} of binary data)` }];
    }
    // Scripts often send JSON under a form's type, and a form as plain text.
    const isForm = type === "application/x-www-form-urlencoded" ? !/^\s*[[{<]/.test(text) : false;
    if (isForm || (text.length < 10_000 && !/^[[{<]/.test(text) && FORM.test(text))) {
      // Each byte that is not UTF-8 would read as the same character.
      const pairs = [...new URLSearchParams(text)];
      if (pairs.flat().some((part) => part.includes("\uFFFD"))) this.isWhole = false;
      return this.pairs(pairs);
    }
    const parts = type === "application/graphql" ? graphqlLeaves(text) : parseXml(text);
    if (parts && parts.length <= MAX_PARAMETERS) return parts;
    return this.pairs([["", text]]);
  }

  pairs(pairs: [string, unknown][], depth = 0): Parameter[] {
    const names = pairs.map(([name]) => name);
    const isJsonRpc = names.includes("jsonrpc");
    const isPersisted =
      names.some((name) => /^(variables|extensions)$/.test(name)) && !names.includes("query");
    this.isPersisted ||= isPersisted;
    const parameters: Parameter[] = [];
    for (const [name, value] of pairs) {
      if (this.parametersLeft-- <= 0 || depth > MAX_DEPTH) {
        this.isWhole = false;
        break;
      }
      if (name.length > MAX_NAME_LENGTH) {
        this.isWhole = false;
        parameters.push(this.parameter(`${name.slice(0, MAX_NAME_LENGTH)}…`, value, depth));
        continue;
      }
      const namesOperation =
        METHOD_OVERRIDE.test(name) ||
        /^(sha256Hash|operationName)$/.test(name) ||
        (name === "method" && isJsonRpc) ||
        (isPersisted && OPERATION_ID.test(name));
      parameters.push(
        namesOperation && typeof value === "string"
          ? { name, value, identity: value }
          : this.parameter(name, value, depth),
      );
    }
    return parameters;
  }

  private parameter(name: string, value: unknown, depth: number): Parameter {
    if (value instanceof File) {
      if (!value.name && value.size === 0) return { name, value: "" };
      return { name, value: `${value.name} (file, ${counted(value.size, "byte")})`, identity: ANY };
    }
    if (typeof value === "string") return this.text(name, value, depth);
    // Nobody types `true`, `false` or `null`.
    if (!Array.isArray(value) && !isObject(value)) {
      return { name, value: String(value), identity: String(value) };
    }
    const text = richTextOf(value);
    if (text !== undefined) {
      // The markup has the addresses of its links.
      const markup = { name: "markup", value: JSON.stringify(value), identity: ANY, isMinor: true };
      return { name, children: [{ name: "text", value: text, isTyped: true }, markup] };
    }
    const entries: [string, unknown][] = Array.isArray(value)
      ? value.map((item) => ["", item])
      : Object.entries(value);
    // An empty object can name an operation, as in `{"send": {}}`.
    if (entries.length === 0) return { name, value: JSON.stringify(value) };
    return { name, children: this.pairs(entries, depth + 1) };
  }

  private text(name: string, whole: string, depth: number): Parameter {
    const value = whole.slice(0, Math.max(this.charactersLeft, 0));
    if (value.length < whole.length) this.isWhole = false;
    const inner = jsonIn(value) ?? jsonIn(textInBase64(value) ?? "");
    if (inner) return this.parameter(name, inner, depth + 1);
    this.charactersLeft -= value.length;
    if (INNER_FORM.test(value))
      return { name, children: this.pairs([...new URLSearchParams(value)], depth + 1) };
    const leaves = name === "query" ? graphqlLeaves(value) : undefined;
    if (!leaves || leaves.length > this.parametersLeft) return { name, value };
    this.parametersLeft -= leaves.length;
    return { name, children: leaves };
  }
}

/** An object or a list. Its numbers become strings, so that no digit of an amount or an id is lost. */
function jsonIn(text: string): unknown {
  if (!/^\s*[[{]/.test(text) || parseJson(text) === undefined) return;
  return parseJson(
    text.replace(JSON_SCALAR, (scalar, number) => (number ? `"${number}"` : scalar)),
  );
}

/** An operation's name in base64 must not pass for a token. */
export function textInBase64(value: string): string | undefined {
  const digits = value.replace(/={1,2}$/, "");
  if (digits.length < 12 || digits.length % 4 === 1 || /[^\w+/-]/.test(digits)) return;
  return decodeText(fromBase64(digits.replaceAll("-", "+").replaceAll("_", "/")));
}

export async function parseMultipart(body: Uint8Array<ArrayBuffer>, type: string) {
  try {
    return await new Response(body, { headers: { "content-type": type } }).formData();
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    return undefined;
  }
}
