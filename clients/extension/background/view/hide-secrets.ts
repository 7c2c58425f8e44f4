// Takes the secrets that flows have typed out of a text. Call it before a text is cut: a match on
// part of a secret would let an agent guess the rest, one character at a time.

const HIDDEN = "[secret]";

// A shorter one, such as a card's security code, counts only as a word of its own.
const SHORTEST_INSIDE_A_WORD = 6;
// A longer one may have been cut in the page, so whatever follows this much of it is hidden too.
const SURE_START = 48;
const SPACE = String.raw`(?:\s|\+|⏎|\\[nrt]|%(?:25)?(?:20|0A|0D|09))+`;

let patterns: RegExp[] = [];

export function setHiddenSecrets(secrets: string[]): void {
  const longestFirst = secrets.map((secret) => secret.trim()).sort((a, b) => b.length - a.length);
  patterns = longestFirst.filter(Boolean).flatMap(patternsFor);
}

export function hideSecrets(text: string): string {
  if (!patterns.length) return text;
  // The marks are not searched, since a secret may be a part of one.
  let pieces = text.split(HIDDEN);
  for (const pattern of patterns) pieces = pieces.flatMap((piece) => piece.split(pattern));
  return pieces.join(HIDDEN);
}

/** A copy of any JSON value with its secrets hidden. */
export function hideSecretsIn<T>(value: T): T {
  if (!patterns.length || !value) return value;
  if (typeof value === "string") return hideSecrets(value) as T;
  if (Array.isArray(value)) return value.map(hideSecretsIn) as T;
  if (typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, entry]) => [name, hideSecretsIn(entry)]),
  ) as T;
}

function patternsFor(secret: string): RegExp[] {
  const parts = (secret.match(/\s+|\S/gu) ?? []).map(spellingsOf);
  // A page groups the digits of a card's number.
  const gap = /^\d{12,}$/.test(secret) ? "[ -]?" : "";
  const whole = parts.join(gap);
  if (parts.length < SHORTEST_INSIDE_A_WORD)
    return [new RegExp(`(?<=^|[^a-z0-9]|%[0-9a-f]{2})${whole}(?![a-z0-9])`, "i")];
  const cut = parts.length > SURE_START ? [`${parts.slice(0, SURE_START).join(gap)}\\S*`] : [];
  return [whole, ...cut].map((source) => new RegExp(source, "i"));
}

/** As it is, or escaped for an address, for JSON, for Markdown or for HTML. */
function spellingsOf(part: string): string {
  if (/^[a-z0-9]$/i.test(part)) return part;
  if (!part.trim()) return SPACE;
  const hex = (number: number, digits: number) => number.toString(16).padStart(digits, "0");
  const units = part.split("").map((unit) => `\\u${hex(unit.charCodeAt(0), 4)}`);
  const inAddress = [...new TextEncoder().encode(part)].map((byte) => `%(?:25)?${hex(byte, 2)}`);
  const inJson = units.map((unit) => `\\${unit}`);
  const inHtml = String.raw`&#?\w{2,8};`;
  return `(?:${inHtml}|${inAddress.join("")}|${inJson.join("")}|\\\\{0,3}${units.join("")})`;
}
