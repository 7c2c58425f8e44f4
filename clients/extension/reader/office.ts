// Unpacks an xlsx or docx file within a limit, and hands it to the reader for its format.

import { Unzip, UnzipInflate, zipSync } from "fflate";
import { MAX_UNPACKED_MIB, MIB, Unreadable } from "./unreadable.ts";

type Parts = Record<string, Uint8Array>;

// Word's XML is parsed into a tree, which takes some 40 times its size.
const MAX_WORD_MIB = 24;
// A slice unpacks to a thousand times its size at most.
const SLICE_BYTES = 16_384;

export async function readOffice(bytes: Uint8Array): Promise<string> {
  const parts = unpack(bytes);
  const names = Object.keys(parts);
  // The readers get only what was counted here, whatever the file's headers say.
  const repacked = () => zipSync(parts, { level: 0 }) as Uint8Array<ArrayBuffer>;
  if (names.some((name) => /^xl\/workbook\d*\.xml$/i.test(name)))
    return (await import("./xlsx.ts")).readWorkbook(repacked());
  if (!names.some((name) => /^word\/document\d*\.xml$/i.test(name)))
    throw new Unreadable({ cause: "other format" });
  const { readDocument, withoutHiddenText } = await import("./docx.ts");
  for (const [name, xml] of Object.entries(parts)) parts[name] = withoutHiddenText(xml);
  return readDocument(repacked());
}

/** Pictures and other parts that hold no text are left empty. */
function unpack(bytes: Uint8Array): Parts {
  const chunksByName = new Map<string, Uint8Array[]>();
  let [size, unfinished, limitMiB] = [0, 0, MAX_UNPACKED_MIB];
  const unzip = new Unzip((part) => {
    const chunks: Uint8Array[] = [];
    chunksByName.set(part.name, chunks);
    if (!/\.(xml|rels)$/i.test(part.name)) return;
    if (part.name.startsWith("word/")) limitMiB = MAX_WORD_MIB;
    unfinished++;
    part.ondata = (error, chunk, isLast) => {
      if (error) throw error;
      size += chunk.length;
      if (size > limitMiB * MIB) throw new Unreadable({ cause: "unpacks too far", limitMiB });
      chunks.push(chunk);
      if (isLast) unfinished--;
    };
    part.start();
  });
  unzip.register(UnzipInflate);
  for (let at = 0; at < bytes.length; at += SLICE_BYTES)
    unzip.push(bytes.subarray(at, at + SLICE_BYTES), at + SLICE_BYTES >= bytes.length);
  if (unfinished) throw new Unreadable({ cause: "damaged" });
  return Object.fromEntries([...chunksByName].map(([name, chunks]) => [name, joined(chunks)]));
}

function joined(chunks: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole;
}
