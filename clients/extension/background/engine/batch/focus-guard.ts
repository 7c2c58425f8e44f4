// Chromium gives a visible tab the keyboard when a button goes down in it or it opens a dialog.
// This finds out whether the person's keyboard is elsewhere, so that a step can avoid both. A tab
// that comes to the front anyway is put behind the person's again. See
// test_a_dialog_in_the_shown_tab_leaves_the_focus and
// test_a_tab_that_opens_after_the_step_does_not_keep_the_focus.

import { ignoreBrowserError } from "../../lib/errors.ts";
import { poll } from "../../lib/time.ts";
import { getTab } from "../../tab/browser-tabs.ts";
import { ignorePageError } from "../../tab/frame.ts";
import { injectDialogShims } from "../../tab/shims/dialog-shim.ts";
import type { Tab } from "../../tab/tab.ts";

const ACTIVATION_TIMEOUT_MS = 300;
// Asking the page takes about 15 ms, so quick steps share one answer.
const FRESH_FOR_MS = 250;
const MAX_ABSENCE_MS = 60_000;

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
    const guard = new FocusGuard(await chrome.tabs.query({ active: true }));
    await guard.locateKeyboard(tab);
    return guard;
  }

  /** The person may have left the page since. See test_the_person_leaves_while_a_click_waits. */
  async recheck(tab: Tab): Promise<void> {
    if (!this.wouldDialogIntrude && tab.debugger.isAttached) await this.locateKeyboard(tab);
  }

  /** Call before a pointer move, after which the page believes that it has the keyboard. */
  async recheckAfterWait(tab: Tab): Promise<void> {
    if (Date.now() - (tab.focusCheck?.at ?? 0) >= FRESH_FOR_MS) await this.recheck(tab);
  }

  private async locateKeyboard(tab: Tab): Promise<void> {
    this.focusedWindowId = (await chrome.windows.getAll()).find(({ focused }) => focused)?.id;
    if (!tab.debugger.isAttached) return;
    const shown = this.shownTabs.find(({ id }) => id === tab.id);
    if (shown)
      this.isKeyboardElsewhere = shown.windowId !== this.focusedWindowId || !(await hasFocus(tab));
    this.wouldDialogIntrude = !shown || this.isKeyboardElsewhere;
    if (this.isKeyboardElsewhere) await injectDialogShims(tab);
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

/** Whether the page has the focus in its window, which our debugger otherwise makes it believe. */
async function hasFocus(tab: Tab): Promise<boolean> {
  const last = tab.focusCheck;
  // Our input makes the page believe so too, so only the person's own shows that they are back.
  const validMs = last?.hadFocus ? FRESH_FOR_MS : MAX_ABSENCE_MS;
  if (last && tab.userInput.lastAt < last.at && Date.now() - last.at < validMs)
    return last.hadFocus;
  const top = tab.topFrame;
  if (!top) return true;
  const emulate = (enabled: boolean) =>
    tab.debugger.trySend("Emulation.setFocusEmulationEnabled", { enabled });
  await tab.callAll("muteFocusEvents", true);
  await emulate(false);
  // A document that is gone is for the step to find out about.
  const hadFocus = (await top.call("hasFocus").catch(ignorePageError)) ?? true;
  await emulate(true);
  tab.notifyAll("muteFocusEvents", false);
  tab.focusCheck = { at: Date.now(), hadFocus };
  return hadFocus;
}
