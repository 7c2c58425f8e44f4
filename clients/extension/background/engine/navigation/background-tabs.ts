// Opens the tabs that a document has deferred, so that none of them takes the person's keyboard.
//
// A tab that the page opens itself is in the background if it opens during a Control-key event, and
// has its opener, its name and its referrer. But Chromium raises the window for it all the same. So
// where the window does not have the focus, we create the tab, which raises nothing.
// See test_a_tab_opens_behind_the_persons_own and test_a_tab_opens_behind_another_application.

import type { Launch } from "../../../content/navigation/tab-requests.ts";
import { BACKGROUND_KEY } from "../../../protocol/input.ts";
import { poll, withTimeout } from "../../lib/time.ts";
import { disclosedUrl, may, originOf } from "../../permissions/access.ts";
import { getTab } from "../../tab/browser-tabs.ts";
import type { Frame } from "../../tab/frame.ts";
import type { Tab } from "../../tab/tab.ts";
import { dropRefusedTabs, openTabFor } from "./guards.ts";

const KEY_TIMEOUT_MS = 1000;
const OPENING_TIMEOUT_MS = 3000;
const DOWNLOAD_START_TIMEOUT_MS = 30_000;
const CONTROL_AND_META = 2 | 4;
const BLOCKED = "blocked by the browser";
const WITHOUT_OPENER =
  "opened with no link back to this page, to spare the person's keyboard. If it needs one, as a sign-in may, use focus_tab and click again";

/** Call before a step or a script runs in the tab. */
export function serveTabRequests(tab: Tab): void {
  tab.onTabRequested ??= (frame, notice) => {
    if (notice.notice === "blocked popup")
      return tab.traffic.countAsRequest(openBlockedPopup(tab, frame, notice.url));
    tab.backgroundOpenings++;
    tab.traffic.countAsRequest(
      openDeferredTabs(tab, frame).finally(() => tab.backgroundOpenings--),
    );
  };
}

async function openDeferredTabs(tab: Tab, frame: Frame): Promise<void> {
  await dropRefusedTabs(tab, frame);
  const { windowId } = await tab.info();
  const { focused, type } = await chrome.windows.get(windowId);
  if (focused && type === "normal") return openByKey(tab, frame);
  const { launch, blocked, needsKey } = await frame.call("takeLaunches");
  if (needsKey) await openByKey(tab, frame);
  for (const url of blocked) await report(tab, frame, url, BLOCKED);
  if (launch) await create(tab, frame, launch);
}

async function report({ effects }: Tab, frame: Frame, url: string, answer: string): Promise<void> {
  const message = effects.actor ? await disclosedUrl(effects.actor, url) : "";
  effects.add({ kind: "dialogs", type: "pop-up", message, url: frame.origin, answer });
}

async function openByKey(tab: Tab, frame: Frame): Promise<void> {
  if (!(await frame.call("awaitBackgroundKey"))) return;
  const { count } = tab.effects;
  const key = { type: "keyUp", windowsVirtualKeyCode: 13, modifiers: CONTROL_AND_META };
  await tab.debugger.trySend("Input.dispatchKeyEvent", { ...BACKGROUND_KEY, ...key });
  const hasArrived = await poll(KEY_TIMEOUT_MS, async () => !(await frame.call("hasDeferredTabs")));
  if (!hasArrived) await frame.call("openTabsAtOnce");
  await poll(KEY_TIMEOUT_MS, () => tab.effects.count > count);
}

async function create(tab: Tab, frame: Frame, launch: Launch): Promise<void> {
  const { effects, traffic } = tab;
  const { actor, downloads } = effects;
  if (!actor || !launch.launcher.startsWith(`blob:${frame.origin}/`)) return;
  const source = await tab.info();
  const { type } = await chrome.windows.get(source.windowId);
  const beside = type === "normal" && { windowId: source.windowId, openerTabId: tab.id };
  const { id } = await chrome.tabs.create({ url: launch.launcher, active: false, ...beside });
  if (id === undefined) return;
  traffic.recordOpenedTab(id, launch.url, launch.method);
  if (launch.hadOpener) await report(tab, frame, launch.url, WITHOUT_OPENER);
  const isLaunching = async () => [launch.launcher, ""].includes((await getTab(id))?.url ?? "-");
  const isOver = async () => effects.downloads > downloads || !(await isLaunching());
  // The address was a file, and its tab has nothing to show.
  const closing = poll(DOWNLOAD_START_TIMEOUT_MS, isOver).then(async (hasEnded) => {
    if (hasEnded && (await isLaunching())) await chrome.tabs.remove(id);
  });
  await withTimeout(OPENING_TIMEOUT_MS, closing, () => {});
}

// A synthetic click is no user gesture, so the browser blocks the tab that it asks for. This opens
// that tab instead. See test_a_tab_that_a_click_opens.
async function openBlockedPopup(tab: Tab, frame: Frame, url: string): Promise<void> {
  const { answer: step, shimmedFrames } = tab.dialogs;
  const { actor, downloads } = tab.effects;
  if (!step || !actor || !shimmedFrames.has(frame) || tab.dialogs.hasOpenedPopup) return;
  // A person's click opens one tab too.
  tab.dialogs.hasOpenedPopup = true;
  const source = await tab.info();
  const origin = originOf(url);
  // The site takes our tab for one that the person typed in, so a grant to read is not enough.
  const isOnlyRead = (await may(actor, "read", origin)) && !(await may(actor, "act", origin));
  // A tab of ours would be outside Firefox's container, and so signed in as someone else.
  const { cookieStoreId = "" } = source as { cookieStoreId?: string };
  const isInContainer = cookieStoreId.includes("container");
  if (!origin || !/^https?:/.test(url) || isInContainer || isOnlyRead)
    return report(tab, frame, url, BLOCKED);
  const id = await openTabFor(tab, frame, url);
  if (id === undefined) return;
  const showsPage = async () => originOf((await getTab(id))?.url);
  await poll(OPENING_TIMEOUT_MS, async () => tab.effects.downloads > downloads || showsPage());
}
