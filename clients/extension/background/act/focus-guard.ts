// The browser brings a tab to the front when a click opens it or when it asks whether to leave,
// and a window when its shown tab is clicked. The person's own tab and window come back.

import type { Tab } from "../page/tab.ts";
import { poll } from "../time.ts";

const SLOWEST_ACTIVATION_MS = 300;

export class FocusGuard {
  private readonly before = Promise.all([
    chrome.tabs.query({ active: true }),
    chrome.windows.getLastFocused().catch(() => undefined),
  ]);
  private returning: Promise<unknown> = Promise.resolve();
  private isStepOver = false;

  constructor(private readonly source: Tab) {}

  returnFrom(tabId: number): void {
    // It fails if one of the tabs has closed, and then there is nothing to put back.
    this.returning = Promise.allSettled([this.returning, this.putBack(tabId, this.isStepOver)]);
  }

  /** Call after trusted input. */
  async returnFromWindow(): Promise<void> {
    const [activeTabs, window] = await this.before;
    const shown = activeTabs.find((tab) => tab.id === this.source.id);
    if (shown && shown.windowId !== window?.id) this.returnFrom(this.source.id);
  }

  /** Resolves once the person is back where they were. */
  async endStep(): Promise<void> {
    this.isStepOver = true;
    await this.returning;
  }

  private async putBack(tabId: number, isLate: boolean): Promise<void> {
    const [activeTabs, window] = await this.before;
    // A person who has the agent's tab in front of them may have opened this one themselves.
    if (isLate && activeTabs.some((tab) => tab.id === this.source.id)) return;
    const intruder = await poll(SLOWEST_ACTIVATION_MS, async () => {
      const tab = await chrome.tabs.get(tabId).catch(() => undefined);
      return tab?.active ? tab : undefined;
    });
    if (!intruder) return;
    const displaced = activeTabs.find((tab) => tab.windowId === intruder.windowId);
    if (displaced?.id !== undefined) await chrome.tabs.update(displaced.id, { active: true });
    if (window?.id === undefined || window.id === intruder.windowId) return;
    const tookFocus = await poll(
      SLOWEST_ACTIVATION_MS,
      async () => (await chrome.windows.getLastFocused()).id === intruder.windowId,
    );
    if (tookFocus || window.focused) await chrome.windows.update(window.id, { focused: true });
  }
}
