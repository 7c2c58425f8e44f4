// Takes over the files that the person picked, before the prompt window closes.

import { LIMITS } from "../../protocol/generated.ts";
import { MAX_PICKED_FILES, type PickedFile } from "../../protocol/prompts.ts";

const READ_TIMEOUT_MS = 60_000;

export async function fetchPickedFiles(picked: PickedFile[]): Promise<File[]> {
  if (picked.length > MAX_PICKED_FILES) throw new Error("Too many files were picked.");
  const signal = AbortSignal.timeout(READ_TIMEOUT_MS);
  const files: File[] = [];
  for (const { name, type, url } of picked) {
    if (!url.startsWith("blob:")) throw new Error("That is not a picked file.");
    // A copy, so that a later change on the disk is not sent.
    const bytes = await (await fetch(url, { signal })).arrayBuffer();
    if (bytes.byteLength > LIMITS.FILE_BYTES) throw new Error("A picked file is too large.");
    files.push(new File([bytes], name, { type }));
  }
  return files;
}
