// The click on a file input that is in no document reaches no listener, and the debugger does not
// see into a frame of another site. So during an upload, the page's ways to open a file picker
// announce the input instead. See test_ways_to_ask_for_a_file.

import { CHOOSER_EVENT } from "../../../protocol/page-events.ts";
import { withTimeout } from "../../lib/time.ts";
import { runInPage } from "../browser-tabs.ts";
import type { Frame } from "../frame.ts";

const SWAP_TIMEOUT_MS = 5000;
// Should the service worker end meanwhile, the person must get their picker back.
const LAPSE_MS = 20_000;

export async function withFilePickerShim<T>(frame: Frame, gesture: () => Promise<T>): Promise<T> {
  const swap = (lastsMs: number) =>
    withTimeout(
      SWAP_TIMEOUT_MS,
      runInPage(frame, "MAIN", swapPickers, CHOOSER_EVENT, lastsMs),
      () => {},
    );
  await swap(LAPSE_MS);
  try {
    return await gesture();
  } finally {
    if (frame.isOpen) await swap(0);
  }
}

/** Runs in the page's own world, so it may use nothing from outside its body. */
function swapPickers(eventName: string, lastsMs: number): void {
  const restoreEvent = `${eventName}-restore`;
  dispatchEvent(new Event(restoreEvent));
  if (!lastsMs) return;
  const prototype = HTMLInputElement.prototype;
  const dispatch = EventTarget.prototype.dispatchEvent;
  for (const name of ["click", "showPicker", "dispatchEvent"] as const) {
    const own = Object.getOwnPropertyDescriptor(prototype, name);
    const original = prototype[name];
    function shimmed(this: HTMLInputElement, ...args: [Event?]) {
      const opens = this.type === "file" && (name !== "dispatchEvent" || args[0]?.type === "click");
      // The content script hears the click on an input that is in the document.
      if (!opens || (this.isConnected && name !== "showPicker"))
        return Reflect.apply(original, this, args);
      const relatedTarget = this.isConnected ? null : this;
      const announcement = new FocusEvent(eventName, { relatedTarget });
      return dispatch.call(this.isConnected ? this : window, announcement);
    }
    Object.defineProperty(prototype, name, { value: shimmed, configurable: true, writable: true });
    const restore = () => {
      clearTimeout(lapse);
      if (own) Object.defineProperty(prototype, name, own);
      else Reflect.deleteProperty(prototype, name);
    };
    const lapse = setTimeout(restore, lastsMs);
    addEventListener(restoreEvent, restore, { once: true });
  }
}
