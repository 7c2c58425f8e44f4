// Checks a tool's arguments for names, types, choices and ranges. The schema is the page's, and a full
// validator would run its patterns and references in the service worker for as long as they take.

import { isObject } from "../../protocol/json.ts";

const IS_OF_TYPE = new Map<unknown, (value: unknown) => boolean>([
  ["string", (value) => typeof value === "string"],
  ["number", (value) => typeof value === "number"],
  ["integer", Number.isInteger],
  ["boolean", (value) => typeof value === "boolean"],
  ["null", (value) => value === null],
  ["array", Array.isArray],
  ["object", isObject],
]);

/** The first fault. What is not understood in a schema allows any value. */
export function faultIn(value: unknown, schema: unknown, path: string): string | undefined {
  if (!isObject(schema) || (value === null && schema.nullable)) return undefined;
  const types = [schema.type].flat();
  if (!types.some((type) => IS_OF_TYPE.get(type)?.(value) ?? true))
    return `${path} must be of type ${types.join(" or ")}`;
  const choices = "const" in schema ? [schema.const] : schema.enum;
  if (Array.isArray(choices) && !(value instanceof Object) && !choices.includes(value))
    return `${path} must be one of ${choices.map((one) => JSON.stringify(one)).join(", ")}`;
  const forms = schema.anyOf ?? schema.oneOf;
  const faults = Array.isArray(forms) ? forms.map((form) => faultIn(value, form, path)) : [];
  if (faults.length && faults.every(Boolean)) return faults.join(", or ");
  if (typeof value === "number") return rangeFault(value, schema, path);
  if (isObject(value)) return memberFault(value, schema, path);
  if (!Array.isArray(value) || schema.prefixItems) return undefined;
  return value.map((item, at) => faultIn(item, schema.items, `${path}[${at}]`)).find(Boolean);
}

type Members = Record<string, unknown>;

function rangeFault(value: number, { minimum, maximum }: Members, path: string) {
  if (typeof minimum === "number" && value < minimum) return `${path} must be at least ${minimum}`;
  if (typeof maximum === "number" && value > maximum) return `${path} must be at most ${maximum}`;
  return undefined;
}

function memberFault(value: Members, schema: Members, path: string): string | undefined {
  const required = Array.isArray(schema.required) ? schema.required : [];
  const missing = required.filter((name) => !Object.hasOwn(value, name));
  if (missing.length) return `${path} must have ${missing.join(", ")}`;
  const known = isObject(schema.properties) ? schema.properties : {};
  const isClosed = schema.additionalProperties === false && !schema.patternProperties;
  const faults = Object.entries(value).map(([name, member]) =>
    Object.hasOwn(known, name) || !isClosed
      ? faultIn(member, known[name], `${path}.${name}`)
      : `${path} cannot have ${name}, only ${Object.keys(known).join(", ") || "nothing"}`,
  );
  return faults.find(Boolean);
}
