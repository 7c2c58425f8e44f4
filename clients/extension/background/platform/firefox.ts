import { listen } from "../lib/listen.ts";
import { poll, sleep } from "../lib/time.ts";
import { pdfThread } from "./event-page.ts";
import { FirefoxHolder } from "./firefox-hold.ts";
import type { FailedNavigation, Platform } from "./platform.ts";
import { navigationEvents } from "./web-navigation.ts";

type Item = chrome.downloads.DownloadItem;
type FirefoxTabs = { captureTab(tabId: number, options: object): Promise<string> };

interface StreamFilter {
  ondata(event: { data: ArrayBuffer }): void;
  onstop(): void;
  write(data: ArrayBuffer): void;
  disconnect(): void;
}

// `webNavigation` gives Firefox's errors by their number.
const ERRORS: Record<string, string> = {
  2152398850: "ABORTED",
  2152398861: "CONNECTION_REFUSED",
  2152398862: "NET_TIMEOUT",
  2152398864: "OFFLINE",
  2152398867: "PORT_ACCESS_NOT_ALLOWED",
  2152398868: "NET_RESET",
  2152398878: "UNKNOWN_HOST",
  2152398879: "TOO_MANY_REDIRECTS",
  2152398919: "NET_INTERRUPT",
};

const USUAL_PROCESS_SWITCH_MS = 250;
const SLOWEST_PROCESS_SWITCH_MS = 5000;

export const firefox: Platform = {
  kind: "firefox",
  name: () => "Firefox",
  // Firefox has no such switch.
  restrictStorageAccess: async () => {},
  ...pdfThread,
  captureTab: (tabId, rect, scale) =>
    (chrome.tabs as unknown as FirefoxTabs).captureTab(tabId, { format: "png", rect, scale }),
  // An error page has an about: address, and the PDF viewer has the file's.
  showsViewer: async (tabId) =>
    /^https?:/.test((await chrome.webNavigation.getFrame({ tabId, frameId: 0 }))?.url ?? ""),
  initiatorOf: (request) => (request as { originUrl?: string }).originUrl,
  errorName(error) {
    // What a content blocker stops.
    if (error === "NS_ERROR_ABORT") return "ABORTED";
    return ERRORS[error.replace("Error code ", "")] ?? error.replace(/^NS_(ERROR_)?/, "");
  },
  // Firefox keeps other listeners waiting for a quarter of a second.
  immediateRequestOptions: ["blocking"],
  readResponse,
  onNavigationFailed,
  ...navigationEvents,
  startHolder: () => new FirefoxHolder(),
  holdsEveryNavigation: true,
  downloads: {
    onCreated: (signal, listener) =>
      listen(signal, chrome.downloads.onCreated, (item) => listener(asInChromium(item))),
    find: async (id) => (await chrome.downloads.search({ id })).map(asInChromium)[0],
  },
};

/** Firefox's `url` is the one after redirects, and its count of bytes may stop short of the end. */
function asInChromium(item: Item): Item {
  const bytesReceived = item.state === "complete" ? item.fileSize : item.bytesReceived;
  return { ...item, finalUrl: item.url, bytesReceived };
}

function readResponse(requestId: string, longest: number, onBody: (text: string) => void): void {
  const events = chrome.webRequest as unknown as { filterResponseData(id: string): StreamFilter };
  const filter = events.filterResponseData(requestId);
  const decoder = new TextDecoder();
  let text = "";
  filter.ondata = ({ data }) => {
    text += decoder.decode(data, { stream: true });
    filter.write(data);
    if (text.length > longest) filter.disconnect();
  };
  filter.onstop = () => {
    filter.disconnect();
    onBody(text);
  };
}

/** A load that moves to another process is told as aborted, and then begins again. */
function onNavigationFailed(signal: AbortSignal, listener: (failed: FailedNavigation) => void) {
  const inDoubt = new Map<number, FailedNavigation>();
  const events = chrome.webNavigation;
  for (const goesOn of [events.onBeforeNavigate, events.onCommitted])
    listen(signal, goesOn, ({ tabId, frameId }) => frameId || inDoubt.delete(tabId));
  listen(signal, events.onErrorOccurred, async (failed) => {
    const { tabId, frameId, error } = failed;
    if (frameId || firefox.errorName(error) !== "ABORTED") return listener(failed);
    inDoubt.set(tabId, failed);
    const stands = () => inDoubt.get(tabId) === failed;
    await sleep(USUAL_PROCESS_SWITCH_MS);
    await poll(SLOWEST_PROCESS_SWITCH_MS, async () => !stands() || !(await isLoading(tabId)));
    if (stands() && inDoubt.delete(tabId) && !signal.aborted) listener(failed);
  });
}

async function isLoading(tabId: number): Promise<boolean> {
  return (await chrome.tabs.get(tabId).catch(() => undefined))?.status === "loading";
}
