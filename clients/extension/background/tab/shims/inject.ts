// Runs a function of ours in a page's own world, once for as long as we are in that document.

import { withTimeout } from "../../lib/time.ts";
import { type Frame, throwPageTimeout } from "../frame.ts";
import type { Tab } from "../tab.ts";

const placed = new WeakMap<Frame, Map<unknown, Promise<unknown>>>();

/** `events` are the names by which the shim and the content script talk to each other. */
export async function injectShim<Events extends Record<string, string>>(
  tab: Tab,
  frame: Frame,
  shim: (events: Events) => void,
  events: Events,
): Promise<void> {
  const shims = placed.get(frame) ?? new Map();
  placed.set(frame, shims);
  if (!shims.has(shim)) {
    const placing = chrome.scripting.executeScript({
      target: { tabId: tab.id, frameIds: [frame.frameId] },
      world: "MAIN",
      injectImmediately: true,
      func: shim,
      args: [events],
    });
    // It fails only for a document that is gone, which the input then finds out.
    shims.set(shim, Promise.allSettled([placing]));
  }
  await withTimeout<unknown>(tab.timeoutMs, shims.get(shim), throwPageTimeout);
}
