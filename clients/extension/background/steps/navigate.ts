// navigate, back, forward, reload, and the steps on tabs.

import { assertNotConsentPage } from "../../protocol/consent-page.ts";
import { BridgeError } from "../../protocol/errors.ts";
import type { Agent, Step } from "../../protocol/generated.ts";
import { isSamePage } from "../../protocol/same-page.ts";
import type { Batch } from "../engine/batch/batch.ts";
import { staysWhenAsked } from "../engine/input/leave-shim.ts";
import { leavePage } from "../engine/leave-guard.ts";
import { NavigationStopped } from "../engine/navigation/visits.ts";
import { recordChange } from "../engine/undo.ts";
import { blockLastWrites } from "../engine/writes/guards.ts";
import { beginEvidence } from "../evidence/index.ts";
import { ignoreBrowserError, ignoring } from "../lib/errors.ts";
import { poll } from "../lib/time.ts";
import { assertGranted, may, originOf } from "../permissions/access.ts";
import { levelFor } from "../permissions/grants.ts";
import { platform } from "../platform/index.ts";
import { currentTabOf, dropTab, setCurrentTab } from "../state/conversations.ts";
import { removeTab } from "../tab/browser-tabs.ts";
import { ignorePageError } from "../tab/frame.ts";
import { adoptTab, isOwnTab, windowOfOwnTabs } from "../tab/own-tabs.ts";
import { acceptPage } from "../tab/seen-page.ts";
import { leaveGroup } from "../tab/tab-groups.ts";
import { activeTab, findTab, tabById } from "../tab/tabs.ts";
import { unmarkTab } from "../tab/work-marks.ts";
import { BLANK, dropPage, isStuck, load } from "./load.ts";
import { loadSandbox, openSandbox, sourceOfSandbox } from "./sandbox.ts";
import { setViewport } from "./viewport.ts";

const EMPTY_TAB = /^(about:(blank|newtab|home)|(chrome|edge|brave):\/\/(newtab|new-tab-page)\/?|)$/;

interface History {
  currentIndex: number;
  entries: { id: number; url: string }[];
}

export async function navigate(batch: Batch, { url = "" }: Step): Promise<void> {
  const { tab, agent } = batch;
  assertNotConsentPage(url);
  await assertGranted(agent, "act", originOf(url) ?? url);
  const { url: current = "" } = await tab.info();
  assertNotConsentPage(current);
  const origin = originOf(current);
  if (!origin && !EMPTY_TAB.test(current)) {
    throw new BridgeError(
      "unsupported_page",
      "This tab shows one of the browser's own pages. Use open_tab.",
    );
  }
  if (origin && (await levelFor(agent, origin)) === "deny")
    await assertGranted(agent, "act", origin);
  const mayAttach = !origin || (await may(agent, "act", origin));
  if (mayAttach && !tab.health.isDown) await tab.debugger.attach();
  const go = () => load(batch, url, () => chrome.tabs.update(tab.id, { url }));
  // A page that is down is replaced, also for a jump within it.
  const staysOnPage = isSamePage(url, current) && !tab.health.isDown && !tab.prompts.standingApp;
  await (staysOnPage ? go() : leavePage(batch, "leave", go));
  acceptPage(agent, tab);
  recordChange(batch, goBack);
}

export async function openTab(batch: Batch, { url = "" }: Step): Promise<void> {
  assertNotConsentPage(url);
  await assertGranted(batch.agent, "act", originOf(url) ?? url);
  const source = batch.sandbox && (await sourceOfSandbox(batch, batch.sandbox, url));
  batch.assertRunning();
  batch.stepSent = batch.ran = true;
  const earlierTabId = currentTabOf(batch.agent);
  // It starts empty, so that we see all of the load: its failure, its errors and its dialogs.
  const { id } = await createTab(batch.agent, BLANK);
  if (id === undefined)
    throw new BridgeError("navigation_failed", "The browser did not open a tab.");
  const tab = tabById(id);
  await adoptTab(batch.agent, id);
  await poll(batch.timeoutMs, async () => (await tab.info()).status === "complete");
  // It is no tab of the person's, even if they are busy with a handoff.
  tab.isHandedOver = false;
  await batch.moveTo(tab);
  setCurrentTab(batch.agent, id);
  tab.dialogs.answer = batch.step;
  await tab.debugger.attach();
  await beginEvidence(tab, batch.agent);
  if (source) return openSandbox(batch, source);
  const viewport = batch.index === 1 ? batch.viewportOfNewTab : undefined;
  if (viewport) await setViewport(batch, originOf(url) ?? url, viewport);
  const stopped = await load(batch, url, () => chrome.tabs.update(id, { url })).catch(
    async (error) => {
      if (error instanceof NavigationStopped && (await tab.info()).url === BLANK) return error;
      throw error;
    },
  );
  if ((await tab.info()).url !== BLANK) {
    if (viewport) batch.unreportedViewport = { tab, step: viewport };
    return acceptPage(batch.agent, tab);
  }
  // The address was a file or led to a closed site, and its tab has nothing to show.
  await leaveGroup(id);
  await chrome.tabs.remove(id);
  batch.closedTabId = id;
  batch.leaveTab();
  dropTab(batch.agent, id);
  if (earlierTabId !== undefined) setCurrentTab(batch.agent, earlierTabId);
  if (stopped) throw stopped;
}

