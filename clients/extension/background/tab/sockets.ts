// Knows which pages may have a WebSocket or a WebTransport, whose messages no browser can hold.
// A page may open one long before an agent comes, so every handshake is noted: not its address,
// only the id of its document, or the origin of its worker.

import { ignoreBrowserError } from "../lib/errors.ts";
import { listen } from "../lib/listen.ts";
import { isFirefoxWebTransport } from "../platform/firefox-requests.ts";
import { platform } from "../platform/index.ts";
import { Stored } from "../platform/stored.ts";
import { NO_TAB } from "../platform/write-hold.ts";
import { runInPage } from "./browser-tabs.ts";
import type { Frame } from "./frame.ts";
import {
  mayHaveAny,
  mayHaveTransport,
  resumeRestartedWorkers,
  searchWorkers,
} from "./socket-search.ts";
import type { Tab } from "./tab.ts";

const MAX_DOCUMENTS = 1000;
const MAX_ORIGINS = 1000;
// A service worker runs for 30 s after it is registered, and is found as a running one until then.
const NEW_WORKER_RUNS_MS = 20_000;

interface Handshakes {
  /** The notes are complete for a document that began after this time. */
  since?: number;
  /** Each with the time of its last handshake, oldest first. */
  documents: [documentId: string, at: number][];
  /** For a handshake that names no tab, as that of a shared worker. */
  origins: string[];
}

const handshakes = new Stored<Handshakes>(
  "handshakes",
  { documents: [], origins: [] },
  chrome.storage.session,
);
const pages = new WeakMap<Frame, { documentId: string; beganAt: number; searchedAt: number }>();
const withoutServiceWorker = new WeakMap<Frame, number>();
const transportWatches = new WeakMap<AbortSignal, number>();
let noting: Promise<unknown> = Promise.resolve();

/** Call once, as the worker loads, so that a handshake wakes it. */
export function watchSockets(): void {
  const { onBeforeRequest, onBeforeSendHeaders } = chrome.webRequest;
  const options = platform.immediateRequestOptions;
  onBeforeRequest.addListener(onHandshake, { urls: ["<all_urls>"], types: ["websocket"] }, options);
  if (platform.kind === "firefox") {
    onBeforeSendHeaders.addListener(
      (request) => (isFirefoxWebTransport(request) ? onHandshake(request) : undefined),
      { urls: ["https://*/*"], types: ["other"] },
      ["requestHeaders", ...options],
    );
  }
  if (platform.kind === "chromium") resumeRestartedWorkers();
  const now = Date.now();
  note(async (known) => ({ since: now, ...known }));
}

/** The tab's page wanted a socket, which was blocked. */
export function noteSocket(tabId: number): void {
  notePage(tabId, []);
}

/** Whether the tab's page, or a frame or worker of it, may have one. What is unknown counts. */
export async function hasSockets(tab: Tab): Promise<boolean> {
  const top = await tab.frame(0);
  const page = await pageOf(top);
  if (!page) return true;
  await noting;
  const { since = Date.now(), documents, origins } = await handshakes.read();
  const ownOrigins = tab.openFrames().map(({ origin }) => origin);
  if (documents.some(([documentId]) => documentId === page.documentId)) return true;
  if (origins.length >= MAX_ORIGINS || ownOrigins.some((at) => origins.includes(at))) return true;
  if (platform.kind !== "chromium") return page.beganAt <= since;

  const transportsSince = watchTransports(tab);
  const startedAt = Date.now();
  const clearAt = Math.max(page.beganAt, page.searchedAt);
  if (
    clearAt <= since
      ? await mayHaveAny(tab)
      : clearAt < transportsSince && (await mayHaveTransport(tab))
  )
    return true;
  page.searchedAt = startedAt;
  const found = await searchWorkers(ownOrigins, tab.traffic.released);
  if (!found.includes("shared")) return found.includes("socket");
  // No rule can stop a shared worker's writes and leave a service worker's to be held.
  return found.includes("socket") || found.includes("service") || hasServiceWorker(top);
}

