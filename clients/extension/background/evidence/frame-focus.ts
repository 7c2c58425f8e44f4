// No content script runs in a frame that the agent may not read, so a click there goes unnoticed.
// The documents around it do see the focus leave for a frame.

import { runInPage } from "../tab/browser-tabs.ts";
import { onPortMessage } from "./ports.ts";

const CHANNEL = "browserbridge-frame-focus";

/** Gives a function that makes documents of the tab report that, until the signal aborts. */
export function onFrameFocus(tabId: number, listener: () => void, signal: AbortSignal) {
  onPortMessage(tabId, CHANNEL, signal, listener);
  const inject = (frameId: number) =>
    runInPage({ tabId, frameId }, "ISOLATED", reportBlur, CHANNEL);
  return (frameIds: number[]) => Promise.all(frameIds.map(inject));
}

// This is injected alone, so it may use nothing from outside its body.
function reportBlur(channel: string): void {
  const world = globalThis as { browserbridgeReportsBlur?: boolean };
  if (world.browserbridgeReportsBlur) return;
  world.browserbridgeReportsBlur = true;
  const port = chrome.runtime.connect({ name: channel });
  const ended = new AbortController();
  const { signal } = ended;
  const end = () => {
    world.browserbridgeReportsBlur = false;
    ended.abort();
    port.disconnect();
  };
  const isInFrame = () => document.activeElement?.matches("iframe, frame");
  // Firefox moves the focus after the event. See test_a_click_in_a_frame_that_came_after_the_step.
  const onBlur = ({ isTrusted }: Event) => {
    const check = () => {
      // While the focus is on its way to another process, `hasFocus` is false.
      const staysInTab = window !== top || document.hasFocus() || isInFrame();
      if (staysInTab && !signal.aborted) port.postMessage("blur");
    };
    if (isTrusted) setTimeout(check);
  };
  addEventListener("blur", onBlur, { signal });
  // The person may have been quicker than this script.
  if (isInFrame() && navigator.userActivation.isActive) port.postMessage("blur");
  port.onDisconnect.addListener(end);
  // The back/forward cache closes the port without telling this end. See
  // test_a_click_in_a_frame_after_going_back.
  addEventListener("pagehide", (event) => event.isTrusted && event.persisted && end(), { signal });
}
