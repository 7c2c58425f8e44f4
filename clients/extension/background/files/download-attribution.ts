// Which downloads an agent caused. Every other one is the person's, and is never named to an agent.

import { type Agent, LIMITS } from "../../protocol/generated.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { listen } from "../lib/listen.ts";
import { randomId } from "../lib/random-id.ts";
import { platform } from "../platform/index.ts";

/** The content of a `blob:` or `data:` address, and the page that made it. */
export interface GeneratedFile {
  bytes: Blob;
  origin: string;
}

interface DownloadSource {
  agentId: string;
  method: string;
  generated?: GeneratedFile;
  onStart(id: string): void;
}

export interface Claim {
  agentId: string;
  browserId: number;
  /** The file is the answer to a form, so asking for it again would be a second action. */
  wasPosted: boolean;
  claimedAt: number;
}

const SOURCE_LASTS_MS = 60_000;
const LATEST_NOTICE_MS = 1500;
const KEPT_CLAIMS = 100;
const KEPT_MADE_FILES = 20;
// The browser keeps no more of a download's `data:` address.
const LONGEST_ADDRESS = 1024;

const sources = new BoundedMap<string, DownloadSource & { at: number }>(50);
const unclaimed = new BoundedMap<string, chrome.downloads.DownloadItem>(5);
const posted = new BoundedMap<string, true>(50);
const madeFiles = new BoundedMap<string, GeneratedFile>(KEPT_MADE_FILES);
// A file's bytes may be heard of after its download was claimed.
const awaitingBytes = new BoundedMap<string, string>(KEPT_MADE_FILES);
let saving: Promise<unknown> = Promise.resolve();
let watching: AbortController | undefined;

/** Says that a download from this address would be the agent's. Either may be heard first. */
export function recordDownloadSource(url: string, source: DownloadSource): void {
  const key = keyOf(url);
  if (source.method !== "GET") posted.set(key, true);
  const claimed = awaitingBytes.get(key);
  if (claimed && source.generated) {
    awaitingBytes.delete(key);
    madeFiles.set(claimed, source.generated);
    return;
  }
  sources.set(key, {
    ...source,
    generated: source.generated ?? sources.get(key)?.generated,
    at: Date.now(),
  });
  const item = unclaimed.get(key);
  if (item && Date.now() - Date.parse(item.startTime) < LATEST_NOTICE_MS) claim(item);
}

export function watchDownloads(): void {
  if (watching) return;
  watching = new AbortController();
  const { signal } = watching;
  platform.downloads?.onCreated(signal, claim);
  // In every tab, since a form may open its answer in a new one.
  listen(
    signal,
    chrome.webRequest.onBeforeRequest,
    ({ url, method }) => {
      if (method === "GET") posted.delete(keyOf(url));
      else posted.set(keyOf(url), true);
      return undefined;
    },
    { urls: ["http://*/*", "https://*/*"], types: ["main_frame", "sub_frame"] },
  );
  // Firefox names a download by its last address alone.
  listen(
    signal,
    chrome.webRequest.onBeforeRedirect,
    ({ url, redirectUrl }) => {
      const source = sources.get(keyOf(url));
      if (!source || Date.now() - source.at > SOURCE_LASTS_MS) return;
      sources.delete(keyOf(url));
      recordDownloadSource(redirectUrl, { ...source, method: "GET" });
    },
    { urls: ["http://*/*", "https://*/*"], types: ["main_frame"] },
  );
  // The address turned out to be a page. If that is saved later, the person did it.
  listen(signal, chrome.webNavigation.onCommitted, ({ url }) => void sources.delete(keyOf(url)));
}

export async function forgetClaims(): Promise<void> {
  watching?.abort();
  watching = undefined;
  for (const kept of [sources, unclaimed, posted, madeFiles, awaitingBytes]) kept.clear();
  await saving;
  await chrome.storage.session.remove("downloads");
}

export async function claimOf(agent: Agent, id: string): Promise<Claim | undefined> {
  await saving;
  const found = (await storedClaims())[id];
  const isOwn = found?.agentId === agent.id;
  return isOwn && Date.now() - found.claimedAt < LIMITS.FILE_SECONDS * 1000 ? found : undefined;
}

export function madeFileOf(id: string): GeneratedFile | undefined {
  return madeFiles.get(id);
}

export function wasPosted(url: string): boolean {
  return posted.has(keyOf(url));
}

function keyOf(url: string): string {
  return url.startsWith("data:") ? url.slice(0, LONGEST_ADDRESS) : url.replace(/#.*/s, "");
}

function claim(item: chrome.downloads.DownloadItem): void {
  const keys = [keyOf(item.url), keyOf(item.finalUrl)] as const;
  const source = sources.get(keys[0]) ?? sources.get(keys[1]);
  if (!source || Date.now() - source.at > SOURCE_LASTS_MS) {
    unclaimed.set(keys[0], item);
    return;
  }
  for (const key of keys) {
    sources.delete(key);
    unclaimed.delete(key);
  }
  const id = randomId("d");
  if (source.generated) madeFiles.set(id, source.generated);
  else if (/^(blob|data):/.test(item.url)) awaitingBytes.set(keys[0], id);
  save(id, {
    agentId: source.agentId,
    browserId: item.id,
    // A form that redirects to its file has fetched that with a GET.
    wasPosted: wasPosted(item.finalUrl),
    claimedAt: Date.now(),
  });
  source.onStart(id);
}

/** In session storage, which outlives the worker. */
function save(id: string, added: Claim): void {
  saving = saving
    .then(async () => {
      const kept = Object.entries(await storedClaims())
        .sort(([, one], [, other]) => one.claimedAt - other.claimedAt)
        .slice(-KEPT_CLAIMS);
      await chrome.storage.session.set({ downloads: { ...Object.fromEntries(kept), [id]: added } });
    })
    .catch(console.error);
}

async function storedClaims(): Promise<Record<string, Claim>> {
  const stored = await chrome.storage.session.get<{ downloads?: Record<string, Claim> }>(
    "downloads",
  );
  return stored.downloads ?? {};
}
