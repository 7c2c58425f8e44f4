// Reports the bytes of a download that the page made itself, which the worker cannot fetch.

import { toBase64 } from "../../protocol/base64.ts";
import { LIMITS } from "../../protocol/generated.ts";
import { notify } from "../lib/connection.ts";

// A message holds 64 MB, and base64 adds a third.
const MAX_BYTES = LIMITS.FILE_BYTES * 0.9;
// More than the browser keeps of a download's URL.
const MAX_URL_LENGTH = 2000;

export function watchBlobDownloads(signal: AbortSignal): void {
  window.navigation?.addEventListener("navigate", reportBlob, { signal });
}

/** A page revokes a blob's URL right after the click, so the bytes are taken as the download starts. */
async function reportBlob({ destination: { url } }: NavigateEvent): Promise<void> {
  if (!/^(blob|data):/.test(url)) return;
  // Whatever made the fetch fail, there are no bytes to report.
  const blob = await fetch(url).then(
    (response) => response.blob(),
    () => undefined,
  );
  if (!blob || blob.size > MAX_BYTES) return;
  const base64 = toBase64(new Uint8Array(await blob.arrayBuffer()));
  notify({ notice: "blob", url: url.slice(0, MAX_URL_LENGTH), base64 });
}
