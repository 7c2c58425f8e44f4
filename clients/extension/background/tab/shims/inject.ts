// A shim replaces a function of the page, such as `window.open` or `alert`, for as long as an agent
// works there. It runs in the page's own world, and talks to the content script by DOM events. This
// file injects each shim once for a document.

import { withTimeout } from "../../lib/time.ts";
import { type Frame, throwPageTimeout } from "../frame.ts";
import { runInPage } from "../scripting.ts";
import type { Tab } from "../tab.ts";

/** `events` are the names by which the shim and the content script talk to each other. */
export async function injectShim<Events extends Record<string, string>>(
  tab: Tab,
  frame: Frame,
  shim: (events: Events) => void,
  events: Events,
): Promise<void> {
  const injection = frame.shims.get(shim) ?? runInPage(frame, "MAIN", shim, events);
  frame.shims.set(shim, injection);
  await withTimeout(tab.timeoutMs, injection, throwPageTimeout);
}
