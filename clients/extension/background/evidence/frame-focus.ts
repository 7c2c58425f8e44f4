// No content script runs in a frame that the agent may not read, so a click there is not heard.
// The documents around it do see the focus leave for a frame.

import { listen } from "../lib/listen.ts";

const CHANNEL = "browserbridge-frame-focus";

/** Gives the function that makes documents of the tab tell of that, until the signal aborts. */
export function onFrameFocus(tabId: number, listener: () => void, signal: AbortSignal) {
  listen(signal, chrome.runtime.onConnect, (port) => {
    if (port.name !== CHANNEL || port.sender?.tab?.id !== tabId) return;
    const gone = new AbortController();
    port.onDisconnect.addListener(() => {
      // Reading it tells the browser that we expected this.
      void chrome.runtime.lastError;
      gone.abort();
    });
    signal.addEventListener("abort", () => port.disconnect(), { signal: gone.signal });
    port.onMessage.addListener(listener);
  });
  // A document may be gone by now, which leaves nothing to hear in it.
  return (frameIds: number[]) =>
    Promise.allSettled(
      frameIds.map((frameId) =>
        chrome.scripting.executeScript({
          target: { tabId, frameIds: [frameId] },
          injectImmediately: true,
          func: reportBlur,
          args: [CHANNEL],
        }),
      ),
    );
}

// This is injected alone, so it may use nothing from outside its body.
function reportBlur(channel: string): void {
  const world = globalThis as { browserbridgeTellsOfBlur?: boolean };
  if (world.browserbridgeTellsOfBlur) return;
  world.browserbridgeTellsOfBlur = true;
  const port = chrome.runtime.connect({ name: channel });
  const isInFrame = () => document.activeElement?.matches("iframe, frame");
  // Firefox moves the focus after the event.
  const onBlur = ({ isTrusted }: Event) => {
    const check = () => {
      // While the focus is on its way to another process, `hasFocus` is false.
      const staysInTab = window !== top || document.hasFocus() || isInFrame();
      if (staysInTab && world.browserbridgeTellsOfBlur) port.postMessage("blur");
    };
    if (isTrusted) setTimeout(check);
  };
  addEventListener("blur", onBlur);
  // The person may have been quicker than this script.
  if (isInFrame() && navigator.userActivation.isActive) port.postMessage("blur");
  port.onDisconnect.addListener(() => {
    world.browserbridgeTellsOfBlur = false;
    removeEventListener("blur", onBlur);
  });
}
