// Makes up a value that a field's own rules accept.

// Text that a page turns into a number must still be one, or its request would seem mistyped.
const TEXT = "100";
const SENTENCE = "Sample text for this field";
const EMAIL = "audit@example.com";
const ADDRESS = "https://example.com/";
const PHONE = "2025550100";
const BY_KIND = new Map([
  ["email", EMAIL],
  ["url", ADDRESS],
  ["tel", PHONE],
  ["number", "1"],
  ["spinbutton", "1"],
  ["search", "a"],
  ["textarea", SENTENCE],
]);
// What a field's name in the code, or the shape of its placeholder, suggests.
const BY_CODE: [RegExp, string][] = [
  [/mail|@/i, "email"],
  [/url\b|website|:\/\//i, "url"],
  [/phone|\btel\b/i, "tel"],
  [/(\b|_)date|Date|(\p{L})\2([./-])(\p{L})\4+\3/u, "date"],
];
const OTHERS = ["1", "sampletext", EMAIL, ADDRESS];
const LAST = [PHONE, SENTENCE, "10115"];
const ALPHABET = [..."1aA0bB2cC3456789defghijklmnopqrstuvwxyzDEFGHIJKLMNOPQRSTUVWXYZ-_.@+#/: "];
const TOKEN =
  /\\[pPu]\{[^}]*\}|\\.|\[(?:\\.|[^\]])*\]|\(\?(?:<?[=!]|<\w+>|:)|\{\d+,?\d*\}\??|[*+?]\??|./gsu;
const MAX_LENGTH = 500;

/** The likeliest first. The others are for rules that only the page's scripts know. */
export function samplesFor(field: Element): string[] {
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement))
    return [SENTENCE];
  const { type, inputMode, autocomplete, name, id, placeholder, minLength, maxLength } = field;
  const { min = "", max = "", pattern = "" } = field as Partial<HTMLInputElement>;
  const byCode = BY_CODE.find(([sign]) => sign.test(`${name} ${id} ${placeholder}`))?.[1];
  const byPopup = field.ariaHasPopup === "dialog" ? "date" : undefined;
  const kinds = type === "text" ? [inputMode, autocomplete, field.role, byCode, byPopup] : [type];
  const usual = kinds.map((kind) => dateFor(kind ?? "") ?? BY_KIND.get(kind ?? "")).find(Boolean);
  const fit = (text: string) =>
    text
      .padStart(Math.min(minLength, MAX_LENGTH), "1")
      .slice(0, maxLength < 0 ? undefined : maxLength);
  const matches = pattern ? [1, 3, 8, minLength].map((times) => matchOf(pattern, times)) : [];
  const step = field.getAttribute("step") ?? "";
  const first = fit(usual ?? TEXT);
  const others = [...OTHERS, dateFor("date") ?? "", ...LAST].map(fit);
  const candidates = [first, min, max, step, ...matches, ...others, placeholder];
  // The page sees nothing of a copy.
  const copy = document.createElement("input");
  for (const rule of ["type", "pattern", "min", "max", "step", "value"])
    if (field.hasAttribute(rule)) copy.setAttribute(rule, field.getAttribute(rule) ?? "");
  const fits = (value: string) => {
    copy.value = value;
    const hasLength = value.length >= minLength && (maxLength < 0 || value.length <= maxLength);
    return copy.value !== "" && hasLength && copy.validity.valid;
  };
  const fitting = [...new Set(candidates)].filter(fits);
  return fitting.length ? fitting : [first];
}

export function dateFor(type: string): string | undefined {
  const day = new Date().toISOString().slice(0, 10);
  const week = `${day.slice(0, 4)}-W10`;
  const dates = { date: day, "datetime-local": `${day}T12:00`, month: day.slice(0, 7), week };
  return new Map(Object.entries({ ...dates, time: "12:00" })).get(type);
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
