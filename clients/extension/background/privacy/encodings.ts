// Undoes the common encodings, wherever they stand in a text, and also one inside another.

import { decodeHTML } from "entities/decode";
import { fromBase64 } from "../../protocol/base64.ts";

const MAX_DEPTH = 3;
// A slash is a digit of base64, and also parts a path. A dash is one of base64url.
const BASE64 = [/[A-Za-z\d+/]{6,}/g, /[\w-]{6,}/g];
const HEX = [/[\da-f]{8,}/gi, /(?:(?:0x)?[\da-f]{2}\b[ :,-]{0,2}){4,}/gi];
const PRINTABLE = /[^\p{C}\ufffd]{6,}/gu;

const utf8 = new TextDecoder();

/** Makes full-width forms plain, and drops invisible characters. */
export function normalized(text: string): string {
  return text.normalize("NFKC").replace(/\p{Cf}/gu, "");
}

/** The text itself and each way to decode it, all normalized. */
export function readingsOf(text: string): Set<string> {
  const readings = new Set([normalized(text)]);
  let latest = [...readings];
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    const decoded = latest.flatMap((one) => [unescaped(one), base64In(one), hexIn(one)]);
    latest = [...new Set(decoded.map(normalized))].filter((one) => one && !readings.has(one));
    for (const one of latest) readings.add(one);
  }
  return readings;
}

/** Undoes percent signs, HTML entities, and the escapes of JSON and JavaScript. */
export function unescaped(text: string): string {
  return decodeHTML(text.replace(/(?:(?:%|\\x)[\da-f]{2})+/gi, fromHex))
    .replace(/\\u([\da-f]{4})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    .replace(/\\[nrt]/g, " ");
}

/** Something else may stand directly before the encoded part, so each start is tried. */
function base64In(text: string): string {
  const unwrapped = text.replace(/\r?\n/g, "");
  const runs = new Set(BASE64.flatMap((pattern) => unwrapped.match(pattern) ?? []));
  return printable([...runs].flatMap((run) => [0, 1, 2, 3].map((at) => fromDigits(run.slice(at)))));
}

function fromDigits(base64: string): string {
  const whole = base64.length % 4 === 1 ? base64.slice(0, -1) : base64;
  return utf8.decode(fromBase64(whole.replaceAll("-", "+").replaceAll("_", "/")));
}

function hexIn(text: string): string {
  const runs = HEX.flatMap((pattern) => text.match(pattern) ?? []);
  return printable(runs.flatMap((run) => [fromHex(run), fromHex(run.slice(1))]));
}

function fromHex(digits: string): string {
  const bytes = digits.match(/[\da-f]{2}/gi) ?? [];
  return utf8.decode(Uint8Array.from(bytes, (byte) => Number.parseInt(byte, 16)));
}

/** Most of what looks encoded is an ordinary word, and decodes to noise. */
function printable(texts: string[]): string {
  return (texts.join("\0").replace(/\s/g, " ").match(PRINTABLE) ?? []).join(" ");
}
