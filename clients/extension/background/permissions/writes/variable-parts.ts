// Finds, by their shape, the parts of a value that differ between two requests of one kind: ids,
// tokens and times. Words, flags and small numbers may name an operation, so they stay.

import { namesCredential, namesSecret } from "../../../protocol/secret-words.ts";
import { ANY, type Field, wordsOf } from "./parameter.ts";
import { textInBase64 } from "./parse.ts";

const UUIDS = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
const TIMES = /\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?/gi;
const LONG_NUMBERS = /\d{7,}(?:\.\d+)?|^-?\d+\.\d+$/g;
const RUNS = /[\w+/-]{12,}={0,2}/g;
const ADDRESS = /^(https?:\/)?\/\S*$/;
const WORD = /^(?:[A-Z]?[a-z]{3,}|[A-Z]{4,})(?:[A-Z][a-z]+)*\d*$/;
// Nothing in its shape tells `page=2` from `op=2`. Under a name that is not here, a number is
// taken for an operation, and the person is asked again.
const COUNTER = /^(page|offset|limit|rev|revision|version|seq)$/;
const ID = /^u?ids?$/;
// An autosave says which draft it replaces. That id is often small, and empty at first.
const DRAFT_ID = /^(draft|post|doc|document|note) \w*id$/;
// What JSON-RPC and GraphQL put around a call's own parameters.
const ENVELOPE = /^(\[\d+\]\.?)?((params|variables)\.)?/;

/** The value, with `ANY` for each part that varies. */
export function generalize({ name, path, value }: Field): string {
  if (isToken(name, value) || (value && namesSecret(name) && !isFlag(value))) return ANY;
  if (/^\d*$/.test(value) && DRAFT_ID.test(wordsOf(name).join(" "))) return ANY;
  if (/^\d+(,\d+)*$/.test(value)) {
    const words = wordsOf(path.replace(ENVELOPE, "").replace(/\[\d+\]$/, ""));
    if (wordsOf(name).some((word) => COUNTER.test(word))) return ANY;
    // A short `action_id` may well be a code, where a record's id is long.
    if (ID.test(words.at(-1) ?? "") && (words.length === 1 || value.length > 3)) return ANY;
  }
  // An address to go back to. Its words stay, since a proxy takes its operation in this form too.
  if (ADDRESS.test(value))
    return withoutVariableParts(value).replace(/(?<=\/)\d\d+(?=[/?#]|$)/g, ANY);
  return withoutVariableParts(textInBase64(value) ?? value);
}

export function withoutVariableParts(text: string): string {
  return text
    .replace(UUIDS, ANY)
    .replace(TIMES, ANY)
    .replace(RUNS, withoutRandomPart)
    .replace(LONG_NUMBERS, ANY);
}

/** Such as a CSRF token. `token=ETH` and `session=end` are none. */
export function isToken(name: string, value: string): boolean {
  return /^\S{8,}$/.test(value) && !/^[a-z]+([_.-][a-z]+)*$/.test(value) && namesCredential(name);
}

export function isFlag(value: string): boolean {
  return /^(true|false|null|on|off|[01])$/i.test(value);
}

/** The words of `send_3f9a8b7c6d5e` stay. A long token has pieces that look like words by chance. */
function withoutRandomPart(run: string): string {
  const pieces = run.split(/([_+/=-])/);
  const hasWord = /^[a-z]{2,}\d?[_/-]/.test(run) || pieces.some((piece) => WORD.test(piece));
  if ((!hasWord || run.length > 200) && isRandom(run.replace(/[_+/=-]/g, ""))) return ANY;
  return pieces.map((piece) => (isRandom(piece) ? ANY : piece)).join("");
}

/** Hexadecimal, or letters and digits that change too often to spell a name. */
function isRandom(text: string): boolean {
  if (/^[\da-f]{12,}$/i.test(text)) return true;
  if (text.length < 16 || (text.length < 24 && /^[a-z]{3,}[A-Z]/.test(text))) return false;
  const syllables = text.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? [];
  return text.length / syllables.length < 2.75;
}
