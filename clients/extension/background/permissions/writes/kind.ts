// The kind of a request is all of it but what is known to be data: typed text, ids, tokens and
// times. So two requests that differ in anything else, which may be the name of an operation, are
// of two kinds. A mistake costs the person one more question.

import { toBase64 } from "../../../protocol/base64.ts";
import type { WriteKind } from "../../../protocol/writes.ts";
import { clip } from "../../privacy/clip.ts";
import type { Mask } from "./mask.ts";
import { ANY, type Field, flatten, type Leaf, type Parameter, zerosLast } from "./parameter.ts";
import type { ParsedWrite } from "./parse.ts";
import { type Match, normalize, type WriteContext } from "./typed.ts";
import { generalize, isFlag, isToken, withoutVariableParts } from "./variable-parts.ts";

export interface ReadWrite extends ParsedWrite {
  method: string;
  url: URL;
  /** Of the query and the body. */
  fields: Field[];
  typed: Map<Field, Match>;
}

// A longer token may be a whole encoded message.
const MAX_TOKEN_LENGTH = 64;
const MAX_LABELS = 8;
const MAX_LABEL_LENGTH = 60;
const MAX_ADDRESS_LENGTH = 300;

export async function kindOf(
  write: ReadWrite,
  context: WriteContext,
  mask: Mask,
): Promise<WriteKind | undefined> {
  if (!write.isWhole) return;
  const { method, url, query, headers, body, typed } = write;
  const fields = [...write.fields, ...flatten(headers)];
  const values = new Map(fields.map((field) => [field.leaf, identityOf(field, typed.get(field))]));
  const path = pathOf(write);
  // A digest would not hide a short secret.
  if ([path, ...values.values()].some((text) => mask.hasKnownSecret(text))) return;
  if (fields.some((field) => mask.isPartOfSecret(field) && values.get(field.leaf) !== ANY)) return;
  if (isOpaque(write, values)) return;

  const parts = [query, headers, body].map((parameters) => canonical(parameters, values));
  const bytes = new TextEncoder().encode(JSON.stringify([method, url.origin, path, parts]));
  const id = toBase64(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));

  const entered = new Set(context.entered.map(normalize));
  const label = (text: string) => clip(mask.text(text), MAX_LABEL_LENGTH);
  const nameOf = ({ name, path }: Field) =>
    label(entered.has(normalize(name)) && !typed.size ? "…" : name || path || "text");
  // A flag that a text field happens to hold too, as a pager's "1", gives nothing away.
  const wordOf = (field: Field) =>
    typed.has(field) && !isFlag(field.value) ? "…" : label(mask.field(field));
  const operation = fields
    .filter((field) => isWorthNaming(field, values.get(field.leaf)))
    .sort(zerosLast)
    .slice(0, 2 * MAX_LABELS)
    .map((field) => `${nameOf(field)}=${wordOf(field)}`);
  const free = [...typed].filter(([, { isCertain }]) => isCertain).map(([field]) => field);
  const variable = fields.filter(
    (field) => !free.includes(field) && isVariableData(field, values.get(field.leaf)),
  );
  const names = [...new Set(variable.map(nameOf))];
  const address = mask
    .path(path.replaceAll(ANY, "*"))
    .split("/")
    .map((segment) => (entered.has(normalize(decodeSegment(segment))) ? "…" : segment));
  return {
    id,
    method,
    address: clip(url.origin + address.join("/"), MAX_ADDRESS_LENGTH),
    operation: [...new Set(operation)].slice(0, MAX_LABELS).join(", "),
    typed: [...new Set(free.slice(0, MAX_LABELS).map(nameOf))],
    hasVariablePath: path.includes(ANY),
    variable: names.length > MAX_LABELS ? [...names.slice(0, MAX_LABELS), "…"] : names,
  };
}

function identityOf(field: Field, match: Match | undefined): string {
  if (field.identity !== undefined) return field.identity;
  // A value must not be able to spell the wildcard.
  if (field.value.includes(ANY)) return JSON.stringify(field.value);
  if (!match?.isCertain) return generalize(field);
  return match.rest?.map(withoutVariableParts).join(ANY) ?? ANY;
}

/** A number is a record's id. But one digit at the end of a POST's path may be a code. */
function pathOf({ method, url, isPersisted }: ReadWrite): string {
  if (isPersisted) return url.pathname;
  return url.pathname
    .split("/")
    .map((segment, index, all) => {
      const mayBeCode = method === "POST" && segment.length === 1 && !all[index + 1];
      return /^\d+$/.test(segment) && !mayBeCode ? ANY : withoutVariableParts(segment);
    })
    .join("/");
}

/** Whether all that the request has to say may be inside something encoded. */
function isOpaque({ fields, typed }: ReadWrite, values: Map<Leaf, string>): boolean {
  const encoded = fields.filter(
    (field) =>
      values.get(field.leaf) === ANY &&
      field.identity === undefined &&
      !typed.has(field) &&
      !isToken(field.name, field.value) &&
      (field.path === "" || field.value.length > MAX_TOKEN_LENGTH),
  );
  const isReadable = (field: Field) =>
    typed.has(field) || /\p{L}/u.test(values.get(field.leaf) ?? "");
  return encoded.length > 0 && !fields.some(isReadable);
}

/** Order counts, as it does for some servers. A list of like records is one kind at any length. */
function canonical(parameters: Parameter[], values: Map<Leaf, string>): string {
  const parts: string[] = [];
  for (const parameter of parameters) {
    const isGroup = "children" in parameter;
    const value = isGroup
      ? `(${canonical(parameter.children, values)})`
      : JSON.stringify(values.get(parameter));
    const part = JSON.stringify(parameter.name) + value;
    const mayRepeat = isGroup || values.get(parameter) === ANY;
    if (!mayRepeat || part !== parts.at(-1)) parts.push(part);
  }
  return parts.join();
}

function isWorthNaming({ value, isMinor, identity }: Field, kept = ANY): boolean {
  if (isMinor || value === "" || kept !== (identity ?? value) || kept === ANY) return false;
  return identity !== undefined || value.length <= MAX_LABEL_LENGTH;
}

/** A token differs too, but says nothing about what the request does. */
function isVariableData({ name, value, identity }: Field, kept = ""): boolean {
  return identity === undefined && kept.includes(ANY) && !isToken(name, value);
}

function decodeSegment(segment: string): string {
  return new URLSearchParams(`v=${segment}`).get("v") ?? "";
}
