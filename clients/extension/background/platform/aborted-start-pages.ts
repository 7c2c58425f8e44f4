// Loading an extension that has `webRequest` can make Chromium abort the navigation that the
// browser was started with. The tab stays empty, with the address pending, so it is started again.
// See tests/extension/unit/aborted-start-pages.test.ts.

import { ignoreBrowserError } from "../lib/errors.ts";
import { poll } from "../lib/time.ts";

// An older tab was left empty by something else.
const MAX_TAB_AGE_MS = 60_000;
const ABORT_TIMEOUT_MS = 10_000;

const checkedTabIds = new Set<number>();

/** Call only as the extension is loaded. Each tab is started again once at most. */
export async function retryAbortedStartPages(): Promise<void> {
  const tabs = (await chrome.tabs.query({})).filter(awaitsStartPage);
  // A tab may close meanwhile.
  await Promise.all(tabs.map((tab) => retryIfAborted(tab).catch(ignoreBrowserError)));
}

/** A tab that a page opened is left alone: it may be a form's answer. */
function awaitsStartPage(tab: chrome.tabs.Tab): boolean {
  const isNew = Date.now() - (tab.lastAccessed ?? 0) < MAX_TAB_AGE_MS;
  return isNew && !tab.url && /^https?:/.test(tab.pendingUrl ?? "") && !tab.openerTabId;
}

async function retryIfAborted({ id, pendingUrl: url }: chrome.tabs.Tab): Promise<void> {
  if (id === undefined || checkedTabIds.has(id)) return;
  checkedTabIds.add(id);
  await poll(ABORT_TIMEOUT_MS, async () => (await chrome.tabs.get(id)).status !== "loading");
  // A download leaves its tab empty too.
  if ((await chrome.downloads.search({ url, limit: 1 })).length) return;
  const tab = await chrome.tabs.get(id);
  const isAborted = tab.status === "complete" && !tab.url && tab.pendingUrl === url;
  // Not a reload, which could send a POST again.
  if (isAborted) await chrome.tabs.update(id, { url });
}
