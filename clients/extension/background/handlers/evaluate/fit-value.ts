// Shortens a JSON value from its end, so that it stays JSON and each cut shows.

import { head } from "../../privacy/clip.ts";

const MAX_DEPTH = 30;
const MORE = /^(?:… )?(\d+) more$/;

/** The longest start of the value for which `fits` holds, of `maxLength` characters at most. */
export function fitValue(
  value: unknown,
  maxLength: number,
  fits: (value: unknown, isCut: boolean) => boolean,
): { value: unknown; isCut: boolean } {
  const whole = truncate(value, maxLength);
  if (fits(whole.value, whole.isCut)) return whole;
  let [low, high] = [0, maxLength];
  while (high - low > 1 + low / 50) {
    const middle = Math.floor((low + high) / 2);
    if (fits(truncate(value, middle).value, true)) low = middle;
    else high = middle;
  }
  return truncate(value, low);
}

function truncate(value: unknown, maxLength: number): { value: unknown; isCut: boolean } {
  let left = maxLength;
  let isCut = false;
  const cut = (mark: string): string => {
    isCut = true;
    return mark;
  };
  const text = (whole: string): string => {
    const start = head(whole, Math.max(left, 0));
    left -= start.length + 2;
    return (start.length < whole.length ? cut(`${start}…`) : whole).toWellFormed();
  };
  // The page may have left out some already.
  const rest = (all: unknown[], shown: number): string => {
    const last = all.at(-1);
    const earlier = typeof last === "string" && MORE.exec(last)?.[1];
    return cut(`${all.length - shown + (earlier ? Number(earlier) - 1 : 0)} more`);
  };
  const visit = (at: unknown, depth: number): unknown => {
    if (typeof at === "string") return text(at);
    left -= typeof at === "object" ? 2 : String(at).length;
    // A forged reply can hold a number that JSON cannot.
    if (typeof at === "number" && !Number.isFinite(at)) return null;
    if (typeof at !== "object" || at === null) return at;
    if (depth > MAX_DEPTH) return cut("…");
    if (Array.isArray(at)) {
      const shown: unknown[] = [];
      while (shown.length < at.length && left > 0) shown.push(visit(at[shown.length], depth + 1));
      return shown.length < at.length ? [...shown, `… ${rest(at, shown.length)}`] : shown;
    }
    const shown: [string, unknown][] = [];
    for (const [key, inner] of Object.entries(at)) {
      if (left <= key.length) {
        shown.push(["…", rest(Object.values(at), shown.length)]);
        break;
      }
      shown.push([text(key), visit(inner, depth + 1)]);
    }
    return Object.fromEntries(shown);
  };
  return { value: visit(value, 0), isCut };
}
