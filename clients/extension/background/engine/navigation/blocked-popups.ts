// A synthetic click is no user gesture, so the browser blocks the tab that it asks for. This opens
// that tab instead. See test_a_tab_that_a_click_opens.

import { poll } from "../../lib/time.ts";
import { disclosedUrl, may, originOf } from "../../permissions/access.ts";
import { getTab } from "../../tab/browser-tabs.ts";
import type { Frame } from "../../tab/frame.ts";
import type { Tab } from "../../tab/tab.ts";
import { openTabFor } from "./guards.ts";

const OPENING_TIMEOUT_MS = 3000;

export async function openBlockedPopup(tab: Tab, frame: Frame, url: string): Promise<void> {
  const { answer: step, shimmedFrames } = tab.dialogs;
  const { actor, downloads } = tab.effects;
  if (!step || !actor || !shimmedFrames.has(frame) || tab.dialogs.hasOpenedPopup) return;
  // A person's click opens one tab too.
  tab.dialogs.hasOpenedPopup = true;
  const source = await tab.info();
  const origin = originOf(url);
  // The site takes our tab for one that the person typed in, so a grant to read is not enough.
  const isOnlyRead = (await may(actor, "read", origin)) && !(await may(actor, "act", origin));
  if (origin && /^https?:/.test(url) && !isInContainer(source) && !isOnlyRead) {
    const id = await openTabFor(tab, frame, url);
    if (id === undefined) return;
    const showsPage = async () => originOf((await getTab(id))?.url);
    await poll(OPENING_TIMEOUT_MS, async () => tab.effects.downloads > downloads || showsPage());
  } else {
    const message = await disclosedUrl(actor, url);
    const answer = "blocked by the browser";
    tab.effects.add({ kind: "dialogs", type: "pop-up", message, url: frame.origin, answer });
  }
}

/** Our tab would be outside it, and so signed in as someone else. */
function isInContainer(tab: chrome.tabs.Tab): boolean {
  return /container/.test((tab as { cookieStoreId?: string }).cookieStoreId ?? "");
}
