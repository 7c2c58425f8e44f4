export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** What is not a JSON object reads as an empty one, which means nothing. */
export function parseObject(text: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
}

/** Page text can hold half of a surrogate pair, and strict JSON parsers refuse the whole frame. */
export function toJson(value: object): string {
  return JSON.stringify(value, (_key, item) =>
    typeof item === "string" ? item.toWellFormed() : item,
  );
}