/** Never in a private window that is closed to agents, though that may be the one in front. */
async function createTab(agent: Agent, url: string): Promise<{ id?: number }> {
  const windowId = (await windowOfOwnTabs(agent)) ?? (await activeTab())?.windowId;
  const create = () => chrome.tabs.create({ url, active: false, windowId });
  const tab = windowId === undefined ? undefined : await create().catch(ignoreBrowserError);
  return tab ?? (await chrome.windows.create({ url, focused: false }))?.tabs?.[0] ?? {};
}

export async function reload(batch: Batch): Promise<void> {
  const { tab } = batch;
  if (batch.sandbox) return loadSandbox(batch);
  const { url } = await assertMayActOnTab(batch);
  await leavePage(batch, "reload", () => load(batch, url, () => chrome.tabs.reload(tab.id)));
}

export async function goBack(batch: Batch): Promise<void> {
  await traverseHistory(batch, -1);
  recordChange(batch, goForward);
}

export async function goForward(batch: Batch): Promise<void> {
  await traverseHistory(batch, 1);
  recordChange(batch, goBack);
}

async function traverseHistory(batch: Batch, direction: 1 | -1): Promise<void> {
  const { tab, agent } = batch;
  const side = direction < 0 ? "earlier" : "later";
  const nowhere = () => new BridgeError("navigation_failed", `This tab has no ${side} web page.`);
  // The agent's own click may have led to a site that is not granted. Its way back is judged by
  // where it ends.
  const isAgentsPage = tab.pageChanges.actedLast(agent);
  const leave = (url: string | undefined, go: () => Promise<unknown>) =>
    leavePage(batch, "leave", () => load(batch, url, go), { isAgentsPage });
  if (tab.debugger.isAttached && isAgentsPage) assertNotConsentPage((await tab.info()).url);
  else await assertMayActOnTab(batch);
  const history = await tab.debugger.trySend<History>("Page.getNavigationHistory");
  if (!history) {
    await assertMayActOnTab(batch);
    // Firefox does nothing, and gives no error, when there is nowhere to go. See
    // test_navigate_back_forward_and_reload.
    const top = tab.health.isDown
      ? undefined
      : await tab.enter(batch, "act").catch(ignorePageError);
    if ((await top?.call("historyLength")) === 1) throw nowhere();
    const go = direction < 0 ? chrome.tabs.goBack : chrome.tabs.goForward;
    return leave(undefined, () =>
      go(tab.id).catch((error) => {
        ignoreBrowserError(error);
        throw nowhere();
      }),
    );
  }
  const { entries, currentIndex } = history;
  const ahead =
    direction < 0 ? entries.slice(0, currentIndex).reverse() : entries.slice(currentIndex + 1);
  // A page that hung was left by way of an empty one.
  const entry = ahead.find(({ url }) => url !== BLANK);
  const origin = originOf(entry?.url);
  if (!entry || !origin) throw nowhere();
  await assertGranted(agent, "act", origin);
  await leave(entry.url, () =>
    tab.debugger.trySend("Page.navigateToHistoryEntry", { entryId: entry.id }),
  );
}

/** By the tab's address alone, so that it works on an error page and an unloaded tab too. */
async function assertMayActOnTab({ tab, agent }: Batch, attach = true): Promise<chrome.tabs.Tab> {
  const info = await tab.info();
  assertNotConsentPage(info.url || info.pendingUrl);
  const origin = originOf(info.url || info.pendingUrl) ?? throwNoWebPage();
  await assertGranted(agent, "act", origin);
  if (attach && !tab.health.isDown) await tab.debugger.attach();
  return info;
}

export async function closeTab(batch: Batch): Promise<void> {
  await assertMayActOnTab(batch, !batch.tab.dialogs.isOpen);
  const { id } = batch.tab;
  await leavePage(batch, "close", () => close(batch));
  batch.closedTabId = id;
  batch.leaveTab();
  dropTab(batch.agent, id);
}

async function close(batch: Batch): Promise<void> {
  const { tab } = batch;
  const info = await tab.info();
  const isOwn = await isOwnTab(batch.agent, info);
  await blockLastWrites(batch);
  batch.markSent();
  // Otherwise the other tabs of its process stay blocked. See test_a_hung_tab_can_be_left.
  if (platform.stopsScriptOnNavigation && !info.discarded && (await isStuck(batch)))
    await dropPage(batch).catch(ignoring("navigation_failed"));
  await unmarkTab(tab.id);
  if (isOwn) await leaveGroup(tab.id);
  const { stays } = tab.dialogs;
  if (!(await staysWhenAsked(batch))) void removeTab(tab.id);
  const isClosed = async () => !(await findTab(tab.id));
  await poll(batch.timeoutMs, async () => tab.dialogs.stays > stays || isClosed());
  if (!(await isClosed())) {
    if (isOwn) await adoptTab(batch.agent, tab.id);
    throw new BridgeError(
      "dialog_open",
      'The page asked to stay. To close it anyway, add "dialog":"accept" to the step.',
    );
  }
}

export async function focusTab(batch: Batch): Promise<void> {
  const { windowId } = await assertMayActOnTab(batch, false);
  batch.markSent();
  await chrome.tabs.update(batch.tab.id, { active: true });
  await chrome.windows.update(windowId, { focused: true });
}

export function throwNoWebPage(): never {
  const message = "This tab shows no web page. Pick another from list_tabs.";
  throw new BridgeError("unsupported_page", message);
}
