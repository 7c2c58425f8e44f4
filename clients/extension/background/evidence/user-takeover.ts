// How a recording learns that the person has begun to use the tab: from their keys and clicks in
// its documents, and from navigations that neither a step nor the page asked for.

import { BridgeError } from "../../protocol/errors.ts";
import { listen } from "../lib/listen.ts";
import { withTimeout } from "../lib/time.ts";
import { originOf } from "../permissions/access.ts";
import { platform } from "../platform/index.ts";
import { ScriptsRefused } from "../tab/frame.ts";
import { retryAcrossNavigation } from "../tab/tab.ts";
import { onFrameFocus } from "./frame-focus.ts";
import type { Recorder } from "./recorder.ts";

interface Navigation {
  tabId: number;
  frameId: number;
  parentFrameId?: number;
  url: string;
  transitionType?: string;
  transitionQualifiers?: string[];
}

const MOST_FRAMES = 50;
const SLOWEST_FRAME_MS = 2000;
const FROM_THE_PAGE = /^(link|form_submit|(auto|manual)_subframe)$/;

export function watchPerson(watch: Recorder, signal: AbortSignal): void {
  const { tab } = watch;
  const events = chrome.webNavigation;
  const inTopFrame = (react: (details: Navigation) => void) => (details: Navigation) => {
    if (details.tabId === tab.id && details.frameId === 0) react(details);
  };
  let hearsTop = true;
  /** The navigation under way, and what the agent was doing as it began. */
  let begun: { url: string; during: Recorder["activity"] } | undefined;

  const hearFocusIn = onFrameFocus(tab.id, () => watch.activity || watch.stop("input"), signal);

  // Only a content script hears keys and clicks, and a new document has none until it is asked for.
  const hear = async ({ tabId, frameId, parentFrameId, url }: Navigation) => {
    if (tabId !== tab.id || tab.openFrames().length > MOST_FRAMES) return;
    const inherits = url.startsWith("about:") && parentFrameId === 0;
    let hears = await watch.isReadable(inherits ? watch.origin : originOf(url));
    try {
      if (hears && !signal.aborted) await retryAcrossNavigation(() => tab.frame(frameId));
    } catch (error) {
      if (!(error instanceof BridgeError)) throw error;
      hears = !(error instanceof ScriptsRefused);
    }
    if (frameId === 0) hearsTop = hears;
    else if (!hears && !signal.aborted && (await watch.isReadable(watch.origin)))
      await hearFocusIn([...new Set([0, ...tab.openFrames().map((frame) => frame.frameId)])]);
  };
  // The person may be quicker than the content script, and the browser remembers that for a while.
  const hearNew = async (details: Navigation) => {
    const { recording } = watch;
    const { frameId, url } = details;
    recording?.holdBack(frameId);
    const wasUsed = async () => {
      await hear(details);
      const isReadable = await watch.isReadable(originOf(url));
      return isReadable && !signal.aborted && isActivated(tab.id, frameId);
    };
    const isPersons = await withTimeout(SLOWEST_FRAME_MS, wasUsed(), () => false);
    if (isPersons && !signal.aborted && !watch.activity) watch.stop("input");
    recording?.clear(frameId);
  };
  const stop = () => {
    // Nor is a download or a new tab that follows the agent's.
    tab.traffic.steppedAt = 0;
    watch.stop("navigation");
  };

  tab.userInput.onInput(() => watch.stop("input"), signal);
  listen(signal, events.onDOMContentLoaded, hear);
  void events.getAllFrames({ tabId: tab.id }).then(
    (frames) => {
      watch.origin = originOf(frames?.find(({ frameId }) => frameId === 0)?.url) ?? watch.origin;
      for (const frame of frames?.slice(0, MOST_FRAMES) ?? [])
        void hear({ ...frame, tabId: tab.id });
    },
    // The tab is closed.
    () => {},
  );

  listen(
    signal,
    events.onBeforeNavigate,
    inTopFrame(({ url }) => {
      // Firefox begins a load again when it moves to another process.
      begun = { url, during: watch.activity ?? (begun?.url === url ? begun.during : undefined) };
      if (begun.during) return;
      if (hearsTop) watch.recording?.holdBack("navigation");
      else stop();
    }),
  );
  // An address that the person typed may never commit: it can fail, or be a file.
  listen(
    signal,
    chrome.webRequest.onBeforeRequest,
    (request) => {
      if (!watch.activity && !begun?.during && !platform.initiatorOf(request)) stop();
      return undefined;
    },
    { urls: ["<all_urls>"], tabId: tab.id, types: ["main_frame"] },
    platform.immediateRequestOptions,
  );
  listen(signal, events.onCommitted, (details) => {
    if (details.tabId !== tab.id) return;
    if (details.frameId === 0) {
      if (isThePersons(details, begun?.during ?? watch.activity)) return stop();
      begun = undefined;
      hearsTop = true;
      watch.recording?.clear("navigation");
    } else if (!watch.activity && details.transitionQualifiers?.includes("forward_back")) {
      return stop();
    }
    // A step is about to ask for the document itself.
    if (!watch.activity) void hearNew(details);
  });
  platform.onSameDocumentNavigation(
    signal,
    inTopFrame((details) => {
      // Chromium tells a page's own `pushState` with the type of the load before it.
      const { transitionQualifiers: told = [] } = details as Navigation;
      const isByHand = told.includes("forward_back") || told.includes("from_address_bar");
      if (isByHand && !watch.activity) stop();
      else if (begun?.url === details.url) watch.recording?.clear("navigation");
    }),
  );
  platform.onNavigationFailed(
    signal,
    inTopFrame(({ url }) => {
      if (begun?.during && begun.url !== url && watch.activity) return;
      begun = undefined;
      watch.recording?.clear("navigation");
    }),
  );
}

async function isActivated(tabId: number, frameId: number): Promise<boolean> {
  const [asked] = await Promise.allSettled([
    chrome.scripting.executeScript({
      target: { tabId, frameIds: [frameId] },
      injectImmediately: true,
      func: () => navigator.userActivation.isActive,
    }),
  ]);
  return asked.status === "fulfilled" && asked.value[0]?.result === true;
}

function isThePersons(
  { transitionType = "link", transitionQualifiers = [] }: Navigation,
  during: Recorder["activity"],
): boolean {
  if (during === "loading") return false;
  // A button of the page can reload it or go back, too.
  if (transitionType === "reload" || transitionQualifiers.includes("forward_back")) return !during;
  return !FROM_THE_PAGE.test(transitionType) || transitionQualifiers.includes("from_address_bar");
}
