// The shape of a value: its fields and their types, with no string, number or key that is data.

import { isFieldName } from "../../protocol/key-names.ts";

const MAX_DEPTH = 3;
const MAX_FIELDS = 12;
const MAX_EXAMINED = 50;

export function shapeOf(value: unknown, depth = 1): string {
  if (value === null || value === undefined || typeof value === "boolean") return String(value);
  if (typeof value === "function") return "fn";
  if (typeof value !== "object") return value === "" ? "empty string" : typeof value;
  if (Array.isArray(value)) {
    if (!value.length) return "[]";
    return `[${value.length} × ${depth > MAX_DEPTH ? "…" : shapeOfEach(value, depth + 1)}]`;
  }
  if (value instanceof Map) return `Map(${value.size})`;
  if (value instanceof Set) return `Set(${value.size})`;
  if (value instanceof Node) return "node";
  if (value instanceof Error) return "Error";
  if (value instanceof Date) return "Date";
  if (value instanceof Promise) return "Promise";
  if (value instanceof Blob) return "Blob";
  if (ArrayBuffer.isView(value)) return "bytes";
  if (Object.hasOwn(value, "$$typeof")) return "jsx";
  return depth > MAX_DEPTH ? "{…}" : `{${fieldsOf(value, Object.keys(value), depth).join(", ")}}`;
}

/** The first stands for all, so its booleans must not pass for theirs. */
function shapeOfEach(values: unknown[], depth: number): string {
  const shape = shapeOf(values[0], depth);
  return values.length > 1 ? shape.replace(/\b(true|false)\b(?!:)/g, "boolean") : shape;
}

/** Without `children`, which the tree shows. Empty if there are no others. */
export function shapeOfProps(props: object): string {
  const keys = Object.keys(props).filter((key) => key !== "children");
  return keys.length ? `{${fieldsOf(props, keys, 0).join(", ")}}` : "";
}

function fieldsOf(object: object, keys: string[], depth: number): string[] {
  const examined = keys.slice(0, MAX_EXAMINED);
  const values = examined.map((key) => ownValue(object, key));
  // Props are named in code, however alike they are.
  if (depth > 0 && isTable(examined, values)) {
    return [`${keys.length} × key: ${shapeOfEach(values, depth + 1)}`];
  }
  const named = examined.filter(isFieldName).slice(0, MAX_FIELDS);
  const fields = named.map((key) => `${key}: ${shapeOf(ownValue(object, key), depth + 1)}`);
  return keys.length > named.length ? [...fields, `+${keys.length - named.length}`] : fields;
}

/** A getter is never run: looking must not change the app. */
function ownValue(object: object, key: string): unknown {
  const field = Object.getOwnPropertyDescriptor(object, key);
  return field?.get ?? field?.value;
}

/** Whether the keys are data, as in users by name, even those that look like fields. */
function isTable(keys: string[], values: unknown[]): boolean {
  if (!keys.length) return false;
  if (keys.filter(isFieldName).length <= keys.length / 2) return true;
  const records = values.map((value) =>
    typeof value === "object" && value && !Array.isArray(value) && !ArrayBuffer.isView(value)
      ? Object.keys(value).slice(0, MAX_EXAMINED)
      : [],
  );
  const holdsItsKey = (fields: string[], index: number) =>
    fields.some((field) => ownValue(values[index] as object, field) === keys[index]);
  const areAlike = records.every((fields) => fields.length && `${fields}` === `${records[0]}`);
  return records.some(holdsItsKey) || (keys.length > 1 && areAlike);
}
