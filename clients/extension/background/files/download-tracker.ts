// Tracks which downloads an agent caused. Every other one is the person's, and is never named to
// an agent.

import { type Agent, LIMITS } from "../../protocol/generated.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { listen } from "../lib/listen.ts";
import { randomId } from "../lib/random-id.ts";
import { serialQueue } from "../lib/serial-queue.ts";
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

/** Kept in session storage, which outlives the worker. */
export interface DownloadRecord {
  agentId: string;
  browserId: number;
  /** The file is the response to a form, so asking for it again would be a second action. */
  wasPosted: boolean;
  claimedAt: number;
}

const SOURCE_TTL_MS = 60_000;
const MAX_SOURCE_DELAY_MS = 1500;
const MAX_RECORDS = 100;
const MAX_GENERATED_FILES = 20;
// The browser keeps no more of a download's `data:` address. See test_ways_to_download.
const MAX_DATA_URL_LENGTH = 1024;

class DownloadTracker {
  private readonly sources = new BoundedMap<string, DownloadSource & { at: number }>(50);
  private readonly unmatched = new BoundedMap<string, chrome.downloads.DownloadItem>(5);
  private readonly posted = new BoundedMap<string, true>(50);
  /** By download id. */
  readonly generatedFiles = new BoundedMap<string, GeneratedFile>(MAX_GENERATED_FILES);
  /** A file's bytes may arrive after its download was matched. */
  private readonly awaitingBytes = new BoundedMap<string, string>(MAX_GENERATED_FILES);
  private readonly enqueue = serialQueue();
  private watching?: AbortController;

  /** Says that a download from this address would be the agent's. The download may come first. */
  recordSource(url: string, source: DownloadSource): void {
    const key = keyOf(url);
    if (source.method !== "GET") this.posted.set(key, true);
    const id = this.awaitingBytes.get(key);
    if (id && source.generated) {
      this.awaitingBytes.delete(key);
      this.generatedFiles.set(id, source.generated);
      return;
    }
    const generated = source.generated ?? this.sources.get(key)?.generated;
    this.sources.set(key, { ...source, generated, at: Date.now() });
    const item = this.unmatched.get(key);
    if (item && Date.now() - Date.parse(item.startTime) < MAX_SOURCE_DELAY_MS) this.match(item);
  }

  watch(): void {
    if (this.watching) return;
    this.watching = new AbortController();
    const { signal } = this.watching;
    const { sources, posted } = this;
    platform.downloads?.onCreated(signal, (item) => this.match(item));
    const onRequest = ({ url, method }: chrome.webRequest.OnBeforeRequestDetails) => {
      if (method === "GET") posted.delete(keyOf(url));
      else posted.set(keyOf(url), true);
      return undefined;
    };
    // Firefox names a download by its last address alone. See test_ways_to_download.
    const onRedirect = ({ url, redirectUrl }: chrome.webRequest.OnBeforeRedirectDetails) => {
      const source = sources.get(keyOf(url));
      if (!source || Date.now() - source.at > SOURCE_TTL_MS) return;
      sources.delete(keyOf(url));
      this.recordSource(redirectUrl, { ...source, method: "GET" });
    };
    // These listen in every tab, since a form may open its response in a new one.
    const [events, urls] = [chrome.webRequest, ["http://*/*", "https://*/*"]];
    listen(signal, events.onBeforeRequest, onRequest, { urls, types: ["main_frame", "sub_frame"] });
    listen(signal, events.onBeforeRedirect, onRedirect, { urls, types: ["main_frame"] });
    // The address turned out to be a page. If that is saved later, the person did it.
    listen(signal, chrome.webNavigation.onCommitted, ({ url }) => void sources.delete(keyOf(url)));
  }

  clear(): Promise<void> {
    this.watching?.abort();
    this.watching = undefined;
    const { sources, unmatched, posted, generatedFiles, awaitingBytes } = this;
    for (const map of [sources, unmatched, posted, generatedFiles, awaitingBytes]) map.clear();
    return this.enqueue(() => chrome.storage.session.remove("downloads"));
  }

  async recordOf(agent: Agent, id: string): Promise<DownloadRecord | undefined> {
    const found = (await this.enqueue(readRecords))[id];
    const isOwn = found?.agentId === agent.id;
    return isOwn && Date.now() - found.claimedAt < LIMITS.FILE_SECONDS * 1000 ? found : undefined;
  }

  wasPosted(url: string): boolean {
    return this.posted.has(keyOf(url));
  }

  private match(item: chrome.downloads.DownloadItem): void {
    const keys = [keyOf(item.url), keyOf(item.finalUrl)] as const;
    const source = this.sources.get(keys[0]) ?? this.sources.get(keys[1]);
    if (!source || Date.now() - source.at > SOURCE_TTL_MS) {
      this.unmatched.set(keys[0], item);
      return;
    }
    for (const key of keys) {
      this.sources.delete(key);
      this.unmatched.delete(key);
    }
    const id = randomId("d");
    if (source.generated) this.generatedFiles.set(id, source.generated);
    else if (/^(blob|data):/.test(item.url)) this.awaitingBytes.set(keys[0], id);
    // A form that redirects to its file has fetched that with a GET.
    const wasPosted = this.wasPosted(item.finalUrl);
    const { agentId } = source;
    const record = { agentId, browserId: item.id, wasPosted, claimedAt: Date.now() };
    this.enqueue(() => saveRecord(id, record)).catch(console.error);
    source.onStart(id);
  }
}

export const downloadTracker = ownedByConnection(new DownloadTracker());

function keyOf(url: string): string {
  return url.startsWith("data:") ? url.slice(0, MAX_DATA_URL_LENGTH) : url.replace(/#.*/s, "");
}

async function saveRecord(id: string, record: DownloadRecord): Promise<void> {
  const kept = Object.entries(await readRecords())
    .sort(([, one], [, other]) => one.claimedAt - other.claimedAt)
    .slice(-MAX_RECORDS);
  await chrome.storage.session.set({ downloads: { ...Object.fromEntries(kept), [id]: record } });
}

async function readRecords(): Promise<Record<string, DownloadRecord>> {
  const { downloads = {} } = await chrome.storage.session.get("downloads");
  return downloads as Record<string, DownloadRecord>;
}
