// The browser's tab functions, for a tab that may have closed meanwhile.

import { ignoreBrowserError } from "../lib/errors.ts";

export function getTab(tabId: number): Promise<chrome.tabs.Tab | undefined> {
  return chrome.tabs.get(tabId).catch(ignoreBrowserError);
}

/** The promise stays open while the page asks whether to leave. */
export async function removeTab(tabId: number): Promise<void> {
  await chrome.tabs.remove(tabId).catch(ignoreBrowserError);
}
