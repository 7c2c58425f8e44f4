// The text of a file. Its first bytes tell its format, since names and types are often wrong.

import { BridgeError } from "../../protocol/errors.ts";
import type { FileText } from "../view/file-view.ts";
import { decodeText } from "./decode-text.ts";
import { parseInThread, unreadableError } from "./reader-thread.ts";

const ZIP_START = "80,75,3,4";
// Microsoft's compound file, which holds the old formats and the encrypted new ones.
const COMPOUND_START = "208,207,17,224";

export async function textOfFile(
  file: Blob,
  contentType = "",
  charset?: string,
): Promise<FileText> {
  const start = new Uint8Array(await file.slice(0, 4).arrayBuffer()).join();
  if (start === COMPOUND_START) throw await compoundFileError(file);
  if (start !== ZIP_START && !(await isPdf(file))) return decodeText(file, contentType, charset);
  const { parts, partCount } = await parseInThread(start === ZIP_START ? "office" : "pdf", file);
  const cut = `(Only pages 1 to ${parts.length} of ${partCount} could be read.)`;
  return { text: parts.join("\n"), notes: parts.length < partCount ? [cut] : [] };
}

export async function isPdf(file: Blob): Promise<boolean> {
  return (await file.slice(0, 1024).text()).includes("%PDF-");
}

async function compoundFileError(file: Blob): Promise<BridgeError> {
  if (new TextDecoder("utf-16le").decode(await file.arrayBuffer()).includes("EncryptedPackage"))
    return unreadableError({ cause: "locked" });
  return new BridgeError(
    "unsupported_action",
    "This is an old Office format, such as xls or doc. Export it as xlsx, docx, CSV or PDF, or get its bytes with GET /files/{id}.",
  );
}
