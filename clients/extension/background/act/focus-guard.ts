// A click that opens a tab or a window brings it to the front. The person's own comes back.

import { poll } from "../time.ts";

const SLOWEST_ACTIVATION_MS = 300;

/** Notes where the person is, and gives the function that returns them there from a new tab. */
export function guardFocus(): (openedTabId: number) => Promise<void> {
  const before = Promise.all([
    chrome.tabs.query({ active: true }),
    chrome.windows.getLastFocused(),
  ]);
  before.catch(() => {});
  return async (openedTabId) => {
    try {
      const [activeTabs, window] = await before;
      const opened = await poll(SLOWEST_ACTIVATION_MS, async () => {
        const tab = await chrome.tabs.get(openedTabId);
        return tab.active ? tab : undefined;
      });
      if (!opened) return;
      const displaced = activeTabs.find((tab) => tab.windowId === opened.windowId);
      if (displaced?.id !== undefined) await chrome.tabs.update(displaced.id, { active: true });
      if (window.focused && window.id !== undefined && window.id !== opened.windowId) {
        await chrome.windows.update(window.id, { focused: true });
      }
    } catch {
      // One of the tabs has closed, so there is nothing to put back.
    }
  };
}
