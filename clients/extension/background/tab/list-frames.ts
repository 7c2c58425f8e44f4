// Chromium does not list the frames of a page that has come back from its back/forward cache, so
// they are found by a script. See test_a_cross_origin_frame_works_after_going_back.

import { ignoreBrowserError } from "../lib/errors.ts";
import { withTimeout } from "../lib/time.ts";
import { cameFromHistory } from "./browser-tabs.ts";
import type { Frame } from "./frame.ts";

export interface FrameDetails {
  frameId: number;
  parentFrameId: number;
  url: string;
  documentId?: string;
}

const SEARCH_TIMEOUT_MS = 1000;

/** `top` keeps what was learned of the top document, which spares the next call a script. */
export async function listFrames(tabId: number, top?: Frame): Promise<FrameDetails[]> {
  const listed = (await chrome.webNavigation.getAllFrames({ tabId })) ?? [];
  const isFromHistory =
    top?.isFromHistory ??
    (await withTimeout(SEARCH_TIMEOUT_MS, cameFromHistory(tabId, 0), () => undefined));
  if (top) top.isFromHistory = isFromHistory;
  if (!isFromHistory) return listed;
  const target = { tabId, allFrames: true };
  const search = chrome.scripting.executeScript({ target, injectImmediately: true, func: locate });
  const found =
    (await withTimeout(SEARCH_TIMEOUT_MS, search.catch(ignoreBrowserError), () => [])) ?? [];
  const restored = found.flatMap(({ frameId, result }) => {
    if (listed.some((frame) => frame.frameId === frameId)) return [];
    const parent = found.find((other) => other.result?.path === result?.parentPath);
    return result && parent ? { frameId, parentFrameId: parent.frameId, url: result.url } : [];
  });
  return [...listed, ...restored];
}

/** Runs in each frame. A path is the frame's index in each window, from the top one down. */
function locate() {
  const pathOf = (at: Window): string => {
    if (at === at.parent) return "top";
    const siblings = Array.from({ length: at.parent.length }, (_, index) => at.parent[index]);
    return `${pathOf(at.parent)}/${siblings.indexOf(at)}`;
  };
  return { url: location.href, path: pathOf(window), parentPath: window !== top && pathOf(parent) };
}
