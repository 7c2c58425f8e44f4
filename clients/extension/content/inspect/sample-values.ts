// Makes up a value that a field's own rules accept.

// Text that a page turns into a number must still be one, or its request would seem mistyped.
const TEXT = "100";
const BY_KIND: Record<string, string> = {
  email: "audit@example.com",
  url: "https://example.com/",
  tel: "2025550100",
  number: "1",
  search: "a",
  textarea: "Sample text",
  time: "12:00",
};
const ALPHABET = [..."1aA0bB2cC3456789defghijklmnopqrstuvwxyzDEFGHIJKLMNOPQRSTUVWXYZ-_.@+#/: "];
const TOKEN =
  /\\[pPu]\{[^}]*\}|\\.|\[(?:\\.|[^\]])*\]|\(\?(?:<?[=!]|<\w+>|:)|\{\d+,?\d*\}\??|[*+?]\??|./gsu;
const MAX_LENGTH = 500;

export function sampleFor(field: HTMLInputElement | HTMLTextAreaElement): string {
  const { type, inputMode, autocomplete, name, placeholder, minLength, maxLength } = field;
  const { min = "", max = "", pattern = "" } = field as Partial<HTMLInputElement>;
  const kinds = type === "text" ? [inputMode, autocomplete, name] : [type];
  const byKind = kinds.find((kind) => Object.hasOwn(BY_KIND, kind));
  const usual =
    dateFor(type) ??
    BY_KIND[byKind ?? ""] ??
    (placeholder.includes("@") ? BY_KIND.email : TEXT) ??
    TEXT;
  const fitted = usual
    .padStart(Math.min(minLength, MAX_LENGTH), "1")
    .slice(0, maxLength < 0 ? undefined : maxLength);
  const matches = pattern ? [1, 3, 8, minLength].map((times) => matchOf(pattern, times)) : [];
  const step = field.getAttribute("step") ?? "";
  const candidates = [fitted, min, max, step, ...matches, placeholder];
  // The page sees nothing of a copy.
  const copy = document.createElement("input");
  for (const rule of ["type", "pattern", "min", "max", "step", "value"])
    if (field.hasAttribute(rule)) copy.setAttribute(rule, field.getAttribute(rule) ?? "");
  const fits = (value: string) => {
    copy.value = value;
    const hasLength = value.length >= minLength && (maxLength < 0 || value.length <= maxLength);
    return copy.value !== "" && hasLength && copy.validity.valid;
  };
  return candidates.find(fits) ?? fitted;
}

function dateFor(type: string): string | undefined {
  const day = new Date().toISOString().slice(0, 10);
  const week = `${day.slice(0, 4)}-W10`;
  return { date: day, "datetime-local": `${day}T12:00`, month: day.slice(0, 7), week }[type];
}

/** A text that probably matches, with each open repetition made `times` times. */
function matchOf(pattern: string, times: number): string {
  const tokens = [...(pattern.match(TOKEN) ?? [])];
  // Reads to the end of a group, and gives a match of its first alternative.
  const group = (): string => {
    const parts: string[] = [];
    let first: string | undefined;
    for (let token = tokens.shift(); token && token !== ")"; token = tokens.shift()) {
      const count = countOf(token, Math.max(1, times));
      if (token === "|") first ??= parts.join("");
      else if (count !== undefined)
        parts.push((parts.pop() ?? "").repeat(Math.min(count, MAX_LENGTH)).slice(0, MAX_LENGTH));
      else if (/^\(\?<?[=!]/.test(token)) group();
      else parts.push(token.startsWith("(") ? group() : characterFor(token));
    }
    return first ?? parts.join("");
  };
  return group();
}

function countOf(token: string, times: number): number | undefined {
  const [, least, comma, most] = /^\{(\d+)(,?)(\d*)\}/.exec(token) ?? [];
  if (least) return Math.max(Number(least), comma ? Math.min(times, Number(most || times)) : 0);
  return { "*": times, "+": times, "?": 0 }[token.charAt(0)];
}

function characterFor(token: string): string {
  if (/^(\^|\$|\\[bB])$/.test(token)) return "";
  // The browser ignores a pattern that is not valid, and so takes any character here.
  const tester = Object.assign(document.createElement("input"), { pattern: token });
  const isMatch = (value: string) => Object.assign(tester, { value }).validity.valid;
  return [...ALPHABET, ...token].find(isMatch) ?? "";
}
