// In Chromium, a page runs on for a moment after its tab has closed. The debugger is gone by then, and
// its requests name no tab, so no rule applies. Only the page's own content security policy does. See
// test_the_next_worker_closes_a_tab_that_keeps_trying.

import { ignoreBrowserError } from "../../lib/errors.ts";
import { GUARDED_MS } from "./guard.ts";

/** Fails what the tab's page sends after `pagehide`, for a minute or until the next key or click. */
export function shutOnLeaving(tabId: number): void {
  const target = { tabId, allFrames: true };
  void chrome.scripting
    .executeScript({ target, injectImmediately: true, func: shut, args: [GUARDED_MS] })
    .catch(ignoreBrowserError);
}

/** Runs in the page, so it may use nothing from outside its body. It reads nothing there. */
function shut(forMs: number): void {
  const over = new AbortController();
  const options = { capture: true, signal: over.signal };
  const addPolicy = ({ persisted }: PageTransitionEvent) => {
    const policy = { httpEquiv: "Content-Security-Policy", content: "connect-src 'none'" };
    if (!persisted) document.head?.append(Object.assign(document.createElement("meta"), policy));
  };
  addEventListener("pagehide", addPolicy, options);
  for (const type of ["keydown", "pointerdown", "drop"])
    addEventListener(type, ({ isTrusted }) => isTrusted && over.abort(), options);
  setTimeout(() => over.abort(), forMs);
}
