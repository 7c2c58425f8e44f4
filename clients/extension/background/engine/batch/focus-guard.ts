// Chromium gives a visible tab the keyboard when a button goes down in it or it opens a dialog.
// This finds out whether the person's keyboard is elsewhere, so that a step can avoid both. A tab
// that comes to the front anyway is put behind the person's again. See
// test_a_dialog_in_the_shown_tab_leaves_the_focus and
// test_a_tab_that_opens_after_the_step_does_not_keep_the_focus.

import { ignoreBrowserError } from "../../lib/errors.ts";
import { poll } from "../../lib/time.ts";
import { getTab } from "../../tab/browser-tabs.ts";
import { injectDialogShims } from "../../tab/shims/dialog-shim.ts";
import type { Tab } from "../../tab/tab.ts";
import { keyboardTrackerOf } from "./keyboard-tracker.ts";

const ACTIVATION_TIMEOUT_MS = 300;
const FRESH_FOR_MS = 250;

export class FocusGuard {
  /** The tab is shown, and the person's keys go to the address bar, another window or application. */
  isKeyboardElsewhere = false;
  /** A question whether to leave would bring the tab or its window to the front. */
  wouldDialogIntrude = false;
  /** Resolves once the person is back where they were. */
  returning: Promise<unknown> = Promise.resolve();
  private readonly beganAt = Date.now();
  private focusedWindowId: number | undefined;

  private constructor(private readonly shownTabs: chrome.tabs.Tab[]) {}

  /** Call before a step sends any input. */
  static async begin(tab: Tab): Promise<FocusGuard> {
    const [shownTabs, windowId] = await Promise.all([
      chrome.tabs.query({ active: true }),
      focusedWindowId(),
    ]);
    const guard = new FocusGuard(shownTabs);
    await guard.locateKeyboard(tab, windowId, FRESH_FOR_MS);
    // The step sends each document a message before any input.
    if (guard.isKeyboardElsewhere) await injectDialogShims(tab, true);
    return guard;
  }

  /** The person may have left the page since. See test_the_person_leaves_while_a_click_waits. */
  async recheck(tab: Tab): Promise<void> {
    if (this.mayHaveLeft(tab)) await this.relocate(tab, await focusedWindowId(), FRESH_FOR_MS);
  }

  /** After a pointer move, the page believes that it has the keyboard. */
  async recheckBeforeMove(tab: Tab): Promise<void> {
    if (this.mayHaveLeft(tab)) await this.relocate(tab, this.focusedWindowId, 0);
  }

  private mayHaveLeft(tab: Tab): boolean {
    return !this.wouldDialogIntrude && tab.debugger.isAttached;
  }

  private async relocate(tab: Tab, windowId: number | undefined, maxAgeMs: number): Promise<void> {
    await this.locateKeyboard(tab, windowId, maxAgeMs);
    if (this.isKeyboardElsewhere) await injectDialogShims(tab);
  }

  private async locateKeyboard(
    tab: Tab,
    windowId: number | undefined,
    maxAgeMs: number,
  ): Promise<void> {
    this.focusedWindowId = windowId;
    if (!tab.debugger.isAttached) return;
    const shown = this.shownTabs.find(({ id }) => id === tab.id);
    const isInFront = !!shown && shown.windowId === windowId;
    const keyboard = keyboardTrackerOf(tab);
    if (!isInFront) void keyboard.stopWatching();
    if (shown) this.isKeyboardElsewhere = !isInFront || !(await keyboard.isInPage(maxAgeMs));
    this.wouldDialogIntrude = !shown || this.isKeyboardElsewhere;
  }

  /** For a tab that `source` opened, or for `source` itself when it asks whether to leave. */
  returnFrom(source: Tab, tabId: number): void {
    if (source.backgroundOpenings || source.userInput.lastAt > this.beganAt) return;
    // It fails if one of the tabs has closed, and then there is nothing to put back.
    this.returning = Promise.all([this.returning, this.putBack(tabId).catch(ignoreBrowserError)]);
  }

  private async putBack(tabId: number): Promise<void> {
    const raised = await poll(ACTIVATION_TIMEOUT_MS, async () => {
      const tab = await getTab(tabId);
      return tab?.active ? tab : undefined;
    });
    if (!raised) return;
    const displaced = this.shownTabs.find((tab) => tab.windowId === raised.windowId);
    if (displaced?.id !== undefined) await chrome.tabs.update(displaced.id, { active: true });
    const { focusedWindowId: windowId } = this;
    if (windowId !== undefined && windowId !== raised.windowId)
      await chrome.windows.update(windowId, { focused: true });
  }
}

async function focusedWindowId(): Promise<number | undefined> {
  return (await chrome.windows.getAll()).find(({ focused }) => focused)?.id;
}
