// Detects the charset of a text that declares none.

import { chardet } from "jschardet";

// The detector's names that browsers do not know.
const WEB_NAMES: Record<string, string> = {
  cp874: "windows-874",
  cp932: "shift_jis",
  cp949: "euc-kr",
  "utf-16-be": "utf-16be",
  "utf-16-le": "utf-16le",
};

// A few accented letters fit every Latin charset about as well, and this one is the most common.
const WINDOWS_1252_WEIGHT = 2.5;

/** Empty for bytes that are no text. */
export function detectCharset(bytes: Uint8Array): string {
  const options = {
    encodingEra: chardet.EncodingEra.MODERN_WEB,
    maxBytes: bytes.length,
    ignoreThreshold: true,
  };
  const [best] = chardet
    .detectAll(bytes, options)
    .map(({ encoding, confidence }) => {
      const name = encoding?.toLowerCase() ?? "";
      return { name, score: confidence * (name === "windows-1252" ? WINDOWS_1252_WEIGHT : 1) };
    })
    .sort((one, other) => other.score - one.score);
  return best ? (WEB_NAMES[best.name] ?? best.name) : "";
}
