// How a recording learns that the person has begun to use the tab: from their keys and clicks in
// its documents, and from navigations that neither a step nor the page asked for.

import { BridgeError } from "../../protocol/errors.ts";
import { ignoreBrowserError } from "../lib/errors.ts";
import { listen } from "../lib/listen.ts";
import { withTimeout } from "../lib/time.ts";
import { originOf } from "../permissions/access.ts";
import { platform } from "../platform/index.ts";
import { cameFromHistory, userActivationOf } from "../tab/browser-tabs.ts";
import { ScriptsRefused } from "../tab/frame.ts";
import { listFrames } from "../tab/list-frames.ts";
import { retryAcrossNavigation } from "../tab/tab.ts";
import { isFromHistory, type Transition } from "../tab/transitions.ts";
import { onFrameFocus } from "./frame-focus.ts";
import type { Recorder, StepKind } from "./recorder.ts";

interface Navigation {
  tabId: number;
  frameId: number;
  parentFrameId?: number;
  url: string;
  transitionQualifiers?: string[];
}

const MAX_FRAMES = 50;
const FRAME_TIMEOUT_MS = 2000;
const PAGE_TRANSITION = /^(link|form_submit|(auto|manual)_subframe)$/;

export function stopOnUserTakeover(recorder: Recorder, signal: AbortSignal): void {
  const { tab } = recorder;
  const events = chrome.webNavigation;
  const inTopFrame = (listener: (details: Navigation) => void) => (details: Navigation) => {
    if (details.tabId === tab.id && details.frameId === 0) listener(details);
  };
  let seesTopInput = true;
  /** The navigation under way, and what the agent was doing as it began. */
  let pending: { url: string; during: StepKind } | undefined;
  /** While a page loads from the history: the frames that have shown their first document. */
  let reloadedFrames: Set<number> | undefined;

  const onBlur = () => recorder.runningStep || recorder.stop("input");
  const reportBlurIn = onFrameFocus(tab.id, onBlur, signal);

  // Only a content script sees keys and clicks, and a new document has none until it is injected.
  const listenInFrame = async ({ tabId, frameId, parentFrameId, url }: Navigation) => {
    if (tabId !== tab.id || tab.openFrames().length > MAX_FRAMES) return;
    const inherits = url.startsWith("about:") && parentFrameId === 0;
    let seesInput = await recorder.isReadable(inherits ? recorder.origin : originOf(url));
    try {
      if (seesInput && !signal.aborted) await retryAcrossNavigation(() => tab.frame(frameId));
    } catch (error) {
      if (!(error instanceof BridgeError)) throw error;
      seesInput = !(error instanceof ScriptsRefused);
    }
    if (frameId === 0) seesTopInput = seesInput;
    else if (!seesInput && !signal.aborted && (await recorder.isReadable(recorder.origin)))
      await reportBlurIn([...new Set([0, ...tab.openFrames().map((frame) => frame.frameId)])]);
  };
  // It fails if the tab is closed.
  const listenInPage = async () => {
    const tabId = tab.id;
    const top = await events.getFrame({ tabId, frameId: 0 });
    recorder.origin = originOf(top?.url) ?? recorder.origin;
    // `listFrames` may run a script, which has no place in a page that the agent may not read.
    const isReadable = await recorder.isReadable(originOf(top?.url));
    const frames = await (isReadable ? listFrames(tabId) : events.getAllFrames({ tabId }));
    for (const frame of frames?.slice(0, MAX_FRAMES) ?? []) void listenInFrame({ ...frame, tabId });
  };
  // The person may be quicker than the content script, and the browser remembers that for a while.
  const onNewDocument = async (details: Navigation, mayBeBack: boolean) => {
    const { recording } = recorder;
    const { frameId, url } = details;
    recording?.hold(frameId);
    const wasUsed = async () => {
      await listenInFrame(details);
      if (!(await recorder.isReadable(originOf(url))) || signal.aborted) return false;
      // Chromium does not tell when Back moves only a frame.
      if (mayBeBack && (await cameFromHistory(tab.id, frameId))) return true;
      return (await userActivationOf(tab.id, frameId))?.isActive;
    };
    const isUsed = await withTimeout(FRAME_TIMEOUT_MS, wasUsed(), () => false);
    if (isUsed && !signal.aborted && !recorder.runningStep) recorder.stop("input");
    recording?.releaseHold(frameId);
  };
  const stop = () => {
    // A download or a new tab that follows is not the agent's either.
    tab.traffic.steppedAt = 0;
    recorder.stop("navigation");
  };

  tab.userInput.onInput(() => recorder.stop("input"), signal);
  listen(signal, events.onDOMContentLoaded, listenInFrame);
  listenInPage().catch(ignoreBrowserError);

  listen(
    signal,
    events.onBeforeNavigate,
    inTopFrame(({ url }) => {
      // Firefox begins a load again when it moves to another process. See test_evidence_owner.py.
      const earlier = pending?.url === url ? pending.during : undefined;
      pending = { url, during: recorder.runningStep ?? earlier };
      if (pending.during) return;
      if (seesTopInput) recorder.recording?.hold("navigation");
      else stop();
    }),
  );
  // An address that the person typed may never commit: it can fail, or be a file.
  listen(
    signal,
    chrome.webRequest.onBeforeRequest,
    (request) => {
      if (!recorder.runningStep && !pending?.during && !platform.initiatorOf(request)) stop();
      return undefined;
    },
    { urls: ["<all_urls>"], tabId: tab.id, types: ["main_frame"] },
    platform.immediateRequestOptions,
  );
  listen(signal, events.onCommitted, (details) => {
    if (details.tabId !== tab.id) return;
    let mayBeBack = false;
    if (details.frameId === 0) {
      if (isUserNavigation(details, pending?.during ?? recorder.runningStep)) return stop();
      pending = undefined;
      seesTopInput = true;
      recorder.recording?.releaseHold("navigation");
      reloadedFrames = isFromHistory(details) ? new Set() : undefined;
      // The frames of a page from the back/forward cache do not load again.
      if (isFromHistory(details)) listenInPage().catch(ignoreBrowserError);
    } else if (reloadedFrames && !reloadedFrames.has(details.frameId)) {
      reloadedFrames.add(details.frameId);
    } else if (!recorder.runningStep) {
      if (details.transitionQualifiers?.includes("forward_back")) return stop();
      mayBeBack = true;
    }
    // A step is about to ask for the document itself.
    if (!recorder.runningStep) void onNewDocument(details, mayBeBack);
  });
  listen(
    signal,
    events.onCompleted,
    inTopFrame(() => {
      reloadedFrames = undefined;
    }),
  );
  platform.onSameDocumentNavigation(
    signal,
    inTopFrame((details) => {
      // Chromium reports a page's own `pushState` with the type of the load before it, so only the
      // qualifiers count. See test_changes_lists_dialogs_downloads_and_moves.
      const { transitionQualifiers: qualifiers = [] } = details as Navigation;
      const isByUser =
        qualifiers.includes("forward_back") || qualifiers.includes("from_address_bar");
      if (isByUser && !recorder.runningStep) stop();
      else if (pending?.url === details.url) recorder.recording?.releaseHold("navigation");
    }),
  );
  platform.onNavigationFailed(
    signal,
    inTopFrame(({ url }) => {
      if (pending?.during && pending.url !== url && recorder.runningStep) return;
      pending = undefined;
      recorder.recording?.releaseHold("navigation");
    }),
  );
}

function isUserNavigation(transition: Transition, during: StepKind): boolean {
  if (during === "loading") return false;
  // A button of the page can reload it or go back, too.
  if (isFromHistory(transition)) return !during;
  // Stricter than `isFromBrowserUi`: any type that is not known to be the page's counts.
  const { transitionType = "link", transitionQualifiers = [] } = transition;
  return !PAGE_TRANSITION.test(transitionType) || transitionQualifiers.includes("from_address_bar");
}
