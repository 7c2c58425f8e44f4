// An agent's downloads. An extension cannot read the saved file, so the bytes come from the page
// that made them, or from asking for the same address again.

import { BridgeError } from "../../protocol/errors.ts";
import type { Agent } from "../../protocol/generated.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { poll } from "../lib/time.ts";
import { assertGranted, may, originOf } from "../permissions/access.ts";
import { platform } from "../platform/index.ts";
import { clip } from "../privacy/clip.ts";
import { type DownloadRecord, downloadTracker } from "./download-tracker.ts";
import { assertWithinLimit, fetchBytes } from "./fetch-bytes.ts";

type Item = chrome.downloads.DownloadItem;

interface Download {
  record: DownloadRecord;
  item: Item;
  /** Every site that was involved. Empty if it is not known which page made it. */
  origins: string[];
}

export class StillDownloading extends BridgeError {}

const DESCRIBE_TIMEOUT_MS = 1500;
const COMPLETE_TIMEOUT_MS = 10_000;

const { generatedFiles } = downloadTracker;
const fetched = ownedByConnection(new BoundedMap<string, Promise<Blob>>(10));

export async function describeDownload(agent: Agent, id: string): Promise<object | undefined> {
  const download = await find(agent, id, DESCRIBE_TIMEOUT_MS);
  if (!download) return undefined;
  const { item, origins } = download;
  if (!origins.length) return { state: "not_granted" };
  for (const origin of origins) {
    if (!(await may(agent, "read", origin))) return { origin, state: "not_granted" };
  }
  return {
    id,
    name: nameOf(item),
    mimeType: item.mime,
    size: Math.max(item.totalBytes, item.bytesReceived),
    state: item.state,
  };
}

/** For the person, who may know it whatever its site. The browser names a file once it is saved. */
export async function downloadName(agent: Agent, id: string): Promise<string> {
  const download = await find(agent, id, DESCRIBE_TIMEOUT_MS);
  return download ? nameOf(download.item) : "";
}

export async function fetchDownload(agent: Agent, id: string) {
  if (!platform.downloads) {
    throw new BridgeError(
      "unsupported_action",
      "This browser does not tell extensions of downloads. Ask the person for the file.",
    );
  }
  const download = await find(agent, id, fetched.has(id) ? 0 : COMPLETE_TIMEOUT_MS);
  if (!download) {
    throw new BridgeError(
      "file_not_found",
      "No such file. An id lasts an hour, and only for the agent that got it, in the browser that gave it.",
    );
  }
  const { item, origins } = download;
  for (const origin of origins) await assertGranted(agent, "read", origin);
  assertWithinLimit(Math.max(item.totalBytes, item.bytesReceived));
  const bytes = generatedFiles.get(id)?.bytes ?? (await fetchOnce(agent, id, download));
  if (item.state === "complete" && bytes.size !== item.bytesReceived) throw contentChangedError();
  const file = new File([bytes], nameOf(item), { type: item.mime });
  // The browser's record of the type has no charset.
  return { file, origins, contentType: bytes.type };
}

async function find(agent: Agent, id: string, timeoutMs: number): Promise<Download | undefined> {
  const record = await downloadTracker.recordOf(agent, id);
  if (!record) return undefined;
  let item: Item | undefined;
  await poll(timeoutMs, async () => {
    item = await platform.downloads?.find(record.browserId);
    return (
      !item || (item.state !== "in_progress" && (!isGenerated(item) || generatedFiles.get(id)))
    );
  });
  if (!item) return undefined;
  const addresses = [item.url, item.finalUrl, generatedFiles.get(id)?.origin];
  return { record, item, origins: addresses.flatMap((address) => originOf(address) ?? []) };
}

function isGenerated({ url }: Item): boolean {
  return /^(blob|data):/.test(url);
}

/** The saved file's folder would reveal the person's user name. */
function nameOf(item: Item): string {
  return clip(item.filename.split(/[\\/]/).at(-1) || "download", 150);
}

/** The parts of one transfer, and readers at the same time, all get the same bytes. */
function fetchOnce(agent: Agent, id: string, download: Download): Promise<Blob> {
  const bytes =
    fetched.get(id) ??
    fetchAgain(agent, download).catch((error) => {
      fetched.delete(id);
      throw error;
    });
  fetched.set(id, bytes);
  return bytes;
}

async function fetchAgain(agent: Agent, { record, item }: Download): Promise<Blob> {
  if (item.state === "interrupted") throw unavailableError("The download failed or was cancelled");
  if (isGenerated(item)) throw unavailableError("The page made this file and no longer holds it");
  if (record.wasPosted)
    throw unavailableError("Getting this file again would send its form a second time");
  // A whole file is still in progress while the browser asks the person where to save it.
  if (item.state === "in_progress" && (!item.totalBytes || item.bytesReceived !== item.totalBytes))
    throw new StillDownloading("timeout", "The file is still downloading. Ask again shortly.");
  const bytes = await fetchBytes(agent, item.finalUrl);
  // A one-time link answers a second request with an error page.
  const becamePage = bytes?.type.startsWith("text/html") && item.mime !== "text/html";
  if (!bytes || becamePage || bytes.size !== item.bytesReceived) throw contentChangedError();
  return bytes;
}

function contentChangedError(): BridgeError {
  return unavailableError("The site did not give the same file a second time");
}

function unavailableError(reason: string): BridgeError {
  return new BridgeError(
    "unsupported_action",
    `${reason}, so the browser cannot hand over its bytes. It is in the person's downloads: ask them for it.`,
  );
}
