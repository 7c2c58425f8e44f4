// Asks for a file that the browser has got once already, since an extension cannot read that copy.

import { fromBase64 } from "../../protocol/base64.ts";
import { BridgeError } from "../../protocol/errors.ts";
import { type Agent, LIMITS } from "../../protocol/generated.ts";
import { ignoreBrowserError, ignoring } from "../lib/errors.ts";
import { withTimeout } from "../lib/time.ts";
import { assertGranted, originOf } from "../permissions/access.ts";
import { downloadTracker } from "./download-tracker.ts";
import { isPdf } from "./file-text.ts";

const FETCH_TIMEOUT_MS = 15_000;

/** Gets a file with the person's session. Undefined if the site does not give it. */
export async function fetchBytes(agent: Agent, url: string): Promise<Blob | undefined> {
  const origin = originOf(url);
  if (!origin) return undefined;
  await assertGranted(agent, "read", origin);
  const parts: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  try {
    const response = await fetch(url, {
      credentials: "include",
      // A redirect could lead to an origin that nobody granted.
      redirect: "error",
      // One address, such as /export.csv, gives other bytes tomorrow.
      cache: "no-store",
      signal: AbortSignal.timeout(FETCH_TIMEOUT_MS),
    });
    if (!response.ok || !response.body) return undefined;
    for await (const part of response.body) {
      size += part.length;
      assertWithinLimit(size);
      parts.push(part);
    }
    return new Blob(parts, { type: response.headers.get("content-type") ?? "" });
  } catch (error) {
    if ((error as Error).name !== "TimeoutError") return ignoring(TypeError, DOMException)(error);
    throw new BridgeError(
      "timeout",
      `The site took over ${FETCH_TIMEOUT_MS / 1000} s to give the file again. Try again, or ask the person for it.`,
    );
  }
}

/** `holder` is a document of the origin that made the address, if it is a `blob:` or `data:` one. */
export async function fetchShownPdf(
  agent: Agent,
  holder: { tabId: number; frameId: number },
  url: string,
): Promise<Blob | undefined> {
  const bytes = /^(blob|data):/.test(url)
    ? await fetchBlobInFrame(holder, url)
    : !downloadTracker.wasPosted(url) && (await fetchBytes(agent, url));
  return bytes && (await isPdf(bytes)) ? bytes : undefined;
}

/** A `blob:` address means something only to pages of the origin that made it. */
async function fetchBlobInFrame(
  { tabId, frameId }: { tabId: number; frameId: number },
  url: string,
): Promise<Blob | undefined> {
  const target = { tabId, frameIds: [frameId] };
  const fetching = chrome.scripting
    .executeScript({ target, func: fetchAsBase64, args: [url, LIMITS.FILE_BYTES] })
    .catch(ignoreBrowserError);
  const base64 = (await withTimeout(FETCH_TIMEOUT_MS, fetching, () => []))?.[0]?.result;
  return base64 ? new Blob([fromBase64(base64)]) : undefined;
}

/** Runs in the tab, so it may use nothing from outside its body. */
async function fetchAsBase64(url: string, maxBytes: number): Promise<string | undefined> {
  const blob = await (await fetch(url)).blob();
  if (blob.size > maxBytes) return undefined;
  const reader = new FileReader();
  reader.readAsDataURL(blob);
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  return String(reader.result).split(",").at(-1);
}

export function assertWithinLimit(size: number): void {
  if (size > LIMITS.FILE_BYTES)
    throw new BridgeError(
      "too_large",
      "The file is over the limit of 50 MiB. Ask the person for it.",
    );
}
