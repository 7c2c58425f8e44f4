export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Returns undefined for a text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // It only throws a SyntaxError, whose message quotes the text and so may hold a token.
    return undefined;
  }
}

/** What is not a JSON object reads as an empty one, which means nothing. */
export function parseObject(text: string): Record<string, unknown> {
  const value = parseJson(text);
  return isObject(value) ? value : {};
}

/** An absent field reads as an empty list. */
export function listIn(object: Record<string, unknown>, field: string): unknown[] {
  const list = object[field] ?? [];
  if (!Array.isArray(list)) throw new Error(`"${field}" must be a list.`);
  return list;
}

/** Page text can hold half of a surrogate pair, and strict JSON parsers refuse the whole frame. */
export function toJson(value: object): string {
  return JSON.stringify(value, (_key, item) =>
    typeof item === "string" ? item.toWellFormed() : item,
  );
}
