// Written from Apple's and MDN's documentation. It has not been run in Safari.

import { listen } from "../lib/listen.ts";
import { readerThread } from "./event-page.ts";
import type { Platform } from "./platform.ts";

export const safari: Platform = {
  kind: "safari",
  name: () => "Safari",
  async restrictStorageAccess() {
    try {
      await chrome.storage.local.setAccessLevel({ accessLevel: "TRUSTED_CONTEXTS" });
    } catch (error) {
      // Only Safari 27.2 and newer have the switch. However an older one refuses, storage must work.
      console.warn(error);
    }
  },
  ...readerThread,
  initiatorOf: ({ initiator }) => initiator,
  errorName: (error = "") => (/cancel|interrupt/i.test(error) ? "ABORTED" : error || "FAILED"),
  immediateRequestOptions: [],
  holdsEveryNavigation: false,
  cancelsSignIn: false,
  onNavigationFailed: (signal, listener) =>
    listen(signal, chrome.webNavigation.onErrorOccurred, listener),
  onTabOpened(signal, listener) {
    listen(signal, chrome.tabs.onCreated, ({ id, openerTabId, url = "" }) => {
      if (id !== undefined && openerTabId !== undefined)
        listener({ sourceTabId: openerTabId, tabId: id, url });
    });
  },
  onSameDocumentNavigation(signal, listener) {
    // A new document's address is reported here too, and that one has events of its own.
    const loading = new Set<number>();
    const events = chrome.webNavigation;
    listen(signal, events.onCommitted, ({ tabId, frameId }) => frameId || loading.add(tabId));
    for (const end of [events.onDOMContentLoaded, events.onCompleted])
      listen(signal, end, ({ tabId, frameId }) => frameId || loading.delete(tabId));
    listen(signal, chrome.tabs.onUpdated, (tabId, { url }) => {
      if (url && !loading.has(tabId)) listener({ tabId, frameId: 0, url });
    });
  },
};
