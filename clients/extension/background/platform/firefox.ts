import { ignoreBrowserError } from "../lib/errors.ts";
import { listen } from "../lib/listen.ts";
import { poll, sleep } from "../lib/time.ts";
import { readerThread } from "./event-page.ts";
import { FirefoxHolder } from "./firefox-hold.ts";
import { FirefoxWriteHolder } from "./firefox-writes.ts";
import type { FailedNavigation, Platform } from "./platform.ts";
import { navigationEvents } from "./web-navigation.ts";

type Item = chrome.downloads.DownloadItem;
type FirefoxTabs = {
  captureTab(tabId: number, options: object): Promise<string>;
  warmup(tabId: number): Promise<void>;
};

interface StreamFilter {
  ondata(event: { data: ArrayBuffer }): void;
  onstop(): void;
  write(data: ArrayBuffer): void;
  disconnect(): void;
}

// `webNavigation` gives Firefox's errors by their number. See test_a_load_that_fails.
const ERRORS: Record<string, string> = {
  2147500036: "ABORTED",
  2152398850: "ABORTED",
  2152398861: "CONNECTION_REFUSED",
  2152398862: "NET_TIMEOUT",
  2152398864: "OFFLINE",
  2152398866: "UNKNOWN_PROTOCOL",
  2152398867: "PORT_ACCESS_NOT_ALLOWED",
  2152398868: "NET_RESET",
  2152398878: "UNKNOWN_HOST",
  2152398879: "TOO_MANY_REDIRECTS",
  2152398919: "NET_INTERRUPT",
};

const PROCESS_SWITCH_DELAY_MS = 250;
const PROCESS_SWITCH_TIMEOUT_MS = 5000;

export const firefox: Platform = {
  kind: "firefox",
  name: () => "Firefox",
  // Firefox has no such switch.
  restrictStorageAccess: async () => {},
  ...readerThread,
  captureTab: (tabId, rect, scale) =>
    (chrome.tabs as unknown as FirefoxTabs).captureTab(tabId, { format: "png", rect, scale }),
  keepPainting: (tabId) => (chrome.tabs as unknown as FirefoxTabs).warmup(tabId),
  // An error page has an about: address, and the PDF viewer has the file's. See
  // test_a_pdf_tab_reads_as_text.
  showsViewer: async (tabId) =>
    /^(blob:)?https?:/.test(
      (await chrome.webNavigation.getFrame({ tabId, frameId: 0 }))?.url ?? "",
    ),
  initiatorOf: (request) => (request as { originUrl?: string }).originUrl,
  errorName(error) {
    // What a content blocker stops.
    if (error === "NS_ERROR_ABORT") return "ABORTED";
    return ERRORS[error.replace("Error code ", "")] ?? error.replace(/^NS_(ERROR_)?/, "");
  },
  // Firefox keeps other listeners waiting for a quarter of a second. See
  // test_a_request_belongs_to_whoever_began_it.
  beaconType: "beacon",
  showsAllHeaders: true,
  immediateRequestOptions: ["blocking"],
  readResponse,
  onNavigationFailed,
  ...navigationEvents,
  startHolder: () => new FirefoxHolder(),
  startWriteHolder: (listener) => new FirefoxWriteHolder(listener),
  holdsEveryNavigation: true,
  cancelsSignIn: true,
  stopsScriptOnNavigation: true,
  downloads: {
    onCreated: (signal, listener) =>
      listen(signal, chrome.downloads.onCreated, (item) => listener(normalizeDownload(item))),
    find: async (id) => (await chrome.downloads.search({ id })).map(normalizeDownload)[0],
  },
};

/**
 * Firefox's `url` is the one after redirects, and its count of bytes may stop short of the end. See
 * test_ways_to_download.
 */
function normalizeDownload(item: Item): Item {
  const bytesReceived = item.state === "complete" ? item.fileSize : item.bytesReceived;
  return { ...item, finalUrl: item.url, bytesReceived };
}

function readResponse(requestId: string, maxLength: number, onBody: (text: string) => void): void {
  const events = chrome.webRequest as unknown as { filterResponseData(id: string): StreamFilter };
  const filter = events.filterResponseData(requestId);
  const decoder = new TextDecoder();
  let text = "";
  filter.ondata = ({ data }) => {
    text += decoder.decode(data, { stream: true });
    filter.write(data);
    if (text.length > maxLength) filter.disconnect();
  };
  filter.onstop = () => {
    filter.disconnect();
    onBody(text);
  };
}

/**
 * Firefox reports a load that moves to another process as aborted, and then begins it again. See
 * test_granted_sites_get_what_the_page_sent.
 */
function onNavigationFailed(signal: AbortSignal, listener: (failed: FailedNavigation) => void) {
  const unconfirmed = new Map<number, FailedNavigation>();
  const events = chrome.webNavigation;
  for (const event of [events.onBeforeNavigate, events.onCommitted])
    listen(signal, event, ({ tabId, frameId }) => frameId || unconfirmed.delete(tabId));
  listen(signal, events.onErrorOccurred, async (failed) => {
    const { tabId, frameId, error } = failed;
    if (frameId || firefox.errorName(error) !== "ABORTED") return listener(failed);
    unconfirmed.set(tabId, failed);
    const isStillFailed = () => unconfirmed.get(tabId) === failed;
    await sleep(PROCESS_SWITCH_DELAY_MS);
    await poll(
      PROCESS_SWITCH_TIMEOUT_MS,
      async () => !isStillFailed() || !(await isLoading(tabId)),
    );
    if (isStillFailed() && unconfirmed.delete(tabId) && !signal.aborted) listener(failed);
  });
}

async function isLoading(tabId: number): Promise<boolean> {
  return (await chrome.tabs.get(tabId).catch(ignoreBrowserError))?.status === "loading";
}
