// This folder reads a request that a page is about to send. It decides whether the request only
// reads, puts it into the form that the person sees, and tells its kind, by which the person can
// allow others like it. This file does the first two.

import { parseJson } from "../../../protocol/json.ts";
import type { RawWrite, ShownField, ShownWrite } from "../../../protocol/writes.ts";
import { SECRET_MASK } from "../../privacy/flow-secret-mask.ts";
import { cutAtWord } from "../../privacy/redact.ts";
import { queryIn } from "./graphql.ts";
import { kindOf } from "./kind.ts";
import { Mask } from "./mask.ts";
import { ANY, type Field, flatten, MAX_NAME_LENGTH, zerosLast } from "./parameter.ts";
import { decodeText, MAX_TEXT_LENGTH, METHOD_OVERRIDE, mediaType, parseWrite } from "./parse.ts";
import { findTyped, normalize, type WriteContext } from "./typed.ts";
import { generalize, isToken } from "./variable-parts.ts";

export type { WriteContext };

// Safe by RFC 4918, RFC 3253, RFC 5323 and the HTTP QUERY method's specification.
const SAFE_METHOD = /^(QUERY|PROPFIND|REPORT|SEARCH)$/;
const JSON_TYPE = /^(application\/(.*\+)?json|text\/plain|)$/;
const MAX_FIELDS = 100;
const MAX_VALUE_LENGTH = 10_000;
const MAX_SHORT_VALUE_LENGTH = 200;
// Once this much is shown, further values are cut short.
const MAX_TOTAL_LENGTH = 40_000;

/** Whether its protocol says that it only reads, as a GraphQL query does. */
export function isRead(write: RawWrite, entered: string[] = []): boolean {
  const { method, headers, body, isPartial } = write;
  const query = [...new URL(write.url).searchParams];
  if (isPartial || Array.isArray(body) || (body?.length ?? 0) > MAX_TEXT_LENGTH) return false;
  const names = [...Object.keys(headers), ...query.map(([name]) => name)];
  if (names.some((name) => METHOD_OVERRIDE.test(name))) return false;
  const text = body ? decodeText(body) : "";
  if (text === undefined) return false;
  if (SAFE_METHOD.test(method)) return !/\b_method\b/.test(text);
  if (method !== "POST") return false;

  const type = mediaType(write);
  const json = JSON_TYPE.test(type) ? parseJson(text) : undefined;
  const queries = (type === "application/graphql" ? [{ query: text }] : [json].flat()).map(queryIn);
  // A page may send whatever is typed into it under the name `query`.
  const typed = new Set(entered.map(normalize));
  if (queries.some((each) => !each || typed.has(normalize(each.text)))) return false;
  // Clients repeat the operation's name in the address. Anything else there may name another.
  const repeatsName = ([name, value]: [string, string]) =>
    queries.some((each) => each?.name === (value || name));
  return queries.length > 0 && query.every(repeatsName);
}

export async function describeWrite(write: RawWrite, context: WriteContext): Promise<ShownWrite> {
  const { method } = write;
  const url = new URL(write.url);
  const parsed = await parseWrite(write);
  const fields = [...flatten(parsed.body), ...flatten(parsed.query)];
  const typed = findTyped(fields, context);
  const mask = new Mask(context, fields);

  const headers = flatten(parsed.headers).map(headerToShow);
  const isEntered = (field: Field) => typed.has(field) && field.value !== "";
  const isMinor = (field: Field) =>
    field.isMinor || /^(|null|\[\])$/.test(field.value) || isToken(field.name, field.value);
  const others = [...fields.filter((field) => !isEntered(field)), ...headers].sort(zerosLast);
  const major = [...fields.filter(isEntered), ...others.filter((field) => !isMinor(field))];
  const minor = others.filter(isMinor);

  let isCut = !parsed.isWhole || major.length > MAX_FIELDS || minor.length > MAX_FIELDS;
  let room = MAX_TOTAL_LENGTH;
  const cut = (text: string, length: number) => {
    isCut ||= text.length > length;
    return cutAtWord(text, length);
  };
  const show = (field: Field): ShownField => {
    const length = room > 0 ? MAX_VALUE_LENGTH : MAX_SHORT_VALUE_LENGTH;
    // Masking takes time, so what is far beyond the cut goes first.
    const value = cut(mask.field({ ...field, value: cut(field.value, 2 * length) }), length);
    room -= value.length;
    // A form sends each line break as two characters.
    const lines = value.replaceAll("\r\n", "\n");
    return [cut(mask.text(cut(field.path, 2 * MAX_NAME_LENGTH)), MAX_NAME_LENGTH), lines];
  };
  const shown = {
    path: mask.path(cut(url.pathname, MAX_VALUE_LENGTH)),
    fields: major.slice(0, MAX_FIELDS).map(show),
    minorFields: minor.slice(0, MAX_FIELDS).map(show),
    query: flatten(parsed.query)
      .filter(({ path, value }) => path.length + value.length <= MAX_SHORT_VALUE_LENGTH)
      .slice(0, MAX_FIELDS)
      .map((field): ShownField => [mask.text(field.path), mask.field(field)]),
  };
  const kind = await kindOf({ ...parsed, method, url, fields, typed }, context, mask);
  return { method, origin: url.origin, ...shown, isCut, kind };
}

/** A random value in a header is a token, whatever its name. */
function headerToShow(field: Field): Field {
  const isRandom = field.identity === undefined && generalize(field) === ANY;
  const value = isRandom ? SECRET_MASK : field.value;
  return { ...field, path: `${field.path} (header)`, value, isMinor: isRandom };
}
