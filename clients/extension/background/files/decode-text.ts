// Bytes as text: in the charset that the agent names, else in the declared one, else in the one
// that a detector finds.

import { BridgeError } from "../../protocol/errors.ts";
import { ignoring } from "../lib/errors.ts";
import type { FileText } from "../view/file-view.ts";
import { parseInThread, unreadableError } from "./reader-thread.ts";

const BYTE_ORDER_MARKS = {
  "239,187,191,": "utf-8",
  "255,254,": "utf-16le",
  "254,255,": "utf-16be",
};
const GUESSED =
  "A guess: the file declares no charset and is not valid UTF-8. If it looks garbled, give charset.";

export async function decodeText(
  file: Blob,
  contentType: string,
  named?: string,
): Promise<FileText> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const known = named
    ? (decoderFor(named) ?? throwUnknownCharset())
    : declaredDecoder(bytes, contentType);
  const decoder = known ?? (await detectedDecoder(file));
  const { encoding } = decoder;
  const charset = encoding === "utf-8" ? undefined : encoding;
  const text = decoder.decode(bytes);
  // Servers also declare a charset for pictures and archives.
  if (!named && hasManyZeros(text)) throw unreadableError({ cause: "other format" });
  const damage = `(Some bytes are not valid ${encoding}, and show as \ufffd. If the text is garbled, give another charset.)`;
  return {
    text: text.replace(/\r\n?/g, "\n"),
    notes: text.includes("\ufffd") ? [damage] : [],
    charset,
    charsetNote: charset && !known ? GUESSED : undefined,
  };
}

function declaredDecoder(bytes: Uint8Array, contentType: string): TextDecoder | undefined {
  const start = `${bytes.subarray(0, 3).join()},`;
  const marked = Object.entries(BYTE_ORDER_MARKS).find(([mark]) => start.startsWith(mark))?.[1];
  const name = marked ?? /;\s*charset=["']?([^\s;"']+)/i.exec(contentType)?.[1];
  return name ? decoderFor(name) : undefined;
}

async function detectedDecoder(file: Blob): Promise<TextDecoder> {
  const [name = ""] = (await parseInThread("charset", file)).parts;
  const decoder = decoderFor(name);
  if (!decoder) throw unreadableError({ cause: "other format" });
  return decoder;
}

/** The sign of a binary file, or of UTF-16 that was read as something else. */
function hasManyZeros(text: string): boolean {
  return text.slice(0, 4096).split("\0").length > 4;
}

function decoderFor(name: string): TextDecoder | undefined {
  try {
    return new TextDecoder(name);
  } catch (error) {
    return ignoring(RangeError)(error);
  }
}

function throwUnknownCharset(): never {
  throw new BridgeError(
    "invalid_tool_input",
    "charset: the browser knows no charset by this name. Use one such as utf-8, windows-1250, shift_jis or utf-16le.",
  );
}
