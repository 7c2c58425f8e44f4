// Finds the elements that only a script makes clickable, and tells the content script.

import { HANDLER_EVENT } from "../../protocol/tree.ts";
import { within } from "../time.ts";
import { type Frame, noAnswer } from "./frame.ts";
import type { Tab } from "./tab.ts";

export async function markHandlers(tab: Tab, frame: Frame): Promise<void> {
  if (frame.frameId === 0 && tab.debugger.isAttached) {
    // Only the debugger's console API sees what `addEventListener` added.
    await tab.debugger.offer("Runtime.evaluate", {
      expression: `(${announceHandlers})(${JSON.stringify(HANDLER_EVENT)}, getEventListeners)`,
      includeCommandLineAPI: true,
      silent: true,
    });
    return;
  }
  const target = { tabId: tab.id, frameIds: [frame.frameId] };
  const scan = chrome.scripting
    .executeScript({
      target,
      world: "MAIN",
      injectImmediately: true,
      func: announceHandlers,
      args: [HANDLER_EVENT],
    })
    .catch(() => {});
  await within(tab.timeoutMs, scan, noAnswer);
}

/** Runs in the page's own world, so it may use nothing from outside its body. */
function announceHandlers(eventName: string, listenersOf?: (element: Element) => object): void {
  const presses = ["click", "dblclick", "mousedown", "pointerdown"];
  const known =
    /^(a|button|input|select|option|textarea|label|summary|script|style|head|html|body|br|tbody)$/;
  let lookUpsLeft = 5000;
  const scan = (root: Document | ShadowRoot): void => {
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot) scan(element.shadowRoot);
      const tag = element.localName;
      if (known.test(tag) && (tag !== "a" || element.hasAttribute("href"))) continue;
      // React sets `onclick`; Vue keeps `_vei`, Svelte `__click` and Solid `$$click`.
      const own = element as HTMLElement & Record<string, Record<string, unknown> | undefined>;
      let handles = !!(
        own.onclick ||
        own.ondblclick ||
        own.onmousedown ||
        own._vei?.onClick ||
        own.__click ||
        own.$$click
      );
      if (!handles && listenersOf && lookUpsLeft-- > 0) {
        const listeners = listenersOf(element);
        handles = presses.some((press) => press in listeners);
      }
      if (handles) element.dispatchEvent(new Event(eventName, { composed: true }));
    }
  };
  scan(document);
}
