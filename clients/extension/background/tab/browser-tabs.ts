// Calls of the browser's own API, for a tab that may have closed meanwhile.

import { BoundedMap } from "../lib/bounded-map.ts";
import { ownedByConnection } from "../lib/connection-state.ts";
import { ignoreBrowserError } from "../lib/errors.ts";
import { withTimeout } from "../lib/time.ts";

const ANSWER_TIMEOUT_MS = 1000;

/** By document id, since a document cannot be asked while it shows a dialog. */
const writersAddresses = ownedByConnection(new BoundedMap<string, string>(50));

export async function getTab(tabId: number): Promise<chrome.tabs.Tab | undefined> {
  const tab = await chrome.tabs.get(tabId).catch(ignoreBrowserError);
  return tab && withWritersAddress(tab);
}

/**
 * A blank window that a page has filled belongs to that page's origin, and so comes under its
 * grant. The browser lists it as about:blank, so the document is asked. See test_written_windows.py.
 */
export async function withWritersAddress(tab: chrome.tabs.Tab): Promise<chrome.tabs.Tab> {
  if (tab.url !== "about:blank" || tab.pendingUrl || tab.id === undefined) return tab;
  const top = { tabId: tab.id, frameId: 0 };
  const documentIdNow = async () =>
    (await chrome.webNavigation.getFrame(top).catch(ignoreBrowserError))?.documentId;
  const documentId = await documentIdNow();
  const known = documentId && writersAddresses.get(documentId);
  if (known) return { ...tab, url: known };
  const asking = runInPage(top, "ISOLATED", () => {
    // A sandbox gives "null", and then nobody can tell who wrote it.
    if (!/^https?:/.test(self.origin) || !document.body?.hasChildNodes()) return undefined;
    return location.origin === self.origin ? location.href : `${self.origin}/`;
  });
  const url = await withTimeout(ANSWER_TIMEOUT_MS, asking, () => undefined);
  if (url && documentId && documentId === (await documentIdNow()))
    writersAddresses.set(documentId, url);
  return url ? { ...tab, url } : tab;
}

/** Chromium calls such a tab unloaded, as it does one that was restored and has had no document. */
export async function hasCrashed({ id, status, discarded }: chrome.tabs.Tab): Promise<boolean> {
  if (id === undefined || discarded || status !== "unloaded") return false;
  const top = chrome.webNavigation.getFrame({ tabId: id, frameId: 0 });
  return !!(await top.catch(ignoreBrowserError))?.url;
}

/** The promise stays open while the page asks whether to leave. */
export async function removeTab(tabId: number): Promise<void> {
  await chrome.tabs.remove(tabId).catch(ignoreBrowserError);
}

/**
 * Runs a function without the content script. It is sent as text, so it may use nothing from
 * outside its body. Gives undefined if the document is gone, or is one of the browser's own pages.
 */
export async function runInPage<Args extends unknown[], Result>(
  { tabId, frameId }: { tabId: number; frameId: number },
  world: "MAIN" | "ISOLATED",
  func: (...args: Args) => Result,
  ...args: Args
): Promise<Awaited<Result> | undefined> {
  const target = { tabId, frameIds: [frameId] };
  const injections = await chrome.scripting
    .executeScript({ target, world, injectImmediately: true, func, args })
    .catch(ignoreBrowserError);
  return injections?.[0]?.result as Awaited<Result> | undefined;
}

/** Whether Back or Forward led to the document, also from the back/forward cache. */
export function cameFromHistory(tabId: number, frameId: number) {
  const ask = () => globalThis.navigation?.activation?.navigationType === "traverse";
  return runInPage({ tabId, frameId }, "ISOLATED", ask);
}

/** What the browser remembers of the keys and clicks in a document. It reads none of its content. */
export function userActivationOf(tabId: number, frameId: number) {
  return runInPage({ tabId, frameId }, "ISOLATED", () => {
    const has = (...types: string[]) => types.some((type) => performance.eventCounts?.get(type));
    const { isActive, hasBeenActive } = navigator.userActivation;
    const hasKeys = has("keydown", "beforeinput", "input", "drop");
    return { origin, isActive, hasBeenActive, hasKeys, hasClicks: has("pointerdown") };
  });
}
