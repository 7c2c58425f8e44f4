// Downloads that an agent caused. An extension cannot read the saved file, so the bytes come
// from the page's blob, or from asking for the same address again.

import { BridgeError } from "../../protocol/errors.ts";
import { type Agent, LIMITS } from "../../protocol/generated.ts";
import { demand, may, originOf } from "../page/access.ts";
import { randomId } from "../random-id.ts";
import { Recent } from "../recent.ts";
import { poll } from "../time.ts";
import { clip } from "../view/clip.ts";
import { fetchBytes } from "./fetch-bytes.ts";

interface DownloadSource {
  agentId: string;
  method: string;
  bytes?: Blob;
  onStart(id: string): void;
}

interface Download {
  agentId: string;
  browserId: number;
  method: string;
  startedAt: number;
}

const SOURCE_LASTS_MS = 60_000;
const BRIEF_WAIT_MS = 1500;
const LONG_WAIT_MS = 10_000;
const KEPT_DOWNLOADS = 100;

const sources = new Recent<string, DownloadSource & { at: number }>(50);
const unclaimed = new Recent<string, chrome.downloads.DownloadItem>(5);
const contents = new Recent<string, Blob>(5);
const blobs = new Recent<string, Blob>(5);
let saving: Promise<unknown> = Promise.resolve();

/** Says that a download from this address would be the agent's. Either may be heard first. */
export function noteDownloadSource(url: string, source: DownloadSource): void {
  if (source.bytes) blobs.set(url, source.bytes);
  // Only the request itself knows its method.
  const earlier = sources.get(url);
  const method =
    earlier && source.method === "GET" && Date.now() - earlier.at < SOURCE_LASTS_MS
      ? earlier.method
      : source.method;
  sources.set(url, { ...source, method, bytes: undefined, at: Date.now() });
  const item = unclaimed.get(url);
  if (item && Date.now() - Date.parse(item.startTime) < BRIEF_WAIT_MS) claim(item);
}

export function watchDownloads(): void {
  if (!chrome.downloads.onCreated.hasListener(claim)) chrome.downloads.onCreated.addListener(claim);
}

export async function forgetDownloads(): Promise<void> {
  chrome.downloads.onCreated.removeListener(claim);
  for (const kept of [sources, unclaimed, contents, blobs]) kept.clear();
  await chrome.storage.session.remove("downloads");
}

function claim(item: chrome.downloads.DownloadItem): void {
  const source = sources.get(item.url) ?? sources.get(item.finalUrl);
  if (!source || Date.now() - source.at > SOURCE_LASTS_MS)
    return void unclaimed.set(item.url, item);
  // A form that redirects to its file has fetched that with a GET.
  const method = sources.get(item.finalUrl)?.method ?? source.method;
  for (const url of [item.url, item.finalUrl]) {
    sources.delete(url);
    unclaimed.delete(url);
  }
  const id = randomId("d");
  const download: Download = {
    agentId: source.agentId,
    browserId: item.id,
    method,
    startedAt: Date.now(),
  };
  saving = saving.then(async () => {
    const kept = Object.entries(await storedDownloads()).slice(-KEPT_DOWNLOADS);
    await chrome.storage.session.set({
      downloads: { ...Object.fromEntries(kept), [id]: download },
    });
  });
  source.onStart(id);
}

async function storedDownloads(): Promise<Record<string, Download>> {
  const { downloads } = await chrome.storage.session.get<{ downloads?: Record<string, Download> }>(
    "downloads",
  );
  return downloads ?? {};
}

async function find(agent: Agent, id: string, patienceMs: number) {
  await saving;
  const download = (await storedDownloads())[id];
  if (
    download?.agentId !== agent.id ||
    Date.now() - download.startedAt > LIMITS.FILE_SECONDS * 1000
  )
    return undefined;
  let item: chrome.downloads.DownloadItem | undefined;
  await poll(patienceMs, async () => {
    [item] = await chrome.downloads.search({ id: download.browserId });
    return item?.state !== "in_progress";
  });
  return item && { item, method: download.method };
}

/** The saved file's folder would tell the person's user name. */
function nameOf(item: chrome.downloads.DownloadItem): string {
  return clip(item.filename.split(/[\\/]/).at(-1) || "download", 150);
}

function originsOf({ url, finalUrl }: chrome.downloads.DownloadItem): string[] {
  return [url, finalUrl].flatMap((address) => originOf(address) ?? []);
}

export async function describeDownload(agent: Agent, id: string): Promise<object | undefined> {
  const { item } = (await find(agent, id, BRIEF_WAIT_MS)) ?? {};
  if (!item) return undefined;
  for (const origin of originsOf(item)) {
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

export async function fetchDownload(
  agent: Agent,
  id: string,
): Promise<File & { origins: string[] }> {
  const found = await find(agent, id, LONG_WAIT_MS);
  if (!found) {
    throw new BridgeError(
      "file_not_found",
      "No such file. An id lasts an hour, and only for the agent that got it.",
    );
  }
  const { item, method } = found;
  const origins = originsOf(item);
  for (const origin of origins) await demand(agent, "read", origin);
  const bytes = contents.get(id) ?? blobs.get(item.url) ?? (await fetchAgain(agent, item, method));
  contents.set(id, bytes);
  return Object.assign(new File([bytes], nameOf(item), { type: item.mime }), { origins });
}

async function fetchAgain(
  agent: Agent,
  item: chrome.downloads.DownloadItem,
  method: string,
): Promise<Blob> {
  if (item.state === "interrupted") throw cannotHandOver("The download failed or was cancelled");
  if (item.url.startsWith("blob:"))
    throw cannotHandOver("The page made this file and no longer holds it");
  if (method !== "GET")
    throw cannotHandOver("Getting this file again would send its form a second time");
  const bytes = await fetchBytes(agent, item.finalUrl);
  const expected = item.state === "complete" ? item.fileSize : item.totalBytes;
  // A one-time link answers a second request with an error page.
  const isSame = bytes && (expected <= 0 || bytes.size === expected);
  if (!isSame) throw cannotHandOver("The site did not give the same file a second time");
  return bytes;
}

function cannotHandOver(reason: string): BridgeError {
  return new BridgeError(
    "unsupported_action",
    `${reason}, so the browser cannot hand over its bytes. Ask the person for the file.`,
  );
}