/** Call after a step, so that the next one finds a new page and its workers known already. */
export function searchEarly(tab: Tab, origins: string[]): void {
  if (tab.topFrame?.isOpen) pageOf(tab.topFrame).catch(console.error);
  if (platform.kind === "chromium")
    searchWorkers(origins, tab.traffic.released).catch(console.error);
}

async function hasServiceWorker(frame: Frame): Promise<boolean> {
  if (Date.now() - (withoutServiceWorker.get(frame) ?? 0) < NEW_WORKER_RUNS_MS) return false;
  const askedAt = Date.now();
  const count = async () => (await navigator.serviceWorker?.getRegistrations())?.length ?? 0;
  if ((await runInPage(frame, "ISOLATED", count)) !== 0) return true;
  withoutServiceWorker.set(frame, askedAt);
  return false;
}

/**
 * Chromium has no filter for WebTransport, and every request must not wake the worker. So it is
 * noted only while an agent uses the tab. Gives since when.
 */
export function watchTransports({ id: tabId, traffic: { released } }: Tab): number {
  const known = transportWatches.get(released);
  if (known || platform.kind !== "chromium") return known ?? 0;
  const onRequest = (request: chrome.webRequest.OnBeforeRequestDetails) =>
    request.method === "CONNECT" ? onHandshake(request) : undefined;
  listen(released, chrome.webRequest.onBeforeRequest, onRequest, { urls: ["https://*/*"], tabId });
  const now = Date.now();
  transportWatches.set(released, now);
  return now;
}

async function pageOf(top: Frame) {
  if (pages.has(top)) return pages.get(top);
  const [documentId, beganAt] = await Promise.all([
    topDocumentOf(top.tabId),
    runInPage(top, "ISOLATED", () => {
      const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
      return performance.timeOrigin + (load?.responseStart ?? 0);
    }),
  ]);
  if (documentId && beganAt) pages.set(top, { documentId, beganAt, searchedAt: 0 });
  return pages.get(top);
}

async function topDocumentOf(tabId: number): Promise<string | undefined> {
  const top = chrome.webNavigation.getFrame({ tabId, frameId: 0 });
  return (await top.catch(ignoreBrowserError))?.documentId;
}

function onHandshake(request: chrome.webRequest.OnBeforeRequestDetails): undefined {
  const { tabId, frameId, documentId, parentDocumentId } = request;
  if (tabId === NO_TAB) noteOrigin(URL.parse(platform.initiatorOf(request) ?? "")?.origin);
  else if (frameId === 0 && documentId) noteDocuments(async () => [documentId]);
  // A prerendered page is not yet the tab's.
  else notePage(tabId, [documentId, parentDocumentId]);
}

function noteOrigin(origin: string | undefined): void {
  if (!origin?.startsWith("http")) return;
  note(async (known) => ({
    ...known,
    origins: [...new Set([...known.origins, origin])].slice(0, MAX_ORIGINS),
  }));
}

function notePage(tabId: number, others: (string | undefined)[]): void {
  const top = topDocumentOf(tabId);
  noteDocuments(async () => [...others, await top].filter((id) => id !== undefined));
}

function noteDocuments(find: () => Promise<string[]>): void {
  note(async (known) => {
    const ids = await find();
    const documents = known.documents.filter(([id]) => !ids.includes(id));
    for (const id of new Set(ids)) documents.push([id, Date.now()]);
    // A document that is dropped began before its handshake, and so becomes unknown.
    const dropped = documents.splice(0, documents.length - MAX_DOCUMENTS).at(-1);
    return { ...known, documents, since: dropped?.[1] ?? known.since };
  });
}

function note(change: (known: Handshakes) => Promise<Handshakes>): void {
  noting = handshakes.update(change);
}
