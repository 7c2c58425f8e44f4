// Keeps an agent's navigations to the sites that are open to it. This file tracks the guarded tabs,
// and works out who caused each navigation that the platform has paused. `visits.ts` then decides
// on those that an agent caused.

import { listen } from "../../lib/listen.ts";
import { allInOrder, poll } from "../../lib/time.ts";
import { originOf } from "../../permissions/access.ts";
import { accessAt, type HeldNavigation } from "../../platform/hold-scope.ts";
import { platform } from "../../platform/index.ts";
import { type Frame, ignoreFrameGone } from "../../tab/frame.ts";
import type { Tab } from "../../tab/tab.ts";
import { tabById } from "../../tab/tabs.ts";
import type { Batch } from "../batch/batch.ts";
import { setOtherTabs } from "../writes/enforcement.ts";
import { holdsWrites } from "../writes/guard.ts";
import { guardWrites, inheritWrites, onStepEnded } from "../writes/guards.ts";
import { type Cause, NavigationGuard } from "./guard.ts";
import { beginCause, checkArrival, decideVisit } from "./visits.ts";

const OPENER_EVENT_TIMEOUT_MS = 1000;

const holder = platform.startHolder?.();
const guards = new Map<number, NavigationGuard>();
/** Set while any tab is guarded. `otherTabIds` are the tabs that no guarded tab has opened. */
let watch: { listeners: AbortController; otherTabIds: Set<number> } | undefined;

/** Call before a step or a script touches the batch's tab, within `withVisits`. */
export async function guardTab(batch: Batch): Promise<void> {
  const { tab } = batch;
  const cause = beginCause(batch);
  const isNew = !guards.has(tab.id);
  const guard = guards.get(tab.id) ?? addGuard(tab, cause);
  [guard.cause, guard.excursion, guard.isBlank] = [cause, "none", false];
  cause.onEnd = () => {
    guard.prolong();
    onStepEnded(tab);
  };
  // The person may use the tab before they answer a question, and the step then goes on.
  batch.onAnswered = async () => {
    const isTakenOver = ["user", "onlooker"].includes(guard.ended.reason) && !tab.isHandedOver;
    if (isTakenOver && cause.isRunning && (await holdsWrites(batch, tab.topFrame?.origin)))
      await guardTab(batch);
  };
  const addresses = [batch.step?.url];
  if (isNew) {
    const [{ incognito }, frames, tabs] = await Promise.all([
      tab.info(),
      chrome.webNavigation.getAllFrames({ tabId: tab.id }),
      guards.size === 1 ? chrome.tabs.query({}) : [],
    ]);
    guard.isPrivate = incognito;
    addresses.push(...(frames ?? []).map(({ url }) => url));
    for (const { id = tab.id } of tabs) if (!guards.has(id)) watch?.otherTabIds.add(id);
  }
  for (const origin of addresses.map(originOf)) if (origin) guard.origins.add(origin);
  await allInOrder(guard.refresh(), guardWrites(guard));
}

/** Call just before input. */
export async function guardPage(tab: Tab): Promise<void> {
  const guard = guards.get(tab.id);
  if (guard?.cause.isRunning) await guard.watchPage();
}

/** Opens the tab that a page asked for and did not get, unless its site is closed. */
export async function openTabFor(tab: Tab, frame: Frame, url: string): Promise<number | undefined> {
  const navigation = { tabId: tab.id, frameId: 0, url, method: "GET", initiator: frame.origin };
  if (!originOf(url) || !(await mayNavigate({ ...navigation, opensTab: true }))) return undefined;
  const { windowId } = await tab.info();
  const { id } = await chrome.tabs.create({ url, windowId, openerTabId: tab.id, active: false });
  if (id === undefined) return undefined;
  tab.traffic.recordOpenedTab(id, url);
  return id;
}

/** A tab that the person may still allow does open, and is held there, so that it keeps its opener. */
export async function dropRefusedTabs(tab: Tab, frame: Frame): Promise<void> {
  for (const url of await frame.call("deferredUrls")) {
    const guard = guards.get(tab.id);
    if (!guard || !(await guard.refusesUnasked(new URL(url).origin))) continue;
    await frame.call("dropDeferredTabs", url);
    await decideVisit(guard, { tabId: tab.id, frameId: 0, url, method: "GET", opensTab: true });
  }
}

