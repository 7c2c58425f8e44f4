import { listen } from "../listen.ts";
import { pdfThread } from "./event-page.ts";
import type { Platform } from "./platform.ts";
import { navigationEvents } from "./web-navigation.ts";

type Item = chrome.downloads.DownloadItem;
type FirefoxTabs = { captureTab(tabId: number, options: object): Promise<string> };

// `webNavigation` gives Firefox's errors by their number.
const ERRORS: Record<string, string> = {
  2152398850: "ABORTED",
  2152398861: "CONNECTION_REFUSED",
  2152398862: "NET_TIMEOUT",
  2152398864: "OFFLINE",
  2152398867: "PORT_ACCESS_NOT_ALLOWED",
  2152398868: "NET_RESET",
  2152398878: "UNKNOWN_HOST",
  2152398879: "REDIRECT_LOOP",
  2152398919: "NET_INTERRUPT",
};

export const firefox: Platform = {
  kind: "firefox",
  name: () => "Firefox",
  // Firefox has no such switch.
  closeStorageToPages: async () => {},
  ...pdfThread,
  captureTab: (tabId, rect, scale) =>
    (chrome.tabs as unknown as FirefoxTabs).captureTab(tabId, { format: "png", rect, scale }),
  initiatorOf: (request) => (request as { originUrl?: string }).originUrl,
  errorName(error) {
    // What a content blocker stops.
    if (error === "NS_ERROR_ABORT") return "ABORTED";
    return ERRORS[error.replace("Error code ", "")] ?? error.replace(/^NS_(ERROR_)?/, "");
  },
  ...navigationEvents,
  downloads: {
    onCreated: (signal, listener) =>
      listen(signal, chrome.downloads.onCreated, (item) => listener(withFinalUrl(item))),
    find: async (id) => (await chrome.downloads.search({ id })).map(withFinalUrl)[0],
  },
};

/** Firefox's `url` is the one after redirects. */
function withFinalUrl(item: Item): Item {
  return { ...item, finalUrl: item.url };
}
