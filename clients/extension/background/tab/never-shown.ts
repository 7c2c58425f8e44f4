// After Chromium has discarded a tab, it has a viewport of 0×0 and paints nothing until it has been
// shown once. Without painting, it takes no input from the debugger. See test_sleeping.py.

import { ignoreBrowserError } from "../lib/errors.ts";
import { getTab } from "./browser-tabs.ts";

/**
 * Gives whether the debugger can work in the tab. Such a tab is shown for an instant if that can
 * cost the person no keystroke. Otherwise it only gets a size, and its input is synthetic.
 */
export async function makeUsable(tabId: number): Promise<boolean> {
  const tab = await getTab(tabId);
  if (!tab || tab.width || tab.active) return true;
  const [[front], { focused }] = await Promise.all([
    chrome.tabs.query({ active: true, windowId: tab.windowId }),
    chrome.windows.get(tab.windowId),
  ]);
  if (front?.id === undefined || !front.width) return true;
  if (!focused && tab.status === "complete") {
    await Promise.all([tabId, front.id].map((id) => chrome.tabs.update(id, { active: true })));
    return true;
  }
  // The size stays after the session.
  const size = { width: front.width, height: front.height };
  await chrome.debugger.attach({ tabId }, "1.3");
  await chrome.debugger
    .sendCommand({ tabId }, "Emulation.setVisibleSize", size)
    .finally(() => chrome.debugger.detach({ tabId }).catch(ignoreBrowserError));
  return false;
}