function addGuard(tab: Tab, cause: Cause): NavigationGuard {
  const guard = new NavigationGuard(tab, cause, enforce);
  guards.set(tab.id, guard);
  watch?.otherTabIds.delete(tab.id);
  guard.ended.addEventListener("abort", () => {
    guards.delete(tab.id);
    watch?.otherTabIds.add(tab.id);
    if (guards.size > 0) return;
    watch?.listeners.abort();
    watch = undefined;
  });
  tab.traffic.onNavigationHeld = (frame, { id, url, method, opensTab }) => {
    const resume = async () => {
      const navigation = { tabId: tab.id, frameId: frame.frameId, initiator: frame.origin };
      if (await mayNavigate({ ...navigation, url, method }))
        await frame.call("resumeNavigation", id).catch(ignoreFrameGone);
    };
    tab.traffic.countAsRequest(opensTab ? openTabFor(tab, frame, url) : resume());
  };
  tab.traffic.onTabRecorded = (tabId, url) => onTabOpened(tab.id, tabId, url);
  watchBrowser();
  return guard;
}

function watchBrowser(): void {
  if (watch) return;
  watch = { listeners: new AbortController(), otherTabIds: new Set() };
  const { signal } = watch.listeners;
  platform.onTabOpened(signal, (tab) => onTabOpened(tab.sourceTabId, tab.tabId, tab.url));
  listen(signal, chrome.webNavigation.onCommitted, (navigation) => {
    const { tabId, frameId, url } = navigation;
    const guard = guards.get(tabId);
    if (frameId !== 0) return;
    if (guard) checkArrival(guard, navigation);
    else if (/^https?:/.test(url)) markOtherTab(tabId);
  });
  listen(signal, chrome.storage.onChanged, ({ grants, settings }, area) => {
    // Later, so that the caches have heard of the change too.
    if (grants || settings || area === "managed") setTimeout(refreshAll);
  });
}

function refreshAll(): void {
  for (const guard of guards.values()) guard.refresh().catch(console.error);
}

function onTabOpened(openerTabId: number, tabId: number, url: string): void {
  const opener = guards.get(openerTabId);
  if (guards.has(tabId)) return;
  if (!opener) return void markOtherTab(tabId);
  const opened = addGuard(tabById(tabId), opener.cause);
  const origin = originOf(url);
  opened.inherit(opener, origin);
  inheritWrites(openerTabId, opened, url);
  if (url !== "about:blank") opened.awaitFirstPage();
  // Closing the tab is all that can stop what the holder may never see.
  if (origin && !platform.holdsEveryNavigation && accessAt(opened.scope.sites, origin) === "closed")
    void decideVisit(opened, { tabId, frameId: 0, url, method: "GET" });
}

function markOtherTab(tabId: number): void {
  if (!watch || watch.otherTabIds.has(tabId)) return;
  watch.otherTabIds.add(tabId);
  enforce().catch(console.error);
}

async function enforce(): Promise<void> {
  const all = [...guards.values()];
  const origins = [location.origin, ...all.flatMap((guard) => guard.openerOrigins)];
  const scope = {
    tabs: all.map((guard) => guard.scope).filter(({ sites }) => sites.length > 0),
    openerHosts: [...new Set(origins.map((origin) => new URL(origin).hostname))],
    otherTabIds: [...(watch?.otherTabIds ?? [])],
  };
  setOtherTabs(scope.otherTabIds);
  await holder?.hold(scope, mayNavigate);
}

async function mayNavigate(navigation: HeldNavigation): Promise<boolean> {
  const guard = await guardOf(navigation);
  if (!guard) return true;
  if (await guard.isUserNavigation(navigation)) {
    if (navigation.frameId === 0) guard.end();
    return true;
  }
  return decideVisit(guard, navigation);
}

/** A new tab's request can come before the event that names its opener. */
async function guardOf(navigation: HeldNavigation): Promise<NavigationGuard | undefined> {
  const { tabId, isFromHistory } = navigation;
  const isKnown = () => guards.has(tabId) || !watch || watch.otherTabIds.has(tabId);
  // A tab that is restored or duplicated has no opener to wait for.
  if (!(await poll(isFromHistory ? 0 : OPENER_EVENT_TIMEOUT_MS, isKnown))) markOtherTab(tabId);
  return guards.get(tabId);
}
