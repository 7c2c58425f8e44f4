// The types in a query or a body, without its values. An audit holds them against a contract.

import type { Shape } from "../../protocol/generated.ts";
import { isObject } from "../../protocol/json.ts";

export type FormField = [name: string, value: string | Blob | undefined];

export const MAX_NAME_LENGTH = 80;

const MAX_DEPTH = 10;
const MAX_SHAPES = 500;
const MAX_ITEMS = 1000;
const MAX_DISTINCT_ITEMS = 20;

export function shapeOfJson(json: unknown): Shape {
  return new Walk().shapeOf(json, 0);
}

/** A value is undefined where the browser does not say whether it is a text or a file. */
export function shapeOfForm(fields: FormField[]): Shape {
  const byName = Map.groupBy(fields, ([name]) => name);
  const entries = [...byName].map(([name, same]) => {
    const values = same.map(([, value]) => value);
    return [name, values.length > 1 ? values : values[0]];
  });
  return shapeOfJson(Object.fromEntries(entries));
}

/** Leaves out each field whose name is not to be shown. */
export function withNames(shape: Shape, isShown: (name: string) => boolean): Shape {
  if (shape.items)
    return { ...shape, items: distinct(shape.items.map((item) => withNames(item, isShown))) };
  if (!shape.fields) return shape;
  const all = Object.entries(shape.fields);
  const shown = areRecords(all.map(([, field]) => field))
    ? []
    : all.filter(([name]) => isShown(name));
  const fields = Object.fromEntries(shown.map(([name, each]) => [name, withNames(each, isShown)]));
  return { ...shape, fields, ...(shown.length < all.length && { partial: true }) };
}

/** Records that are all alike are filed under names or ids. Two may be a sender and a recipient. */
function areRecords(fields: Shape[]): boolean {
  const hasFields = (field: Shape) => Object.keys(field.fields ?? {}).length > 0;
  return fields.length > 2 && fields.every(hasFields) && distinct(fields).length === 1;
}

function distinct(shapes: Shape[]): Shape[] {
  return [...new Map(shapes.map((shape) => [keyOf(shape), shape])).values()];
}

/** The same for the same fields in another order. */
function keyOf({ fields = {}, items = [], ...rest }: Shape): string {
  const named = Object.entries(fields).map(([name, field]) => `${name}:${keyOf(field)}`);
  return `${JSON.stringify(rest)}{${named.sort()}}[${items.map(keyOf).sort()}]`;
}

class Walk {
  private shapesLeft = MAX_SHAPES;

  shapeOf(value: unknown, depth: number): Shape {
    this.shapesLeft--;
    if (value === null) return { type: "null" };
    if (typeof value === "string") return shapeOfString(value);
    if (typeof value === "boolean") return { type: "boolean" };
    if (typeof value === "number") return { type: Number.isInteger(value) ? "integer" : "number" };
    if (value instanceof Blob) return { type: "file" };
    if (depth >= MAX_DEPTH) return { type: "unknown" };
    if (Array.isArray(value)) return this.array(value, depth);
    return isObject(value) ? this.object(value, depth) : { type: "unknown" };
  }

  private object(value: Record<string, unknown>, depth: number): Shape {
    const names = Object.keys(value);
    const fields: [string, Shape][] = [];
    for (const name of names) {
      if (this.shapesLeft <= 0) break;
      if (name.length <= MAX_NAME_LENGTH) fields.push([name, this.shapeOf(value[name], depth + 1)]);
    }
    const partial = fields.length < names.length;
    return { type: "object", fields: Object.fromEntries(fields), ...(partial && { partial }) };
  }

  private array(values: unknown[], depth: number): Shape {
    const items = new Map<string, Shape>();
    let read = 0;
    for (const value of values.slice(0, MAX_ITEMS)) {
      const { shapesLeft } = this;
      if (shapesLeft <= 0 || items.size >= MAX_DISTINCT_ITEMS) break;
      const item = this.shapeOf(value, depth + 1);
      const key = keyOf(item);
      if (items.has(key)) this.shapesLeft = shapesLeft;
      else items.set(key, item);
      read++;
    }
    const partial = read < values.length;
    return { type: "array", items: [...items.values()], ...(partial && { partial }) };
  }
}

function shapeOfString(text: string): Shape {
  if (!text) return { type: "string", empty: true };
  if (/^(true|false)$/.test(text)) return { type: "string", parsesAs: "boolean" };
  if (/^[+-]?\d+$/.test(text)) return { type: "string", parsesAs: "integer" };
  const isNumber = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text);
  return isNumber ? { type: "string", parsesAs: "number" } : { type: "string" };
}
