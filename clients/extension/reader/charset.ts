// Detects the charset of a text that declares none.

import { chardet } from "jschardet";

// The detector's names that browsers do not know, or take for another charset.
const WEB_NAMES: Record<string, string> = {
  ascii: "utf-8",
  cp874: "windows-874",
  cp932: "shift_jis",
  cp949: "euc-kr",
  "utf-16-be": "utf-16be",
  "utf-16-le": "utf-16le",
};

/** Empty for bytes that are no text. */
export function detectCharset(bytes: Uint8Array): string {
  const options = { encodingEra: chardet.EncodingEra.MODERN_WEB, maxBytes: bytes.length };
  const name = chardet.detect(bytes, options).encoding?.toLowerCase() ?? "";
  return WEB_NAMES[name] ?? name;
}
