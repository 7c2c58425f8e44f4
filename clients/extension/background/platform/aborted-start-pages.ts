// Loading an extension that has `webRequest` can make Chromium abort the navigation that the
// browser was started with. The tab stays empty, with the address pending, so it is started again.

import { poll } from "../lib/time.ts";

// An older tab was left empty by something else.
const OLDEST_TAB_MS = 60_000;
const LATEST_ABORT_MS = 10_000;

const seen = new Set<number>();

/** Call only as the extension is loaded. Each tab is started again once at most. */
export async function retryAbortedStartPages(): Promise<void> {
  const tabs = await chrome.tabs.query({});
  await Promise.allSettled(tabs.filter(awaitsStartPage).map(restartIfLost));
}

/** A tab that a page opened is left alone: it may be a form's answer. */
function awaitsStartPage(tab: chrome.tabs.Tab): boolean {
  const isNew = Date.now() - (tab.lastAccessed ?? 0) < OLDEST_TAB_MS;
  return isNew && !tab.url && /^https?:/.test(tab.pendingUrl ?? "") && !tab.openerTabId;
}

async function restartIfLost({ id, pendingUrl: url }: chrome.tabs.Tab): Promise<void> {
  if (id === undefined || seen.has(id)) return;
  seen.add(id);
  await poll(LATEST_ABORT_MS, async () => (await chrome.tabs.get(id)).status !== "loading");
  // A download leaves its tab empty too.
  if ((await chrome.downloads.search({ url, limit: 1 })).length) return;
  const tab = await chrome.tabs.get(id);
  const isLost = tab.status === "complete" && !tab.url && tab.pendingUrl === url;
  // Not a reload, which could send a POST again.
  if (isLost) await chrome.tabs.update(id, { url });
}
