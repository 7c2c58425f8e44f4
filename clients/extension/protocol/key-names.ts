// Tells a name that a programmer wrote from a key that is data: an id, an address, a token.

const MAX_NAME_LENGTH = 80;
const MAX_WORD_LENGTH = 16;
const NUMBERED_WORDS =
  /^([a-z]\d{1,2}|(line|address|step|oauth|auth|utf|base|sha|md|ipv|web|ga)\d{1,3}|i18n(ext)?|l10n|a11y|2fa)$/;
const ADDRESS = /[^\s:|/]*(@|%40)[^\s:|/@]+\.[^\s:|/]+/g;

function isWord(word: string): boolean {
  if (/\d/.test(word)) return NUMBERED_WORDS.test(word);
  const vowels = word.replace(/[^aeiouy]/g, "").length;
  return (
    word.length <= MAX_WORD_LENGTH &&
    !/[^aeiouy]{6}/.test(word) &&
    (word.length < 10 || vowels >= word.length / 5)
  );
}

/** One word, or several in camel case. A random token falls into many short ones. */
function isWording(part: string): boolean {
  if (!/^[a-z\d]+$/i.test(part)) return false;
  const words = part.split(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/);
  const isChopped = words.length > 3 && part.length < words.length * 3;
  return !isChopped && words.every((word) => isWord(word.toLowerCase()));
}

export function isFieldName(key: string): boolean {
  const parts = key.split(/[_$-]+/).filter(Boolean);
  return key.length <= MAX_NAME_LENGTH / 2 && parts.length > 0 && parts.every(isWording);
}

/** The name with `…` from its first part that may be data to its last. */
export function maskName(name: string): string {
  const text = name
    .slice(0, 10 * MAX_NAME_LENGTH)
    .replace(ADDRESS, "…")
    .replace(/=.+/s, "=…");
  // Separators are at the odd places.
  const pieces = text.split(/([ _$.:/|@#=-]+)/);
  const isData = (piece: string, place: number) => place % 2 === 0 && !!piece && !isWording(piece);
  const first = pieces.findIndex(isData);
  if (first >= 0) pieces.splice(first, pieces.findLastIndex(isData) - first + 1, "…");
  const masked = pieces.join("");
  return masked.length > MAX_NAME_LENGTH ? `${masked.slice(0, MAX_NAME_LENGTH)}…` : masked;
}
