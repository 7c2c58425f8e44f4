// Knows whether the page of a shown tab has the keyboard in its window, or the address bar has.
//
// The debugger's focus emulation hides that from the page, and any of its input makes the page
// believe that it has the focus. So the emulation is off for as long as the page really has the
// keyboard, and the page pushes the moment that it loses it.
// See test_quick_clicks_leave_the_address_bar_alone.

import { ignoreBrowserError } from "../../lib/errors.ts";
import { getTab } from "../../tab/browser-tabs.ts";
import { type Frame, ignorePageError } from "../../tab/frame.ts";
import type { Tab } from "../../tab/tab.ts";

const MAX_ABSENCE_MS = 60_000;

interface ContextCreated {
  context: { auxData?: { isDefault?: boolean; frameId?: string } };
}

const trackers = new WeakMap<Tab, KeyboardTracker>();

export function keyboardTrackerOf(tab: Tab): KeyboardTracker {
  const tracker = trackers.get(tab) ?? new KeyboardTracker(tab);
  trackers.set(tab, tracker);
  return tracker;
}

class KeyboardTracker {
  /** The document that has the keyboard, and will say when it loses it. */
  private watched: Frame | undefined;
  private leftAt = 0;
  /** When the keyboard was last seen in a frame, where nobody watches it. */
  private inFrameAt = 0;
  /** The document that was hidden while it had the keyboard, as behind a locked screen. */
  private hiddenWithFocus: Frame | undefined;

  constructor(private readonly tab: Tab) {
    const session = tab.debugger;
    // A dialog takes the keyboard only until it closes.
    session.on("Page.javascriptDialogOpening", () => this.stopWatching());
    // This comes for a new document, which nobody watches, and for a new session, which emulates.
    session.on("Runtime.executionContextCreated", ({ context: { auxData } }: ContextCreated) => {
      if (auxData?.isDefault && auxData.frameId === session.topFrameId) this.stopWatching();
    });
  }

  /** Asking takes about 15 ms. Where it is needed, an answer serves for `maxAgeMs`. */
  async isInPage(maxAgeMs: number): Promise<boolean> {
    const { tab, leftAt } = this;
    if (this.watched?.isOpen) return true;
    // Our input hides the truth from then on, so only the person's own shows that they are back.
    if (tab.userInput.lastAt < leftAt && Date.now() - leftAt < MAX_ABSENCE_MS) return false;
    const top = tab.topFrame;
    if (!top || Date.now() - this.inFrameAt < maxAgeMs) return true;
    await tab.callAll("muteFocusEvents", true);
    await tab.debugger.stopEmulatingFocus();
    this.watched = top;
    top.onBlur = (isIntoFrame) => void this.onBlur(top, isIntoFrame);
    top.onHidden = () => this.onHidden(top);
    const place = await top.call("watchKeyboard").catch(ignorePageError);
    if (place !== "here") await this.stopWatching();
    else if (this.watched === top && this.hiddenWithFocus !== top) tab.debugger.stopScreencast();
    if (place === "in a frame") this.inFrameAt = Date.now();
    if (place === "elsewhere") this.leftAt = Date.now();
    tab.notifyAll("muteFocusEvents", false);
    // A document that is gone is for the step to find out about.
    return this.leftAt === leftAt;
  }

  /** A tab that is not in front loses input without the emulation. */
  async stopWatching(): Promise<void> {
    if (!this.watched) return;
    this.watched = undefined;
    await this.tab.debugger.emulateFront();
  }

  private onHidden(frame: Frame): void {
    if (this.watched !== frame) return;
    this.hiddenWithFocus = frame;
    void this.stopWatching();
  }

  private async onBlur(frame: Frame, isIntoFrame: boolean): Promise<void> {
    if (this.watched !== frame) return;
    void this.stopWatching();
    // Between batches no input of ours is on its way, so the page can still be asked later.
    if (isIntoFrame || !this.tab.lock.isHeld) return;
    const leftAt = Date.now();
    this.leftAt = leftAt;
    // The browser itself tells of another tab or window, and also of the return from there.
    const info = await getTab(this.tab.id);
    const around = info && (await chrome.windows.get(info.windowId).catch(ignoreBrowserError));
    if (!(info?.active && around?.focused) && this.leftAt === leftAt) this.leftAt = 0;
  }
}
