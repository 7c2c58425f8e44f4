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
import { type Claim, claimOf, forgetClaims, madeFileOf } from "./download-attribution.ts";
import { assertWithinLimit, fetchBytes } from "./fetch-bytes.ts";

type Item = chrome.downloads.DownloadItem;

interface Download {
  claim: Claim;
  item: Item;
  /** Every site that had a hand in it. None, if it is not known which page made it. */
  origins: string[];
}

const BRIEF_WAIT_MS = 1500;
const LONG_WAIT_MS = 10_000;

const fetched = new BoundedMap<string, Promise<Blob>>(10);

async function forgetDownloads(): Promise<void> {
  fetched.clear();
  await forgetClaims();
}

export async function describeDownload(agent: Agent, id: string): Promise<object | undefined> {
  const download = await find(agent, id, BRIEF_WAIT_MS);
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

export async function fetchDownload(agent: Agent, id: string) {
  if (!platform.downloads) {
    throw new BridgeError(
      "unsupported_action",
      "This browser does not tell extensions of downloads. Ask the person for the file.",
    );
  }
  const download = await find(agent, id, fetched.has(id) ? 0 : LONG_WAIT_MS);
  if (!download) {
    throw new BridgeError(
      "file_not_found",
      "No such file. An id lasts an hour, and only for the agent that got it.",
    );
  }
  const { item, origins } = download;
  for (const origin of origins) await assertGranted(agent, "read", origin);
  assertWithinLimit(Math.max(item.totalBytes, item.bytesReceived));
  const bytes = madeFileOf(id)?.bytes ?? (await fetchOnce(agent, id, download));
  if (item.state === "complete" && bytes.size !== item.bytesReceived) throw differs();
  return { file: new File([bytes], nameOf(item), { type: item.mime }), origins };
}

async function find(agent: Agent, id: string, patienceMs: number): Promise<Download | undefined> {
  const claim = await claimOf(agent, id);
  if (!claim) return undefined;
  let item: Item | undefined;
  await poll(patienceMs, async () => {
    item = await platform.downloads?.find(claim.browserId);
    return !item || (item.state !== "in_progress" && (!isMadeByPage(item) || madeFileOf(id)));
  });
  if (!item) return undefined;
  const addresses = [item.url, item.finalUrl, madeFileOf(id)?.origin];
  return { claim, item, origins: addresses.flatMap((address) => originOf(address) ?? []) };
}

function isMadeByPage({ url }: Item): boolean {
  return /^(blob|data):/.test(url);
}

/** The saved file's folder would tell the person's user name. */
function nameOf(item: Item): string {
  return clip(item.filename.split(/[\\/]/).at(-1) || "download", 150);
}

/** The parts of one transfer, and readers at the same time, all get the same bytes. */
function fetchOnce(agent: Agent, id: string, download: Download): Promise<Blob> {
  const bytes = fetched.get(id) ?? fetchAgain(agent, download);
  fetched.set(id, bytes);
  bytes.catch(() => fetched.delete(id));
  return bytes;
}

async function fetchAgain(agent: Agent, { claim, item }: Download): Promise<Blob> {
  if (item.state === "interrupted") throw cannotHandOver("The download failed or was cancelled");
  if (isMadeByPage(item)) throw cannotHandOver("The page made this file and no longer holds it");
  if (claim.wasPosted)
    throw cannotHandOver("Getting this file again would send its form a second time");
  // A whole file is still in progress while the browser asks the person where to save it.
  if (item.state === "in_progress" && (!item.totalBytes || item.bytesReceived !== item.totalBytes))
    throw new BridgeError("timeout", "The file is still downloading. Ask again shortly.");
  const bytes = await fetchBytes(agent, item.finalUrl);
  // A one-time link answers a second request with an error page.
  const becamePage = bytes?.type.startsWith("text/html") && item.mime !== "text/html";
  if (!bytes || becamePage || bytes.size !== item.bytesReceived) throw differs();
  return bytes;
}

function differs(): BridgeError {
  return cannotHandOver("The site did not give the same file a second time");
}

function cannotHandOver(reason: string): BridgeError {
  return new BridgeError(
    "unsupported_action",
    `${reason}, so the browser cannot hand over its bytes. It is in the person's downloads: ask them for it.`,
  );
}

ownedByConnection({ clear: forgetDownloads });
