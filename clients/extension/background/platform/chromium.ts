import { ignoreBrowserError } from "../lib/errors.ts";
import { listen } from "../lib/listen.ts";
import { browserName } from "./browser-name.ts";
import { ChromiumHolder } from "./chromium-hold.ts";
import { ChromiumWriteHolder } from "./chromium-writes.ts";
import type { Platform } from "./platform.ts";
import { navigationEvents } from "./web-navigation.ts";

let writeHolder: ChromiumWriteHolder | undefined;

export const chromium: Platform = {
  kind: "chromium",
  name: browserName,
  restrictStorageAccess: () =>
    chrome.storage.local.setAccessLevel({ accessLevel: "TRUSTED_CONTEXTS" }),
  // A service worker cannot start a thread, so an offscreen document does.
  startReaderThread: () =>
    chrome.offscreen.createDocument({
      url: "reader/host.html",
      reasons: ["WORKERS"],
      justification: "Reads a document",
    }),
  endReaderThread: () => chrome.offscreen.closeDocument().catch(ignoreBrowserError),
  initiatorOf: ({ initiator }) => initiator,
  errorName: (error) => error.replace("net::", ""),
  immediateRequestOptions: [],
  onNavigationFailed: (signal, listener) =>
    listen(signal, chrome.webNavigation.onErrorOccurred, listener),
  ...navigationEvents,
  startHolder: () =>
    new ChromiumHolder(async (...form) => (await writeHolder?.checkForm(...form)) ?? true),
  startWriteHolder: (listener) => (writeHolder = new ChromiumWriteHolder(listener)),
  holdsEveryNavigation: false,
  cancelsSignIn: true,
  downloads: {
    onCreated: (signal, listener) => listen(signal, chrome.downloads.onCreated, listener),
    find: async (id) => (await chrome.downloads.search({ id }))[0],
  },
};
